package query

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// RefusedStatusWrites lists the writes to a status subresource that their object lacks,
// for which f is the innermost function that knows the object's type.
func RefusedStatusWrites(f *flow.Func) (refused []model.Request) {
	for e := range f.All(model.Requested) {
		r := model.RequestOf(f, e)
		if !r.WritesStatus() {
			continue
		}
		for _, c := range f.Cases(r.Object, e.Cond) {
			if r.Object = c.Value; c.Value.Type.Has(model.NoStatusSubresource) && (e.Own() || passesAsAnyObject(f, e, c.Value)) {
				refused = append(refused, r)
			}
		}
	}
	return refused
}

// passesAsAnyObject reports whether the call that leads to e takes the object as an interface or a type parameter.
func passesAsAnyObject(f *flow.Func, e *flow.Event, object *flow.Value) bool {
	call := CallOf(f, e)
	if call == nil {
		return false
	}
	params := call.Signature.Params()
	if fn, ok := call.Callee.(*types.Func); ok {
		params = fn.Origin().Signature().Params()
	}
	for i, arg := range call.Args[max(len(call.Args)-params.Len(), 0):] {
		for _, c := range f.Sources(arg, e.Cond) {
			if types.IsInterface(params.At(i).Type()) && (c.Value == object || c.Copy == object) {
				return true
			}
		}
	}
	return false
}
