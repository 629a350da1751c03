package query

import (
	"cmp"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
)

// An OrderUse is something that a package does with a list in random order. Later ones outweigh earlier ones.
type OrderUse int

// The uses. From OrderUnseen on, two orders of one list may meet.
const (
	// OrderUnstored stays in a struct that becomes part of no object.
	OrderUnstored OrderUse = iota
	// OrderPassed leaves a function, and goes to no request in sight.
	OrderPassed
	// OrderCreated is sent in a Create.
	OrderCreated
	// OrderFixed is in the containers or volumes of a Pod or a Job, where a CreateOrUpdate can only create it.
	OrderFixed
	// OrderKept is stored only while the object is new or the field is empty, or as far as the field lacks it.
	OrderKept
	// OrderIgnored is stored only if a comparison that ignores order finds a difference.
	OrderIgnored
	// OrderUnheard is a status text whose change starts no reconcile.
	OrderUnheard
	// OrderStamped is in a status that is written together with the current time, and so changes anyway.
	OrderStamped
	// OrderUnseen goes to a function of another package that may send it.
	OrderUnseen
	// OrderRewritten is sent for an existing object.
	OrderRewritten
	// OrderCompared decides a request by a comparison that minds order.
	OrderCompared
	// OrderHashed goes into a hash.
	OrderHashed
)

// A Fate is what becomes of a list in random order, over all its uses in a package.
type Fate struct {
	Use OrderUse
	// Request is the one that does the harm, if any.
	Request token.Pos
	// InTemplate is set if the list is in a workload's pod template, and InFixedSpec if in the spec of a Pod or a Job.
	InTemplate, InFixedSpec bool
	// InStatusText is set if it is in a message, or in another text of an object's status.
	InStatusText bool
	// InPodInput is set if it is in what a container runs with: its own fields, volumes, or a file of configuration.
	InPodInput bool
}

func (fate *Fate) add(use OrderUse, request token.Pos) {
	if use > fate.Use {
		fate.Use, fate.Request = use, request
	}
}

// FateOf follows the list of a leak through the package.
func (p *Package) FateOf(leak Leak, index *decls.Index) Fate {
	origin := leak.Origin.LastLocal().Site.Pos
	if fate, known := p.fates[origin]; known {
		return fate
	}
	s := &fateSearch{Package: p, index: index, origin: origin, under: bdd.True, whileNew: map[summary.Site]bool{}, keptIn: map[string]bool{}}
	for _, f := range p.holdersOfOrder(origin) {
		s.queue = append(s.queue, carrier{Func: f})
	}
	if len(s.queue) == 0 {
		s.add(OrderUnseen, token.NoPos)
	}
	for i := 0; i < len(s.queue); i++ {
		c := s.queue[i]
		c.Reset()
		done := c.Try(c.Left()/2, func() { s.follow(c) })
		if c.Reset(); !done {
			s.add(OrderUnseen, token.NoPos)
		}
	}
	isOnlyForNew := len(s.whileNew) > 0 && !slices.Contains(slices.Collect(maps.Values(s.whileNew)), false)
	if isOnlyForNew && s.Use <= OrderRewritten && s.Use != OrderUnstored {
		s.Fate = Fate{Use: OrderKept}
	}
	if p.fates == nil {
		p.fates = map[token.Pos]Fate{}
	}
	p.fates[origin] = s.Fate
	return s.Fate
}

// holdersOfOrder returns the functions outside tests that have a list, given the last local step of its origin.
func (p *Package) holdersOfOrder(origin token.Pos) (holders []*flow.Func) {
	isList := func(mark *flow.Value) bool { return mark.Trail.LastLocal().Site.Pos == origin }
	p.each(func(f *flow.Func) {
		if !f.TaintedFrom(origin) || p.InTest(f.SSA.Pos()) {
			return
		}
		for e := range f.All(model.Exposed, model.Requested, flow.Called, flow.Returned, flow.Write, model.ConditionSet) {
			if slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return slices.ContainsFunc(model.Disorder(f, arg, e.Time), isList) }) {
				holders = append(holders, f)
				return
			}
		}
	})
	return holders
}

// A carrier is a function that has the list: by its mark, or else somewhere in an input.
type carrier struct {
	*flow.Func
	input *flow.Value
	// section is the top-level field of the input that has the list, if that is known.
	section string
	// update is what an update amounts to after the callers' guards, if they have any.
	update OrderUse
}

// brings reports whether an object, or what it is a copy of, comes in an input: the one that has the list, if any does.
func (c carrier) brings(object *flow.Value, under flow.Cond) bool {
	return !slices.ContainsFunc(c.Sources(object, under), func(source flow.Case) bool {
		root := source.Value.Root()
		return root.Kind != summary.Input || c.input != nil && root != c.input
	})
}

type fateSearch struct {
	*Package
	Fate
	index  *decls.Index
	origin token.Pos
	queue  []carrier
	inText bool
	// under is the condition of the event that is being looked at.
	under flow.Cond
	// whileNew has the places that store the list, and whether each does so only for an object that does not exist yet.
	whileNew map[summary.Site]bool
	// keptIn has the kinds that the list's holders store it in, and whether all those writes keep the stored order.
	keptIn map[string]bool
}

// shows reports whether the list's order shows in v.
func (s *fateSearch) shows(c carrier, v *flow.Value, time int) bool {
	return s.search(c, v, time, false)
}

// touches also counts single elements, from which the list may be built again, and what closures capture.
func (s *fateSearch) touches(c carrier, v *flow.Value, time int) bool {
	return s.search(c, v, time, true)
}

func (s *fateSearch) search(c carrier, v *flow.Value, time int, loosely bool) (found bool) {
	c.Walk(v, time, func(part *flow.Value) bool {
		switch {
		case c.input == nil && part.Marked(model.Unordered):
			found = found || !part.Settled && part.Trail.LastLocal().Site.Pos == s.origin && c.Overlap(part.Cond, s.under)
		case c.input != nil && part.Root() == c.input:
			if path := part.Path(); c.section != "" && len(path) > 0 && path[0].Name != c.section {
				return false
			}
			isName := part.Field() != nil && part.Field().Owner.Named(kube.ObjectMeta)
			found = found || loosely || part == c.input || !part.Type.Scalar() || s.inText && part.Type.Is(summary.String) && !isName
			return false
		}
		return !found && part.Kind != summary.Outcome && (flow.ShowsParts(part) || loosely && part.Kind == summary.Closure)
	})
	return found
}

func (s *fateSearch) follow(c carrier) {
	s.under = bdd.True
	for e := range c.All(model.Exposed) {
		if s.shows(c, e.Args[0], e.Time) {
			s.inText = s.inText || e.Args[0].Type.Is(summary.String)
			s.InStatusText = s.InStatusText || strings.HasSuffix(e.Note, "."+kube.MessageField)
			s.InPodInput = s.InPodInput || kube.IsPodInput(e.Note)
			site := e.Steps().Innermost().Site
			s.whileNew[site] = s.whileNew[site] || isForNewObject(c.Func, e)
			if _, byCall := e.Instr.(ssa.CallInstruction); e.Note == model.InHash {
				s.add(OrderHashed, token.NoPos)
			} else if byCall && e.Own() {
				s.add(OrderPassed, token.NoPos) // a library stores it
			}
		}
	}
	blind, strict := s.comparisons(c)
	for _, e := range c.Events {
		s.under = e.Cond
		switch e.Kind {
		case flow.Write, flow.Foreign, model.ConditionSet:
			s.stored(c, e)
		case flow.Returned, flow.Keep, flow.Deferred:
			if slices.ContainsFunc(e.Args, func(v *flow.Value) bool { return s.touches(c, v, e.Time) }) {
				s.add(OrderPassed, token.NoPos)
			}
		case flow.Called:
			s.called(c, e, blind)
		case model.Requested:
			s.requested(c, model.RequestOf(c.Func, e), blind, strict)
		}
	}
}

// comparisons lists the results of those that the list goes into, by whether they mind its order.
func (s *fateSearch) comparisons(c carrier) (blind, strict []ssa.Value) {
	for e := range c.All(flow.Called, flow.Compared) {
		result, ok := e.Instr.(ssa.Value)
		if !ok || len(e.Args) < 2 {
			continue
		}
		regard := regardsOrder
		if e.Kind == flow.Called {
			regard = regardOf(e.Call)
		} else if slices.ContainsFunc(e.Args, func(v *flow.Value) bool {
			return !v.Type.Is(summary.String) || v.Kind == summary.Const || v.Kind == summary.Zero || v.Indexed() && c.input != nil
		}) {
			continue
		}
		if regard == comparesNothing || !slices.ContainsFunc(e.Args, func(v *flow.Value) bool { return s.shows(c, v, e.Time) }) {
			continue
		}
		if regard == ignoresOrder {
			blind = append(blind, result)
		} else {
			strict = append(strict, result)
		}
	}
	return blind, strict
}

func (s *fateSearch) stored(c carrier, write *flow.Event) {
	if !s.touches(c, storedBy(c.Func, write), write.Time) {
		return
	}
	inTemplate := false
	for place := range Outwards(write.Args[0]) {
		if field := place.Field(); field != nil {
			inTemplate = inTemplate || kube.IsPodTemplate(typeNameOf(field.Owner)) || kube.IsPodTemplate(typeNameOf(field.Type))
			if !field.Owner.Has(model.Object) {
				continue
			}
			s.add(OrderPassed, token.NoPos)
			if c.input == nil && s.shows(c, storedBy(c.Func, write), write.Time) {
				s.InStatusText = s.InStatusText || s.inText && field.Name == kube.StatusField
				s.InFixedSpec = s.InFixedSpec || field.Name == kube.SpecField && kube.HasFixedSpec(field.Owner.Name)
				s.InTemplate = s.InTemplate || inTemplate && kube.RollsPods(field.Owner.Name)
				kept, known := s.keptIn[field.Owner.Name]
				s.keptIn[field.Owner.Name] = (kept || !known) && s.keepsStoredOrder(c.Func, write)
			}
		}
	}
	if write.Args[0].Root().Kind != summary.Fresh {
		s.add(OrderPassed, token.NoPos)
	}
}

func typeNameOf(t *flow.Type) string {
	if t == nil {
		return ""
	}
	return t.Name
}

func (s *fateSearch) called(c carrier, e *flow.Event, blind []ssa.Value) {
	if _, builtin := e.Call.Instr.Common().Value.(*ssa.Builtin); builtin || s.library.Harmless(e.Call) {
		return
	}
	callee := s.Record(e.Call.Code)
	for i, arg := range e.Call.Args {
		switch {
		case !s.shows(c, arg, e.Time) && (!arg.Type.Has(model.Object) || len(s.storesInto(c, arg, e.Time, e.Cond)) == 0):
			if !arg.Type.Scalar() && s.touches(c, arg, e.Time) {
				s.add(OrderPassed, token.NoPos)
			}
		case callee != nil && i < len(callee.Inputs):
			stores := s.storesInto(c, arg, e.Time, e.Cond)
			if next := (carrier{callee, callee.Inputs[i], sectionOf(c, arg, stores), s.updateAfter(c, e, arg, stores, blind)}); !slices.Contains(s.queue, next) {
				s.queue = append(s.queue, next)
			}
		case arg.Type.Has(model.Object) && mayUpdate(c.Func, e):
			// The guards of an update also hold for a helper that may make one.
			s.add(min(OrderUnseen, s.updateAfter(c, e, arg, s.storesInto(c, arg, e.Time, e.Cond), blind)), token.NoPos)
		default:
			s.add(OrderPassed, token.NoPos)
		}
	}
}

// sectionOf returns the top-level field of an object to which all the stores of the list go, or "".
func sectionOf(c carrier, object *flow.Value, stores []*flow.Event) (section string) {
	if object == c.input {
		if section = c.section; section == "" {
			return ""
		}
	}
	for _, store := range stores {
		change, ok := changeTo(object, store)
		if !ok || !object.Type.Has(model.Object) || section != "" && !change.In(section) {
			return ""
		}
		section = change.Path[0].Name
	}
	return section
}

// mayUpdate reports whether a call is of a helper that may send copies of its object, which its requests don't show.
// One that only creates has read nothing to update.
func mayUpdate(f *flow.Func, call *flow.Event) bool {
	creates := false
	for e := range f.All(model.Requested) {
		switch {
		case e.Instr != call.Instr:
		case e.Own():
			return false // it is the client's call
		case e.Note != model.Create:
			return true
		default:
			creates = true
		}
	}
	// A request needs a context.
	acts := call.Call.Blind || call.Call.Summary != nil && call.Call.Summary.Acts
	return !creates && acts && slices.ContainsFunc(call.Call.Instr.Common().Args, func(arg ssa.Value) bool { return kube.TypeName(arg.Type()) == "context.Context" })
}

func (s *fateSearch) requested(c carrier, r model.Request, blind, strict []ssa.Value) {
	if r.Verb == model.Get {
		return
	}
	unheard := s.inText && r.WritesStatus() && s.ignoresStatus(c.Func, r.Object.Type)
	if !unheard && decideAny(strict, r.Instr) {
		s.add(OrderCompared, r.Stand)
	}
	time := r.Time
	if r.Verb == model.CreateOrUpdate {
		time = c.Now() // its mutate function runs after the event
	}
	stores := s.storesInto(c, r.Object, time, r.Cond)
	if r.Verb == model.Delete || len(stores) == 0 && !s.shows(c, r.Object, time) {
		return
	}
	if call := CallOf(c.Func, r.Event); !r.Own() && call != nil && s.Record(call.Code) != nil {
		s.add(OrderPassed, token.NoPos)
		return // the callee is followed, and knows its own guards
	}
	switch {
	case r.Verb == model.Create:
		s.add(OrderCreated, token.NoPos)
	case unheard:
		s.add(OrderUnheard, token.NoPos)
	case holdsForAll(stores, func(e *flow.Event) bool { return isStamped(c.Func, r, e) }):
		s.add(OrderStamped, token.NoPos)
	case r.WritesStatus() && holdsForAll(stores, func(e *flow.Event) bool { return isInSpec(r.Object, e) }):
		s.add(OrderPassed, token.NoPos)
	case r.Verb == model.CreateOrUpdate && holdsForAll(stores, func(e *flow.Event) bool { return isFixed(r.Object, e) }):
		s.add(OrderFixed, token.NoPos)
	default:
		if use := s.updateAfter(c, r.Event, r.Object, stores, blind); use != OrderRewritten {
			s.add(use, token.NoPos)
		} else {
			s.add(use, r.Stand)
		}
	}
}

// updateAfter returns what it amounts to if an event updates the object that the stores have given the list.
func (s *fateSearch) updateAfter(c carrier, e *flow.Event, object *flow.Value, stores []*flow.Event, blind []ssa.Value) OrderUse {
	switch {
	case holdsForAll(stores, func(store *flow.Event) bool { return s.keepsStoredOrder(c.Func, store) }),
		s.keptIn[typeNameOf(object.Type)] && c.brings(object, e.Cond):
		return OrderKept
	case decideAny(blind, e.Instr) || holdsForAll(stores, func(store *flow.Event) bool { return decideAny(blind, store.Instr) }):
		return OrderIgnored
	}
	return cmp.Or(c.update, OrderRewritten)
}

// holdsForAll reports whether there are stores, and each passes a test.
func holdsForAll(stores []*flow.Event, test func(*flow.Event) bool) bool {
	return len(stores) > 0 && !slices.ContainsFunc(stores, func(e *flow.Event) bool { return !test(e) })
}

// storesInto lists the writes of the list below an object. Those through an index or into a condition don't show in the object's value.
func (s *fateSearch) storesInto(c carrier, object *flow.Value, before int, under flow.Cond) (stores []*flow.Event) {
	for _, e := range flow.During(c.Events, 0, before) {
		if e.Kind != flow.Write && e.Kind != model.ConditionSet {
			continue
		}
		if slices.Contains(slices.Collect(Outwards(e.Args[0])), object) && s.shows(c, storedBy(c.Func, e), e.Time) && c.Overlap(e.Cond, under) {
			stores = append(stores, e)
		}
	}
	return stores
}

func storedBy(f *flow.Func, e *flow.Event) *flow.Value {
	if e.Kind == model.ConditionSet {
		return e.Args[1]
	}
	return f.Stored(e)
}

func isInSpec(object *flow.Value, write *flow.Event) bool {
	change, ok := changeTo(object, write)
	return ok && change.In(kube.SpecField)
}

// isFixed reports whether a write is to the containers or volumes of a Pod or a Job.
func isFixed(object *flow.Value, write *flow.Event) bool {
	change, ok := changeTo(object, write)
	return ok && kube.HasFixedSpec(typeNameOf(object.Type)) &&
		slices.ContainsFunc(change.Path, func(field *flow.Field) bool { return kube.IsPodInput(model.ExposedAs(field)) })
}

// ignoresStatus reports whether the controllers that run a function watch a kind only for new generations.
func (s *fateSearch) ignoresStatus(writer *flow.Func, kind *flow.Type) (ignores bool) {
	callers := []*flow.Func{writer}
	for i := 0; i < len(callers); i++ {
		f := callers[i]
		for _, call := range s.CallsOf(f.SSA) {
			if !slices.Contains(callers, call.Func) {
				callers = append(callers, call.Func)
			}
		}
		if !s.IsReconcile(f) {
			continue
		}
		c := s.controllerOf(f, s.index)
		if c == nil {
			continue
		}
		for _, w := range c.watches {
			if !kind.Named(w.Kind) {
				continue
			}
			if c.passes(w, []string{kube.VersionField}) || !c.passes(w, []string{kube.GenerationField}) {
				return false
			}
			ignores = true
		}
	}
	return ignores
}
