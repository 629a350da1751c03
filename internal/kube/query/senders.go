package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// isKept reports whether the object outlives the function, so that other code may send it.
func isKept(f *flow.Func, object *flow.Value) bool {
	for e := range f.All(flow.Keep, flow.Write) {
		v := e.Args[len(e.Args)-1]
		if root := e.Args[0].Root(); e.Kind == flow.Write && (root.Kind == summary.Fresh || root.Kind == summary.Copy || root == object || model.OfAPI(fieldAround(e.Args[0]))) {
			continue
		}
		if !v.Type.Scalar() && reaches(f, v, object, e.Time) {
			return true
		}
	}
	return false
}

// reaches reports whether v is the object, a part or a copy of it, or something that holds one.
func reaches(f *flow.Func, v, object *flow.Value, time int) (found bool) {
	f.Walk(v, time, func(v *flow.Value) bool {
		found = found || v.Object() == object || v.Kind == summary.Snapshot && v.Args[0].Object() == object
		return !found && !v.Type.Scalar()
	})
	return found
}

// hasChange reports whether v leads to the changed object, or has the changed value in it.
func hasChange(f *flow.Func, v *flow.Value, c Change, at *flow.Event) (found bool) {
	stored := f.Stored(c.Event)
	telling := stored.Kind != summary.Zero && stored.Kind != summary.Truth
	f.Walk(v, at.Time, func(part *flow.Value) bool {
		found = found || telling && (part == stored || (part.Kind == summary.Choice || part.Kind == summary.Record) && slices.Contains(part.Args, stored))
		return !found && !part.Type.Has(model.Object)
	})
	return found || reaches(f, v, c.Object, at.Time)
}

// maySend reports whether an event may send a change, or makes it moot.
func (s *unsentSearch) maySend(f *flow.Func, e *flow.Event, c Change) bool {
	switch e.Kind {
	case model.Requested:
		// Another Get of the kind starts a write of the newest version, or finds the object gone.
		r := model.RequestOf(f, e)
		return r.Object == c.Object || r.Verb != model.Create && mayBeKind(r.Object.Type, c.Object.Type.Name) && !isOriginalOf(f, r, c)
	case flow.Havoc:
		return slices.Contains(slices.Collect(Outwards(c.Args[0])), e.Args[0])
	case flow.Write:
		// It is copied elsewhere, or replaced as a whole.
		_, inside := changeTo(c.Object, e)
		return e.Args[0] == c.Object || !inside && e.Args[0].Object().Type.Has(model.Object) && hasChange(f, f.Stored(e), c, e)
	case flow.Called:
		return s.callMaySend(f, e, c)
	}
	return false
}

func (s *unsentSearch) callMaySend(f *flow.Func, e *flow.Event, c Change) bool {
	call := e.Call
	given := func() bool {
		return slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return hasChange(f, arg, c, e) }) || call.Target != nil && hasChange(f, call.Target, c, e)
	}
	if step := s.stepOf(call); step != nil && !call.Blind {
		if s.sends(step, c.Object.Type.Name) {
			return true
		}
	} else if call.Summary != nil && call.Summary.Acts || call.Summary == nil && (call.Callee == nil || call.Blind) {
		return given()
	}
	switch {
	case call.Callee != nil && kube.Reports(call.Callee):
		return false
	case writesSubresourceOf(call, c.Object.Type.Name):
		return true
	case c.Object.Kind == summary.Copy:
		return given() // a copy is often made for the program's own use
	case call.Callee == nil:
		return false
	}
	op := kube.OpOrShapeOf(call.Callee)
	return op == kube.TypedDelete || op == kube.TypedWrite && call.Name() == model.Patch || (op == kube.Combine || op == kube.Poll || op == kube.Spawn || op == kube.Keep) && given()
}

// writesSubresourceOf reports whether a call may send an object of a kind to another subresource than the status.
// That is no Requested event, since it is not known which fields the server takes.
func writesSubresourceOf(call *flow.Call, kind string) bool {
	object := model.SentToSubresource(call)
	return object != nil && mayBeKind(object.Type, kind)
}

func mayBeKind(t *flow.Type, kind string) bool {
	return t == nil || !t.Is(summary.Pointer) || t.Named(kube.Unstructured) || kube.SameKind(t.Name, kind) || model.IsGeneric(t) || kind == "" || kind == kube.AnyObject
}

// isOriginalOf reports whether a request sends the object of which the changed one is a copy, as that is.
func isOriginalOf(f *flow.Func, r model.Request, c Change) bool {
	return c.Object.Kind == summary.Copy && f.Only(c.Object.Args[0], r.Cond) == r.Object && (r.Verb == model.Update || r.Verb == model.UpdateStatus || r.Base != nil && r.Base.Kind == summary.Copy)
}

// sends reports whether a function of the package may write an object of a kind, itself or through what it calls.
func (s *unsentSearch) sends(f *flow.Func, kind string) bool {
	key := sendingKey{f, kind}
	if sends, known := s.sending[key]; known {
		return sends
	}
	s.sending[key] = true // for a cycle
	hasKind := func(v *flow.Value) bool {
		return v.Type.Has(model.Object) && mayBeKind(v.Type, kind) || v.Kind == summary.Closure || !v.Type.Has(model.API) && holdsKind(f, v, kind)
	}
	s.sending[key] = f.Any(model.Requested, func(e *flow.Event) bool {
		return e.Note != model.Get && e.Note != model.Create && mayBeKind(e.Args[0].Type, kind)
	}) || f.Any(flow.Keep, func(e *flow.Event) bool { return hasKind(e.Args[0]) }) || f.Any(flow.Called, func(e *flow.Event) bool {
		call := e.Call
		if step := s.stepOf(call); step != nil {
			return s.sends(step, kind)
		}
		if call.Callee != nil && call.Summary == nil && !call.Blind {
			op := kube.OpOrShapeOf(call.Callee)
			return op == kube.TypedWrite && mayBeKind(resultOf(f, call, 0).Type, kind) || op == kube.Poll || op == kube.Spawn || writesSubresourceOf(call, kind)
		}
		return (call.Summary == nil || call.Summary.Acts) && (call.Callee == nil || slices.ContainsFunc(e.Args, hasKind) || slices.ContainsFunc(e.Args, isStatus))
	})
	return s.sending[key]
}

// holdsKind reports whether v is a struct of the program that may have an object of a kind in it.
func holdsKind(f *flow.Func, v *flow.Value, kind string) (found bool) {
	f.Walk(v, f.Now(), func(part *flow.Value) bool {
		found = found || part.Type.Named(kind) || part.Kind == summary.Input && part.Type.Is(summary.Pointer) && !part.Type.Has(model.API) && (part.Int > 0 || part == v)
		return !found && !part.Type.Scalar()
	})
	return found
}

func isStatus(v *flow.Value) bool {
	if v.Kind == summary.Snapshot {
		v = v.Args[0]
	}
	return slices.ContainsFunc(v.Path(), func(field *flow.Field) bool { return field.Name == kube.StatusField })
}
