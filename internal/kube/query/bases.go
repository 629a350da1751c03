package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// MergePatches lists the merge patches of a function.
func MergePatches(f *flow.Func) (patches []MergePatch) {
	h := HistoryOf(f)
	if h == nil {
		return nil
	}
	for _, r := range h.Requests {
		if r.Base != nil && !r.Repeat {
			patches = append(patches, MergePatch{h, r})
		} else if !r.Repeat {
			patches = append(patches, h.patchesByPath(r)...)
		}
	}
	return patches
}

// patchesByPath lists those of a request whose base differs from path to path, where there is a change to send.
func (h *History) patchesByPath(r model.Request) (patches []MergePatch) {
	for _, base := range r.Bases(h.Func) {
		e := *r.Event
		if e.Cond = h.Surely(base.Cond, r.Cond); e.Cond == bdd.False {
			continue
		}
		if p := (MergePatch{h, model.RequestOf(h.Func, &e)}); p.Base != nil && len(h.Pending(p.Object, p.Time, p.Cond)) > 0 {
			patches = append(patches, p)
		}
	}
	return patches
}

// A MergePatch is a request with a base, in the history of its function.
type MergePatch struct {
	History *History
	model.Request
}

// MadeFromObject returns the step that makes the object its own base.
func (p MergePatch) MadeFromObject() *flow.Trail {
	for _, e := range slices.Backward(flow.During(p.History.Events, 0, p.Time)) {
		if e.Kind != flow.Called || e.Call.Callee == nil {
			continue
		}
		first := slices.IndexFunc(e.Args, func(arg *flow.Value) bool { return arg == p.Object || p.History.Only(arg, p.Cond) == p.Object })
		switch {
		case first < 0:
		case kube.OpOf(e.Call.Callee) == kube.MergeFrom:
			return stepAt(e.Stand, "this keeps the pointer, and compares only during Patch")
		case e.Instr == p.Instr && slices.Contains(e.Args[first+1:], p.Object):
			return stepAt(e.Stand, "this passes one object as both")
		case e.Instr != p.Instr && e.Call.Summary != nil && e.Call.Signature.Results().Len() == 1 && kube.TypeName(e.Call.Signature.Results().At(0).Type()) == kube.Patch:
			return stepAt(e.Stand, "this keeps the pointer, and compares only during Patch")
		}
	}
	if call := CallOf(p.History.Func, p.Event); call != nil && call.Summary != nil && slices.ContainsFunc(call.Summary.Steps, func(step summary.Step) bool {
		return flow.KindOf(step) == model.Requested && step.Trail.Innermost() == p.Trail.Innermost() && len(step.Args) > 2 && call.Summary.Nodes[step.Args[2]].Kind == summary.Part
	}) {
		return stepAt(ssautil.Pos(p.Instr), "the object and its base are one pointer at this call")
	}
	return nil
}

// Changes lists what may have happened to an object from the given time to the patch.
func (p MergePatch) Changes(object *flow.Value, since int) []Change {
	return slices.DeleteFunc(p.History.Changes(object, since-1, p.Time, p.Cond), func(c Change) bool { return SetsBack(p.History.Func, c.Event, p.Cond) })
}

// CopiedAt returns the time from which v is a deep copy of original, unless an answer from the server has replaced either since.
func (p MergePatch) CopiedAt(v, original *flow.Value) (time int, ok bool) {
	if v.Kind == summary.Copy {
		time, ok = v.Time, p.History.Only(v.Args[0], p.History.And(v.Cond, p.Cond)) == original
	} else if writes := v.Writes(); len(writes) > 0 && writes[0].Time < p.Time && p.History.Implies(p.Cond, writes[0].Cond) {
		content := writes[0].Args[1] // as DeepCopyInto stores it
		time, ok = writes[0].Time+1, content.Kind == summary.Copy && p.IsContent(content.Args[0], original, content.Time)
	}
	return time, ok && !p.replaced(v, time) && !p.replaced(original, time)
}

// replaced reports whether an answer from the server may replace an object from the given time to the patch.
func (p MergePatch) replaced(object *flow.Value, since int) bool {
	return slices.ContainsFunc(flow.During(object.Writes(), since, p.Time), func(e *flow.Event) bool {
		return e.Kind == flow.Quiet && p.History.Overlap(e.Cond, p.Cond)
	})
}

// IsContent reports whether v is what an object held at the given time.
func (p MergePatch) IsContent(v, object *flow.Value, time int) bool {
	if v.Kind == summary.Snapshot {
		return v.Args[0] == object
	}
	return v == p.History.Only(p.History.Load(object, time), p.Cond)
}

// Unchanged reports whether nothing can have changed an object from the given time to the patch.
func (p MergePatch) Unchanged(object *flow.Value, since int) bool {
	return len(p.Changes(object, since)) == 0 && !slices.ContainsFunc(flow.During(p.History.Events, since, p.Time), func(e *flow.Event) bool {
		switch e.Kind {
		case flow.Write, flow.Foreign, flow.Havoc:
			return p.History.Overlap(e.Cond, p.Cond) && p.mayAlias(e, object, since)
		case flow.Hidden:
			return !e.Own() && !isMadeHere(object) && p.History.Overlap(e.Cond, p.Cond)
		case flow.Called:
			return e.Instr != p.Instr && p.History.Overlap(e.Cond, p.Cond) && p.mayReach(e, object)
		}
		return false
	})
}

// mayReach reports whether a call may change the object without being given it.
func (p MergePatch) mayReach(e *flow.Event, object *flow.Value) bool {
	switch call := e.Call; {
	case call.Summary != nil && !call.Summary.Acts, call.Summary == nil && kube.Prints(call.Signature), call.Callee != nil && (kube.OnlyReads(call.Callee) || kube.OpOf(call.Callee) != kube.None):
		return false
	case call.Callee == nil && call.Summary == nil, call.Summary != nil && !isMadeHere(object):
		// A callback may have captured it, and a helper may run one.
		return true
	}
	return slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return p.isObtainedFrom(arg, object, e.Time) })
}

// isObtainedFrom reports whether v may be a way into the object that an unknown call has returned.
func (p MergePatch) isObtainedFrom(v, object *flow.Value, time int) (found bool) {
	p.History.Walk(v, time, func(inner *flow.Value) bool {
		if inner.Type.Scalar() || inner.Kind == summary.Copy {
			return false
		}
		found = found || inner.Kind == summary.Derived && slices.ContainsFunc(inner.Args, func(arg *flow.Value) bool { return arg.Object() == object })
		return !found
	})
	return found
}

func isMadeHere(object *flow.Value) bool {
	return object.Kind == summary.Fresh || object.Kind == summary.Copy
}

// MaySend reports whether a write before the patch may have sent a change. A helper may skip the write if there is nothing to send.
func (p MergePatch) MaySend(c Change) bool {
	return slices.ContainsFunc(p.History.Requests, func(r model.Request) bool {
		return c.Time < r.Time && r.Time < p.Time && r.Object == c.Object && r.Verb != model.Get && p.History.Overlap(p.History.And(r.Cond, c.Cond), p.Cond)
	})
}

// mayAlias reports whether a write may reach the object in a way that the history does not show.
func (p MergePatch) mayAlias(write *flow.Event, object *flow.Value, since int) bool {
	target := write.Args[0].Object()
	switch {
	case slices.Contains(slices.Collect(Outwards(write.Args[0])), p.Base), target.Kind == summary.Fresh && target.Time > since, SetsBack(p.History.Func, write, p.Cond):
		return false
	case write.Kind == flow.Havoc:
		// Anything may hold an object from outside. One that is made here is only in what was made from it.
		return !isMadeHere(object) || target.Root().Kind == summary.Derived && slices.Contains(target.Root().Args, object)
	}
	return target.Type == nil || target.Type.Has(model.API) || target.Kind != summary.Fresh && write.Args[0].Field() == nil || !target.Type.Is(summary.Pointer)
}
