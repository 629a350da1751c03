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

// MaySend reports whether something may send a change to an endpoint before the given time.
// Any object of the type counts, since the change may have been copied.
func (h *History) MaySend(change Change, receives func(model.Request) bool, before int) bool {
	return slices.ContainsFunc(h.Requests, func(r model.Request) bool {
		t := r.Object.Type
		return change.Time < r.Time && r.Time < before && receives(r) && h.Overlap(r.Cond, change.Cond) &&
			(t == nil || t.Is(summary.Interface) || t.Named(kube.Unstructured) || t.Name == change.Object.Type.Name)
	}) || h.Escapes(change, before)
}

// MadeAgain reports whether a change may be restored between two requests.
func (h *History) MadeAgain(change Change, replacing, write model.Request) bool {
	return slices.ContainsFunc(h.Changes(write.Object, replacing.Time, write.Time, write.Cond), change.Touches)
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
func (h *History) Escapes(c Change, before int) bool {
	// A call that is seen to send the object is taken to do no more with it.
	sends := func(call ssa.Instruction) bool {
		return slices.ContainsFunc(h.Requests, func(r model.Request) bool { return r.Instr == call && r.Object == c.Object })
	}
	return slices.ContainsFunc(h.Changes(c.Object, c.Time, before, c.Cond), func(later Change) bool {
		return !later.Certain() && len(later.Path) == 0 && (later.Instr != c.Instr || !sends(later.Instr))
	}) || slices.ContainsFunc(h.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Called && c.Time < e.Time && e.Time < before && mayAct(e.Call) && h.Overlap(e.Cond, c.Cond) &&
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
