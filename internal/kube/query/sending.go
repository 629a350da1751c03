package query

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// MaySend reports whether something may send a change to an endpoint before the given time, on the paths on which
// it gets to the request at. Any object of the type counts, since the change may have been copied.
func (h *History) MaySend(change Change, at model.Request, receives func(model.Request) bool, before int) bool {
	under := change.Cond
	if !h.hasOtherWork(at, change) || before < h.Now() {
		under = h.And(under, at.Cond)
	}
	unsent := under
	for _, r := range h.Requests {
		t := r.Object.Type
		if r.Time <= change.Time || r.Time >= before || !receives(r) || !h.Overlap(r.Cond, under) ||
			t != nil && !t.Is(summary.Interface) && !t.Named(kube.Unstructured) && t.Name != change.Object.Type.Name {
			continue
		}
		// What skips a later write is mostly a failure, and what skips an earlier one a sign that nothing has changed.
		if r.Time >= at.Time || r.Loop != nil {
			return true
		}
		unsent = h.And(unsent, h.Plainly(r.Cond, change.leaves).Not())
	}
	return unsent == bdd.False || unsent != under && h.Vague(under) || h.Escapes(change, under, before)
}

// hasOtherWork reports whether a request is made for the other side of the object than a change is on.
// A program that sends the change on other paths then leaves it to its next pass.
func (h *History) hasOtherWork(r model.Request, change Change) bool {
	isOther := func(path []*flow.Field) bool {
		return len(path) > 0 && (path[0].Name == kube.StatusField) != change.In(kube.StatusField) && path[len(path)-1].Name != model.VersionField.Name
	}
	return slices.ContainsFunc(h.Pending(r.Object, r.Time, r.Cond), func(c Change) bool { return isOther(c.Path) }) || r.Trail.Len() > 1 && h.sendsEitherWay(r) ||
		slices.ContainsFunc(flow.During(h.Events, 0, r.Time), func(e *flow.Event) bool {
			if e.Kind != flow.Called || len(e.Args) < 2 || e.Call.Result == nil || !e.Call.Result.Type.Is(summary.Bool) {
				return false
			}
			compared := e.Args[len(e.Args)-1]
			return h.Implies(r.Cond, h.Holds(e.Call.Result).Not()) && compared.Home != nil && compared.Home.Object() == r.Object && isOther(compared.Home.Path())
		})
}

// sendsEitherWay reports whether the callee that makes a request chooses between it and one to the other endpoint, for reasons that are out of sight.
func (h *History) sendsEitherWay(r model.Request) bool {
	return slices.ContainsFunc(h.Requests, func(other model.Request) bool {
		return other.Instr == r.Instr && other.Object == r.Object && other.Verb != model.Get && other.WritesStatus() != r.WritesStatus()
	})
}

// leaves reports whether a tested value is a parameter or a field that tells nothing about the change.
func (c Change) leaves(tested *flow.Value) bool {
	path := tested.Path()
	return tested.Kind == summary.Input || len(path) > 0 && model.OfAPI(path[len(path)-1]) && !slices.ContainsFunc(path, func(field *flow.Field) bool { return c.In(field.Name) })
}

// MadeAgain reports whether a change may be restored between two requests.
func (h *History) MadeAgain(change Change, replacing, write model.Request) bool {
	return slices.ContainsFunc(h.Changes(write.Object, replacing.Time, write.Time, write.Cond), func(later Change) bool {
		first, second := h.keyOf(change), h.keyOf(later)
		return change.Touches(later) && (first == nil || second == nil || first == second)
	})
}

// keyOf returns the constant type of the one condition that a change sets, or nil.
func (h *History) keyOf(c Change) *flow.Value {
	if key := h.Only(h.Part(c.Args[1], model.SetTypeField), c.Cond); c.Certain() && key != nil && key.Kind == summary.Const {
		return key
	}
	return nil
}

// JudgedInCallee reports whether a change and a request both belong to one call of a function that had the last word on them.
func (c Change) JudgedInCallee(r model.Request) bool {
	if c.Instr != r.Instr {
		return false
	}
	return c.Kind == flow.Foreign || c.Trail != nil && c.Trail.Innermost().Site.Remote != nil && r.Replaces != bdd.False
}

// Escapes reports whether, between a change and the given time, the object goes to a call
// that may send it in a way that the history does not show.
func (h *History) Escapes(c Change, under flow.Cond, before int) bool {
	// A call that is seen to send the object is taken to do no more with it.
	sends := func(call ssa.Instruction) bool {
		return slices.ContainsFunc(h.Requests, func(r model.Request) bool { return r.Instr == call && r.Object == c.Object })
	}
	return slices.ContainsFunc(h.Changes(c.Object, c.Time, before, under), func(later Change) bool {
		return !later.Certain() && len(later.Path) == 0 && (later.Instr != c.Instr || !sends(later.Instr))
	}) || slices.ContainsFunc(h.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Called && c.Time < e.Time && e.Time < before && mayAct(e.Call) && h.Overlap(e.Cond, under) &&
			!sends(e.Instr) && slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return h.leadsTo(arg, c.Object, e) })
	})
}

// mayAct reports whether a call may make requests that the history does not show. Those of a
// function that a library runs again and again are as hidden as a helper's.
func mayAct(call *flow.Call) bool {
	if call.Summary != nil || call.Callee == nil {
		return call.Summary != nil && call.Summary.Acts
	}
	op := kube.OpOf(call.Callee)
	return op == kube.RetryOnConflict || op == kube.Retry || op == kube.Poll
}

// leadsTo reports whether an argument of a call is the object, a part or a copy of it, or a struct that holds it.
func (h *History) leadsTo(arg, object *flow.Value, call *flow.Event) (found bool) {
	if arg.Type.Scalar() {
		return false
	}
	h.Walk(arg, call.Time, func(v *flow.Value) bool {
		found = found || v.Object() == object || v.Kind == summary.Snapshot && v.Args[0].Object() == object
		return !found && !v.Type.Scalar()
	})
	return found || object.Within(arg)
}
