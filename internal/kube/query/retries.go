package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A StaleUpdate is a request in a conflict retry that sends the same resource version each time.
type StaleUpdate struct {
	model.Request
	// Retry is the step that starts the attempts.
	Retry *flow.Trail
}

// StaleUpdates lists those of a function.
func StaleUpdates(f *flow.Func) (stale []StaleUpdate) {
	for retry := range f.All(model.Retried) {
		if retry.Repeat || countsAttempts(f, retry) {
			continue
		}
		a := attempt{f, retry.Time, flow.During(f.Events, retry.Time+1, f.Now())}
		if end := slices.IndexFunc(a.events, func(e *flow.Event) bool {
			return e.Instr != retry.Instr || e.Kind == model.Retried || e.Kind == model.Attempted
		}); end >= 0 {
			a.events = a.events[:end]
		}
		for _, e := range a.events {
			if e.Kind != model.Requested {
				continue
			}
			if r := model.RequestOf(f, e); versioned(f, r) != nil && a.isStale(versioned(f, r), r) {
				stale = append(stale, StaleUpdate{r, retry.Steps()})
			}
		}
	}
	return append(stale, staleInLoops(f)...)
}

// staleInLoops finds the loops that go on only after a conflict, and then send the same resource version.
func staleInLoops(f *flow.Func) (stale []StaleUpdate) {
	type place struct {
		instr ssa.Instruction
		site  summary.Site
	}
	firstPass := map[place]model.Request{}
	for e := range f.All(model.Requested) {
		if e.Loop == nil {
			continue
		}
		at, again := place{e.Instr, e.Steps().Innermost().Site}, model.RequestOf(f, e)
		first, seen := firstPass[at]
		if !seen {
			firstPass[at] = again
		}
		if !seen || first.Loop != e.Loop || versioned(f, first) == nil || versioned(f, again) == nil || !f.RanAll() || !followsConflict(f, first, again) {
			continue
		}
		version := func(r model.Request) *flow.Value {
			return f.Only(f.Load(f.Address(versioned(f, r), model.Meta, model.VersionField), r.Time), again.Cond)
		}
		// A later pass may refresh it, as a loop that counts its attempts does.
		a := attempt{f, e.Loop.Start, slices.DeleteFunc(slices.Clone(flow.During(f.Events, e.Loop.Start, f.Now())), func(in *flow.Event) bool {
			return !in.Loop.Within(e.Loop) || in.Instr == e.Instr && in.Time > e.Time
		})}
		if version(first) != nil && version(first) == version(again) && a.isStale(versioned(f, first), first) {
			stale = append(stale, StaleUpdate{first, stepAt(ssautil.Pos(e.Instr), "the loop comes here again after a conflict")})
		}
	}
	return stale
}

func followsConflict(f *flow.Func, first, again model.Request) bool {
	call := CallOf(f, first.Event)
	if call == nil || !kube.ReturnsError(call.Signature) {
		return false
	}
	err := call.Result
	if results := call.Signature.Results().Len(); results > 1 {
		err = f.Part(err, flow.Nth(results-1))
	}
	return f.Implies(again.Cond, model.Conflict(f, err))
}

// versioned returns the object whose resource version the server checks for a request, or nil.
func versioned(f *flow.Func, r model.Request) *flow.Value {
	switch {
	case r.Verb == model.Update || r.Verb == model.UpdateStatus:
		return r.Object
	case r.Locked(f) == r.Cond:
		return r.Base
	}
	return nil
}

// An attempt is one run of the retried function.
type attempt struct {
	*flow.Func
	start  int
	events []*flow.Event
}

// isStale reports whether the object's resource version is older than the attempt, and the next attempt has the same.
func (a attempt) isStale(object *flow.Value, r model.Request) bool {
	versions := a.Cases(a.Load(a.Address(object, model.Meta, model.VersionField), r.Time), r.Cond)
	if len(versions) == 0 || slices.ContainsFunc(versions, func(c flow.Case) bool { return !a.isOld(c.Value) }) {
		return false
	}
	sources := sourcesOf(object, versions)
	return !slices.ContainsFunc(a.events, func(e *flow.Event) bool { return a.refreshes(e, sources, r) })
}

// isOld reports whether a resource version was there before the attempt. An empty one conflicts with nothing.
func (a attempt) isOld(version *flow.Value) bool {
	root := version.Root()
	return root.Kind != summary.Zero && root.Kind != summary.Const && root.Kind != summary.Global && root.Time <= a.start
}

// sourcesOf lists the object, what it is a copy or a part of, and what its resource version comes from.
func sourcesOf(object *flow.Value, versions []flow.Case) (sources []*flow.Value) {
	add := func(v *flow.Value) {
		for v != nil && !slices.Contains(sources, v) {
			sources = append(sources, v)
			if v.Kind == summary.Copy || v.Kind == summary.Blur || v.Kind == summary.Echo {
				v = v.Args[0]
			} else {
				v = v.Parent()
			}
		}
	}
	add(object)
	for _, version := range versions {
		add(version.Value)
	}
	return sources
}

// refreshes reports whether an event may give the next attempt another resource version.
func (a attempt) refreshes(e *flow.Event, sources []*flow.Value, update model.Request) bool {
	if e.Kind != flow.Write && e.Kind != flow.Foreign && e.Kind != flow.Quiet && e.Kind != flow.Havoc {
		// A function that comes from the caller may have captured an object that does too.
		return e.Kind.IsCallback() && update.Object.FromInput()
	}
	place, v := e.Args[0], e.Args[1]
	// The answer to the update comes only when there is no next attempt.
	if place.Root().Time > a.start || e.Time > update.Time && !a.Overlap(e.Cond, update.Replaces.Not()) || v == update.Object || a.isAnswer(v, e, update) {
		return false
	}
	held := a.Load(place, a.start)
	return slices.Contains(sources, place) || a.holdsSource(held, sources) ||
		held.Type.Is(summary.Struct) && a.holdsSource(a.Part(held, model.Meta, model.VersionField), sources)
}

func (a attempt) holdsSource(v *flow.Value, sources []*flow.Value) bool {
	return slices.ContainsFunc(a.Cases(v, bdd.True), func(c flow.Case) bool { return slices.Contains(sources, c.Value) })
}

func (a attempt) isAnswer(v *flow.Value, e *flow.Event, update model.Request) bool {
	only := a.Only(v, e.Cond)
	return only != nil && update.AnsweredBy(a.Func, only)
}

// countsAttempts reports whether the retried function reads a flag or a counter that it sets itself.
// Later attempts may then take another way than the first, which alone is in sight.
func countsAttempts(f *flow.Func, retry *flow.Event) bool {
	closure := f.Only(retry.Args[0], retry.Cond)
	if closure == nil || closure.Func() == nil || len(closure.Func().FreeVars) != len(closure.Args) {
		return false
	}
	for i, variable := range closure.Func().FreeVars {
		first := f.Only(f.Load(closure.Args[i], retry.Time), retry.Cond)
		if first != nil && (first.Kind == summary.Zero || first.Kind == summary.Const || first.Kind == summary.Truth) && isCarriedOver(variable) {
			return true
		}
	}
	return false
}

// isCarriedOver reports whether a function sets and tests a captured variable, and may read it before that.
func isCarriedOver(variable *ssa.FreeVar) bool {
	var loads, stores []ssa.Instruction
	for _, user := range *variable.Referrers() {
		switch user.(type) {
		case *ssa.UnOp:
			loads = append(loads, user)
		case *ssa.Store:
			stores = append(stores, user)
		}
	}
	return len(stores) > 0 && slices.ContainsFunc(loads, isTested) && slices.ContainsFunc(loads, func(load ssa.Instruction) bool {
		return !slices.ContainsFunc(stores, func(store ssa.Instruction) bool { return precedes(store, load) })
	})
}

func isTested(load ssa.Instruction) bool {
	return slices.ContainsFunc(*load.(*ssa.UnOp).Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.BinOp:
			return user.Op != token.ADD && user.Op != token.SUB
		case *ssa.Call:
			return !user.Call.IsInvoke() // such as IsConflict
		}
		_, branches := user.(*ssa.If)
		return branches
	})
}

func precedes(a, b ssa.Instruction) bool {
	if block := a.Block(); block == b.Block() {
		return slices.Index(block.Instrs, a) < slices.Index(block.Instrs, b)
	}
	return a.Block().Dominates(b.Block())
}
