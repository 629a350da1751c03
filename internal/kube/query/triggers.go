package query

import (
	"go/token"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
)

// A Trigger is a novel value that each reconcile sends to an object which its controller watches.
type Trigger struct {
	model.Novelty
	Pos     token.Pos
	Change  Change
	Request model.Request
	Watch   Watch
}

// Triggers lists those of a Reconcile, and of the package's functions that it calls each time.
func (p *Package) Triggers(f *flow.Func, index *decls.Index) []Trigger {
	if !p.IsReconcile(f) {
		return nil
	}
	c := p.controllerOf(f, index)
	if c == nil {
		return nil
	}
	s := &triggerSearch{Package: p, controller: c, tainted: map[*flow.Func]bool{}, visited: map[*flow.Func]bool{}}
	s.in(f, map[fieldName]bool{})
	return s.found
}

type triggerSearch struct {
	*Package
	controller       *controller
	tainted, visited map[*flow.Func]bool
	found            []Trigger
}

// mayHaveTaint spares the work on conditions where neither a function nor its steps have a taint.
func (s *triggerSearch) mayHaveTaint(f *flow.Func) bool {
	tainted, known := s.tainted[f]
	if !known && f != nil {
		s.tainted[f] = false
		tainted = f.Tainted() && f.Any(model.Requested, func(*flow.Event) bool { return true }) ||
			f.Any(flow.Called, func(e *flow.Event) bool { return s.mayHaveTaint(s.stepOf(e.Call)) })
		s.tainted[f] = tainted
	}
	return tainted
}

// in searches a function whose callers write the given fields.
func (s *triggerSearch) in(f *flow.Func, written map[fieldName]bool) {
	if s.visited[f] || !s.mayHaveTaint(f) {
		return
	}
	s.visited[f] = true
	f.Reset()
	var steps []*flow.Func
	written = maps.Clone(written)
	f.Try(f.Left()/2, func() {
		state := newSteadyState(f, written)
		if h := HistoryOf(f); h != nil && f.Tainted() {
			for _, r := range h.Requests {
				// What a step sends of its arguments is among its caller's requests.
				if r.Verb != model.Get && r.Verb != model.Create && r.Verb != model.Delete && r.Object.Type != nil && (len(s.visited) == 1 || !r.Object.FromInput()) {
					s.request(h, r, state)
					if original, ok := beforeCopy(f, r); ok {
						s.request(h, original, state)
					}
				}
			}
		}
		for e := range f.All(flow.Called) {
			if step := s.stepOf(e.Call); s.mayHaveTaint(step) && !slices.Contains(steps, step) && state.recurs(e.Cond) {
				steps = append(steps, step)
			}
		}
	})
	for _, step := range steps {
		s.in(step, written)
	}
}

// beforeCopy returns a request for a copy as one for the original, made when that was copied.
func beforeCopy(f *flow.Func, r model.Request) (model.Request, bool) {
	if r.Object.Kind != summary.Copy || r.Verb == model.CreateOrUpdate || r.Object.Written() != nil {
		return r, false
	}
	copied := *r.Event
	copied.Time = r.Object.Time
	r.Event, r.Object = &copied, f.Only(r.Object.Args[0], r.Cond)
	return r, r.Object != nil && r.Object.Type != nil
}

func (s *triggerSearch) request(h *History, r model.Request, state *steadyState) {
	// One value may take several stores to get there, and a map may be one of several. The first store stands for all.
	type stand struct {
		pos   token.Pos
		paths flow.Cond
	}
	reached, stands := map[*flow.Value]flow.Cond{}, map[*flow.Value]stand{}
	for _, change := range h.storesFor(r) {
		watch, watched := s.watchOf(h, r, change)
		if !watched || !isSentBy(change, r) {
			continue
		}
		for _, n := range model.Novelties(h.Func, h.Stored(change.Event), change.Time, h.And(change.Cond, r.Cond)) {
			paths := h.And(n.Cond, h.replaced(change, r).Not())
			if reached[n.Mark] = h.Or(reached[n.Mark], paths); !h.Overlap(change.Cond, stands[n.Mark].paths) {
				stands[n.Mark] = stand{standOf(h.Func, change, n.Mark), n.Cond}
			}
			if state.recursWith(reached[n.Mark], change) {
				s.found = append(s.found, Trigger{n, stands[n.Mark].pos, change, r, watch})
				break
			}
		}
	}
}

// storesFor lists the changes that a request may send: those before it, or those of its mutate function.
func (h *History) storesFor(r model.Request) (stores []Change) {
	for _, e := range h.Events {
		if e.Kind != flow.Write && e.Kind != flow.Foreign && e.Kind != model.ConditionSet || e.Repeat {
			continue
		}
		if c, ok := changeTo(r.Object, e); ok && (r.Verb == model.CreateOrUpdate && c.isMutationOf(r) || r.Verb != model.CreateOrUpdate && c.Time < r.Time) {
			stores = append(stores, c)
		}
	}
	// A helper may have built the object with all its fields.
	if at, content := h.Built(r); at != nil && at.Kind == flow.Called && r.Verb != model.CreateOrUpdate && content.Kind == summary.Record {
		for i, field := range content.Fields {
			built := *at
			built.Args = []*flow.Value{h.Address(r.Object, field), content.Args[i+1]}
			stores = append(stores, Change{&built, r.Object, []*flow.Field{field}})
		}
	}
	return stores
}

// changeTo returns an event on a place as a change to an object, if the place lies in it.
func changeTo(object *flow.Value, e *flow.Event) (Change, bool) {
	var path []*flow.Field
	for place := range Outwards(e.Args[0]) {
		if place == object {
			return Change{e, object, path}, len(path) > 0
		}
		if field := place.Field(); place.Kind == summary.Address && field != nil && !field.Ghost() {
			path = append([]*flow.Field{field}, path...)
		}
	}
	return Change{}, false
}

func isSentBy(c Change, r model.Request) bool {
	if slices.ContainsFunc(c.Path, func(field *flow.Field) bool { return field.JSON == "-" }) || c.InMetadata(kube.NameField) {
		return false
	}
	if r.Verb == model.Patch || r.Verb == model.PatchStatus {
		// Only a merge patch from an earlier copy, and the libraries' own apply and merge, send the object's content.
		if r.Base == nil || r.Base.Root().Kind != summary.Global && (r.Base.Kind != summary.Copy || r.Base.Time > c.Time) && !isCopyOf(r.Object, r.Base) {
			return false
		}
	}
	if r.Object.Type.Has(model.NoStatusSubresource) {
		return !r.WritesStatus()
	}
	return c.In(kube.StatusField) == r.WritesStatus()
}

func isCopyOf(v, original *flow.Value) bool { return v.Kind == summary.Copy && v.Args[0] == original }

// replaced returns the paths on which something else takes the place of a change before a request.
func (h *History) replaced(c Change, r model.Request) (paths flow.Cond) {
	around := slices.Collect(Outwards(c.Args[0]))
	for _, e := range flow.During(h.Events, c.Time+1, h.Now()) {
		if r.Verb == model.CreateOrUpdate && e.Instr != r.Instr || r.Verb != model.CreateOrUpdate && e.Time >= r.Time {
			break
		}
		switch {
		case e.Kind == model.Requested:
			if later := model.RequestOf(h.Func, e); later.Object == c.Object {
				paths = h.Or(paths, later.Replaces)
			}
		case e.Kind != flow.Write && e.Kind != flow.Havoc || !slices.Contains(around, e.Args[0]):
		case c.Kind != model.ConditionSet || e.Instr != c.Instr && !h.setsOtherCondition(e, c.Args[2]):
			paths = h.Or(paths, e.Cond)
		}
	}
	return paths
}

func (h *History) setsOtherCondition(write *flow.Event, conditionType *flow.Value) bool {
	call := CallOf(h.Func, write)
	return call != nil && call.Callee != nil && kube.OpOf(call.Callee) == kube.SetCondition &&
		h.Equal(model.ConditionType(h.Func, call.Args[1]), conditionType) == bdd.False
}

// watchOf returns the watch that hears of a change.
func (s *triggerSearch) watchOf(h *History, r model.Request, c Change) (Watch, bool) {
	kind, changed := r.Object.Type, []string{kube.VersionField}
	switch {
	case c.In(model.Meta.Name) && len(c.Path) > 1:
		changed = append(changed, c.Path[1].Name)
	case c.In(kube.SpecField) && kube.CountsGenerations(kind.Name), c.In(kube.StatusField) && kind.Has(model.NoStatusSubresource):
		changed = append(changed, kube.GenerationField)
	}
	for _, w := range s.controller.watches {
		if w.Kind == kind.Name && s.controller.passes(w, changed) && (!w.Owned || h.isOwned(r)) {
			return w, true
		}
	}
	return Watch{}, false
}

// isOwned reports whether the function gives objects of the request's kind an owner, or updates one that is named after another object.
func (h *History) isOwned(r model.Request) (owned bool) {
	if h.Any(flow.Write, func(e *flow.Event) bool {
		return e.Args[0].Field() != nil && e.Args[0].Field().Name == kube.OwnerReferencesField && e.Args[0].Object().Type.Named(r.Object.Type.Name)
	}) {
		return true
	}
	if r.Verb == model.CreateOrUpdate {
		return false
	}
	h.Walk(h.Load(h.Address(r.Object, model.Meta, model.NameField), r.Time), r.Time, func(v *flow.Value) bool {
		owned = owned || v.Field() != nil && v.Field().Name == kube.NameField && (v.Field().Owner.Named(kube.ObjectMeta) || v.Root().Type.Named(kube.Request))
		return !owned
	})
	return owned
}

// standOf returns the innermost place at which the stored value is known to be novel.
func standOf(f *flow.Func, c Change, mark *flow.Value) token.Pos {
	if !c.Own() && mark.Trail.Site.Pos != ssautil.Pos(c.Instr) {
		if call := CallOf(f, c.Event); call != nil && call.Summary != nil {
			return ssautil.Pos(c.Instr)
		}
	}
	return c.Stand
}
