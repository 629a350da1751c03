package query

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// IsReconcile reports whether controller-runtime may be the one that calls f and gets its results.
// A Reconcile that the package calls itself, or hands an object through an interface, is a step.
func (p *Package) IsReconcile(f *flow.Func) bool {
	return isReconcile(f) && len(p.CallsOf(f.SSA)) == 0 && (takesRequest(f) || f.Callers != flow.Dispatched)
}

func takesRequest(f *flow.Func) bool {
	return f.Inputs[len(f.SSA.Params)-1].Type.Named(kube.Request)
}

// stepOf returns the record of the package's function that a call runs, at once or as a retry, or nil.
func (p *Package) stepOf(call *flow.Call) *flow.Func {
	switch {
	case retries(call):
		return p.Record(call.Args[len(call.Args)-1].Func())
	case call.Code == nil && call.Target != nil:
		return p.Record(call.Target.Func())
	}
	return p.Record(call.Code)
}

func retries(call *flow.Call) bool {
	return call.Callee != nil && (kube.OpOf(call.Callee) == kube.RetryOnConflict || kube.OpOf(call.Callee) == kube.Retry)
}

// resultOf returns one of a call's results. A negative index counts from the end.
func resultOf(f *flow.Func, call *flow.Call, i int) *flow.Value {
	count := call.Signature.Results().Len()
	if count == 1 {
		return call.Result
	}
	return f.Part(call.Result, flow.Nth((i+count)%count))
}
