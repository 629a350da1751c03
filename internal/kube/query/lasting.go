package query

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// Recurs reports whether f, run again, sends the request of a NotFound again: no read on its way shows that the object is gone.
func (p *Package) Recurs(f *flow.Func, found model.NotFound) bool {
	// An Update needs the resource version of a read.
	if found.Verb == model.Update || found.Verb == model.UpdateStatus || found.FollowsRead() || !lacksUID(f, found) || !isOnlyNamed(f, found) || p.wasRead(f, found) {
		return false
	}
	if found.Origin.Trail.IsFull() && p.skipsRead(found.Origin.Trail, found.Kind(f)) {
		return false
	}
	for step := found.Origin.Trail.Inner; step != nil; step = step.Inner {
		callee, inner, _ := p.requestAt(step)
		if callee != nil && (inner.FollowsRead() || isListed(callee, inner) || p.wasRead(callee, inner)) || callee == nil && p.followsGet(step, found.Kind(f)) {
			return false
		}
	}
	return true
}

// skipsRead reports whether a long trail leaves out the way through a function that has a Get of the kind itself.
func (p *Package) skipsRead(trail *flow.Trail, kind string) bool {
	for step := trail; step.Inner != nil && step.Site.Remote == nil; step = step.Inner {
		caller := p.FuncAt(step.Site.Pos)
		if caller != nil && caller.Any(flow.Called, func(call *flow.Event) bool {
			callee := p.Record(call.Call.Code)
			if call.Instr.Pos() != step.Site.Pos || callee == nil || step.Inner.Site.Remote == nil && callee == p.FuncAt(step.Inner.Site.Pos) {
				return false
			}
			callee.Reset()
			return callee.Any(flow.Called, func(e *flow.Event) bool {
				return e.Call.Summary == nil && e.Instr.Pos() != trail.Innermost().Site.Pos && getsKind(callee, e, kind)
			})
		}) {
			return true
		}
	}
	return false
}

// followsGet stands in for wasRead where the paths to a step are too costly: a Get of the kind comes first on all of them.
func (p *Package) followsGet(step *flow.Trail, kind string) bool {
	f := p.FuncAt(step.Site.Pos)
	if f == nil || step.Site.Remote != nil {
		return false
	}
	return f.Any(flow.Called, func(call *flow.Event) bool {
		return call.Instr.Pos() == step.Site.Pos && slices.ContainsFunc(flow.During(f.Events, 0, call.Time), func(e *flow.Event) bool {
			return e.Kind == flow.Called && e.Instr != call.Instr && e.Instr.Block().Dominates(call.Instr.Block()) && getsKind(f, e, kind)
		})
	})
}

// requestAt finds a NotFound, and the call that returns it, in the function where one step of its trail lies.
func (p *Package) requestAt(step *flow.Trail) (f *flow.Func, found model.NotFound, call *flow.Event) {
	if step.Site.Remote != nil {
		return nil, found, nil
	}
	if f = p.FuncAt(step.Site.Pos); f == nil {
		return nil, found, nil
	}
	f.Reset()
	for e := range f.All(flow.Called) {
		err := model.ErrorOf(f, e.Call)
		if err == nil || e.Instr.Pos() != step.Site.Pos {
			continue
		}
		for _, inner := range model.NotFounds(f, err, e.Cond) {
			if inner.Origin.Trail.Innermost().Site == step.Innermost().Site {
				return f, inner, e
			}
		}
	}
	return nil, found, nil
}

// lacksUID reports whether a request's object can be one that the program has built. One of unknown origin has mostly been read.
func lacksUID(f *flow.Func, found model.NotFound) bool {
	return slices.ContainsFunc(f.Sources(found.UID, found.Cond), func(c flow.Case) bool {
		return c.Value.Kind == summary.Zero || c.Value == f.String("")
	})
}

// isOnlyNamed reports whether a request's name is known to be other than that of an object at hand.
func isOnlyNamed(f *flow.Func, found model.NotFound) bool {
	return slices.ContainsFunc(f.Sources(found.Name, found.Cond), func(c flow.Case) bool {
		lost := c.Value.Kind == summary.Zero || c.Value.Root().Kind == summary.Unknown && isObjectName(c.Value)
		return !lost && !isOwnName(f, c.Value, found)
	}) || found.Verb == model.Get && len(f.Sources(found.Name, found.Cond)) == 0
}

// isListed reports whether a request's name is that of an object which f has from the server.
func isListed(f *flow.Func, found model.NotFound) bool {
	return slices.ContainsFunc(f.Sources(found.Name, found.Cond), func(c flow.Case) bool {
		return isRead(c.Value.Root()) && isOwnName(f, c.Value, found)
	})
}

func isRead(v *flow.Value) bool { return v.Marked(model.Fetched) || v.Marked(model.Cached) }

func isObjectName(v *flow.Value) bool {
	path := v.Path()
	return len(path) >= 2 && path[len(path)-1].Name == model.NameField.Name && path[len(path)-2].Name == model.Meta.Name
}

// isOwnName reports whether name is that of an object which may be of the request's type. What comes in a queue's item is no read.
func isOwnName(f *flow.Func, name *flow.Value, found model.NotFound) bool {
	if !isObjectName(name) || found.Verb == model.Get && name.Root().Kind == summary.Input && len(name.Path()) > 2 {
		return false
	}
	object, kind := name.Parent().Parent(), found.Kind(f)
	return object == nil || !object.Type.Has(model.API) || kind == "" || object.Type.Name == kind
}

// wasRead reports whether f only comes to a request after one of its calls has found the object.
func (p *Package) wasRead(f *flow.Func, found model.NotFound) bool {
	unread := found.Cond
	for _, e := range flow.During(f.Events, 0, found.Origin.Time) {
		if e.Kind != flow.Called || e.Call.Result == nil || e.Instr.Pos() == found.Origin.Trail.Site.Pos || !f.Overlap(e.Cond, unread) {
			continue
		}
		read := model.Finds(f, e, found)
		if read == bdd.False && e.Call.Summary != nil {
			read = p.findsQuietly(f, e, found)
		}
		if unread = f.And(unread, read.Not()); read != bdd.False && (unread == bdd.False || f.Vague(unread)) {
			return true
		}
	}
	return false
}

// findsQuietly is model.Finds for a helper that keeps its NotFound to itself, and hands over the object or says whether there is one.
func (p *Package) findsQuietly(f *flow.Func, call *flow.Event, found model.NotFound) (read flow.Cond) {
	kind, result := found.Kind(f), call.Call.Result
	if call.Call.Signature.Results().Len() > 1 {
		result = f.Part(result, flow.Nth(0))
	}
	after := found.Origin.Time
	if i := slices.IndexFunc(f.Events, func(e *flow.Event) bool { return e.Time > call.Time && e.Instr != call.Instr }); i >= 0 {
		after = min(after, f.Events[i].Time)
	}
	for _, v := range append(slices.Clone(call.Args), result) {
		fetches := false
		f.Walk(v, after, func(part *flow.Value) bool {
			fetches = fetches || isRead(part) && part.Time >= call.Time && (part.Type == nil || kube.SameKind(part.Type.Name, kind) || !part.Type.Has(model.API))
			return !fetches
		})
		if !fetches {
			continue
		}
		read = call.Cond
		if v.Type.Has(model.Object) && v.Type.Is(summary.Pointer) {
			for _, c := range f.Cases(f.Load(f.Address(v, model.FailedField), after), found.Cond) {
				if c.Value.Marked(model.Failed) {
					read = f.And(read, c.Cond.Not())
				}
			}
		}
		return read
	}
	if callee := p.Record(call.Call.Code); callee != nil && result.Type.Is(summary.Bool) && fetchesKind(callee, kind) {
		if verdict := f.Holds(result); f.Implies(found.Cond, verdict) || f.Implies(found.Cond, verdict.Not()) {
			return call.Cond
		}
	}
	return bdd.False
}

func fetchesKind(f *flow.Func, kind string) bool {
	f.Reset()
	return f.Any(flow.Called, func(e *flow.Event) bool { return getsKind(f, e, kind) })
}

func getsKind(f *flow.Func, call *flow.Event, kind string) bool {
	err := model.ErrorOf(f, call.Call)
	return err != nil && slices.ContainsFunc(model.NotFounds(f, err, call.Cond), func(get model.NotFound) bool { return get.Verb == model.Get && kube.SameKind(get.Kind(f), kind) })
}

// FinalPhase returns a text that a NotFound leaves in a status, and with which the reconciler neither comes to the request nor changes the text again.
func (r *Reconciler) FinalPhase(found model.NotFound) (phase string, ok bool) {
	for _, write := range flow.During(r.Events, found.Origin.Time, r.Now()) {
		if write.Kind != flow.Write || !write.Args[1].Type.Is(summary.String) || !r.Overlap(write.Cond, found.Cond) {
			continue
		}
		place, text := write.Args[0], r.Only(write.Args[1], r.And(write.Cond, found.Cond))
		if path := place.Path(); text == nil || text.Kind != summary.Const || len(path) == 0 || path[0].Name != kube.StatusField || len(place.Writes()) == 0 {
			continue
		}
		stored := r.Only(r.Load(place, min(found.Origin.Time, place.Writes()[0].Time)), found.Cond)
		if stored == nil || stored.Kind != summary.Part {
			continue
		}
		final := r.Equal(stored, text)
		if !r.Overlap(final, found.Cond) && !slices.ContainsFunc(place.Writes(), func(e *flow.Event) bool { return r.Overlap(e.Cond, final) }) {
			return text.Text, true
		}
	}
	return "", false
}

// KeepsFinalizer reports whether a finalizer is removed after the request of a NotFound, but not if that fails.
func (r *Reconciler) KeepsFinalizer(found model.NotFound) bool {
	return slices.ContainsFunc(flow.During(r.Events, found.Origin.Time, r.Now()), func(e *flow.Event) bool {
		return e.Kind == flow.Called && e.Call.Callee != nil && kube.OpOf(e.Call.Callee) == kube.RemoveFinalizer &&
			r.Overlap(e.Cond, r.Possibly(found.Cond, func(p flow.Premise) bool { return p.Test == summary.Free })) && !r.Overlap(e.Cond, found.Cond)
	})
}

// IsInverted reports whether the function that makes a request turns each of its failures but NotFound into success.
func (p *Package) IsInverted(found model.NotFound) bool {
	f, _, call := p.requestAt(found.Origin.Trail.Innermost())
	if f == nil || !kube.ReturnsError(f.SSA.Signature) {
		return false
	}
	others := f.And(call.Cond, model.FailsOtherwise(f, model.ErrorOf(f, call.Call)))
	returns := func(e *flow.Event, failing bool) bool {
		last := f.Nil(e.Args[len(e.Args)-1])
		if failing {
			last = last.Not()
		}
		return f.Overlap(f.And(e.Cond, last), others)
	}
	return f.Any(flow.Returned, func(e *flow.Event) bool { return returns(e, false) && f.Implies(e.Cond, others) }) &&
		!f.Any(flow.Returned, func(e *flow.Event) bool { return returns(e, true) })
}

// FailsEitherWay reports whether f returns an error after a test has missed a NotFound, and would do no more if it had not.
func FailsEitherWay(f *flow.Func, test *flow.Event, found model.NotFound) bool {
	call, ok := test.Instr.(*ssa.Call)
	if !ok || !test.Own() || !kube.ReturnsError(f.SSA.Signature) || len(*call.Referrers()) != 1 {
		return false
	}
	// The arm for NotFound is never executed, so only the code tells what it does.
	branch, ok := (*call.Referrers())[0].(*ssa.If)
	return ok && onlyFails(branch.Block().Succs[0]) && !f.Any(flow.Returned, func(e *flow.Event) bool {
		return f.Overlap(f.And(e.Cond, found.Cond), f.Nil(e.Args[len(e.Args)-1]))
	})
}

// onlyFails reports whether a block returns an error, and otherwise only reports.
func onlyFails(block *ssa.BasicBlock) bool {
	exit, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return)
	if !ok {
		return false
	}
	err := exit.Results[len(exit.Results)-1]
	for _, instr := range slices.Backward(block.Instrs) {
		switch instr := instr.(type) {
		case *ssa.Store: // a function that defers keeps its results in variables
			if load, ok := err.(*ssa.UnOp); ok && load.X == instr.Addr {
				err = instr.Val
			}
		case *ssa.Call:
			if callee := ssautil.Callee(&instr.Call); callee == nil || !kube.Reports(callee) && !kube.OnlyReads(callee) && !kube.WrapsError(callee) {
				return false
			}
		}
	}
	_, isNil := err.(*ssa.Const)
	return !isNil
}
