package model

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// afterRead is the Int of a notFoundMark whose function has just found the object.
const afterRead = 1

// FollowsRead reports whether the function that makes the request only does so after its own Get has found the object.
func (n NotFound) FollowsRead() bool { return n.Origin.Int == afterRead }

// Kind returns the name of the object's type, or "" if that is not known.
func (n NotFound) Kind(f *flow.Func) string {
	if kind := f.Only(n.Type, n.Cond); kind != nil && kind.Kind == summary.Const {
		return kind.Text
	}
	return ""
}

// ErrorOf returns the error that a call has returned, or nil if it has no such result.
func ErrorOf(f *flow.Func, call *flow.Call) *flow.Value {
	if call.Result == nil || !kube.ReturnsError(call.Signature) {
		return nil
	}
	if results := call.Signature.Results().Len(); results > 1 {
		return f.Part(call.Result, flow.Nth(results-1))
	}
	return call.Result
}

// FailsOtherwise returns the condition under which err is an error, but no NotFound.
func FailsOtherwise(f *flow.Func, err *flow.Value) flow.Cond {
	return f.And(f.Nil(err).Not(), f.Nil(f.Part(err, notFoundField)))
}

// Finds returns the paths on which a call gets the object of a later request, and does not fail with NotFound.
func Finds(f *flow.Func, call *flow.Event, later NotFound) flow.Cond {
	err := ErrorOf(f, call.Call)
	if err == nil {
		return bdd.False
	}
	gone, name := bdd.False, f.Only(later.Name, later.Cond)
	fills := name != nil && name.Root().Type.Has(Object) && slices.Contains(call.Args, name.Root())
	for _, get := range NotFounds(f, err, call.Cond) {
		if get.Verb == Get && get.Origin != later.Origin && (fills && get.Kind(f) == "" || kube.SameKind(get.Kind(f), later.Kind(f)) && mayBeOneName(f, f.Only(get.Name, get.Cond), name)) {
			gone = f.Or(gone, get.Cond)
		}
	}
	if gone == bdd.False {
		return bdd.False
	}
	return f.And(call.Cond, gone.Not())
}

// mayBeOneName compares two names by how they are made. Nil is one of several.
func mayBeOneName(f *flow.Func, a, b *flow.Value) bool {
	return a == nil || b == nil || a == b || a.Root().Kind == summary.Unknown || b.Root().Kind == summary.Unknown || f.ValueString(a) == f.ValueString(b)
}

// followsRead lets other packages know what they can't see in a summary.
func (m modelled) followsRead(request NotFound) bool {
	return request.Origin.Text != Get && slices.ContainsFunc(m.Args, m.isFetchedObject) || foundBefore(m.Func, request)
}

// isFetchedObject reports whether v is an object from the server on some paths, and on none one that was only built.
func (m modelled) isFetchedObject(v *flow.Value) bool {
	if !v.Type.Has(Object) || !v.Type.Is(summary.Pointer) {
		return false
	}
	uids := m.Sources(m.Read(m.Address(v, Meta, uidField)), m.Path())
	return slices.ContainsFunc(uids, func(c flow.Case) bool { return c.Value.Root().Marked(Fetched) }) &&
		!slices.ContainsFunc(uids, func(c flow.Case) bool { return c.Value.Kind == summary.Zero })
}

// foundBefore reports whether one earlier call has found the object on all paths to a request.
// Past a bound it takes one to have, which makes the finding a note.
func foundBefore(f *flow.Func, request NotFound) bool {
	const maxFallibleCalls = 48
	calls := 0
	for _, e := range slices.Backward(flow.During(f.Events, 0, request.Origin.Time)) {
		if e.Kind != flow.Called || e.Instr.Pos() == request.Origin.Trail.Site.Pos {
			continue
		}
		if kube.ReturnsError(e.Call.Signature) {
			calls++
		}
		if calls > maxFallibleCalls || f.Implies(request.Cond, Finds(f, e, request)) || decides(f, e, request) {
			return true
		}
	}
	return false
}

// decides reports whether a call on the way to a request returns a verdict, and beside it the object that it has fetched.
func decides(f *flow.Func, call *flow.Event, request NotFound) bool {
	if call.Call.Summary == nil || call.Call.Result == nil || call.Call.Signature.Results().Len() < 2 || !f.ResultType(call.Call, 0).Scalar() {
		return false
	}
	t := f.ResultType(call.Call, 1)
	return t.Has(Object) && t.Name == request.Kind(f) && f.Implies(request.Cond, call.Cond) &&
		slices.ContainsFunc(call.Call.Summary.Nodes, func(n summary.Node) bool { return n.Kind == summary.Mark && (n.Tag == Fetched || n.Tag == Cached) })
}

// noteReads marks the Deletes of its callees that a function only comes to after a read.
func noteReads(f *flow.Func, returned *flow.Event) {
	if !kube.ReturnsError(f.SSA.Signature) || len(returned.Args) == 0 {
		return
	}
	f.Try(f.Left()/16, func() {
		for _, found := range NotFounds(f, returned.Args[len(returned.Args)-1], returned.Cond) {
			if found.Verb == Delete && !found.FollowsRead() && found.Origin.Trail.Inner != nil && foundBefore(f, found) {
				found.Origin.Int = afterRead
			}
		}
	})
}

// servedKind returns the name of the type that a generated client gets, which its Delete does not mention.
func (m modelled) servedKind() string {
	if m.Receiver == nil {
		return ""
	}
	method, _, _ := types.LookupFieldOrMethod(m.Receiver, true, nil, Get)
	if get, ok := method.(*types.Func); ok && get.Signature().Results().Len() == 2 {
		return kube.TypeName(get.Signature().Results().At(0).Type())
	}
	return ""
}
