package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// FailedRequests lists the places of the requests whose failure err may be, where under holds. The list is
// complete if err is otherwise only made from a text: it joins no errors, and none comes from unknown code.
// record gives the execution of a function of the same package, since a summary does not tell.
func FailedRequests(f *flow.Func, err *flow.Value, under flow.Cond, record func(*ssa.Function) *flow.Func) (places []token.Pos, complete bool) {
	t := &errorTracer{record: record, entered: map[*flow.Func]bool{f: true}}
	complete = t.traces(f, err, under, false)
	return t.places, complete
}

type errorTracer struct {
	record  func(*ssa.Function) *flow.Func
	entered map[*flow.Func]bool
	places  []token.Pos
}

// traces accepts a callee's parameters, since the arguments are traced at the call.
func (t *errorTracer) traces(f *flow.Func, err *flow.Value, under flow.Cond, inCallee bool) bool {
	return f.Every(err, f.And(under, f.Nil(err).Not()), func(c flow.Case) bool {
		if c.Value.Kind == summary.Input {
			return inCallee
		}
		last := f.Before(c.Value.Time)
		if last == nil || c.Value.Kind != summary.Record && c.Value.Kind != summary.Unknown {
			return false
		}
		call := last.Call
		if call == nil {
			call = CallOf(f, last)
		}
		return call != nil && kube.ReturnsError(call.Signature) && mayReturn(f, call, c) && t.tracesCall(f, call, c.Cond, inCallee)
	})
}

func mayReturn(f *flow.Func, call *flow.Call, err flow.Case) bool {
	result := call.Result
	if results := call.Signature.Results().Len(); results > 1 {
		result = f.Part(result, flow.Nth(results-1))
	}
	return slices.ContainsFunc(f.Cases(result, err.Cond), func(c flow.Case) bool { return c.Value == err.Value })
}

func (t *errorTracer) tracesCall(f *flow.Func, call *flow.Call, under flow.Cond, inCallee bool) bool {
	var causes []*flow.Value
	for _, arg := range f.Spread(call) {
		if arg.Type.Named("error") {
			causes = append(causes, arg)
		}
	}
	tracesCauses := func() bool {
		return len(causes) == 0 || len(causes) == 1 && t.traces(f, causes[0], under, inCallee)
	}
	if call.Summary != nil {
		return tracesCauses() && t.tracesResults(call.Code)
	}
	if call.Callee == nil {
		return false
	}
	switch kube.OpOrShapeOf(call.Callee) {
	case kube.NewError, kube.FlatErrorf:
		return !call.Args[0].Type.Named("error")
	case kube.Errorf, kube.WrapError:
		return tracesCauses()
	case kube.RetryOnConflict, kube.Retry:
		return t.tracesResults(call.Args[len(call.Args)-1].Func())
	case kube.ClientGet, kube.ClientWrite, kube.TypedGet, kube.TypedWrite, kube.ListerGet:
		t.places = append(t.places, ssautil.Pos(call.Instr))
		return true
	}
	return false
}

func (t *errorTracer) tracesResults(code *ssa.Function) bool {
	f := t.record(code)
	if f == nil || t.entered[f] {
		return f != nil
	}
	t.entered[f] = true
	return f.RanAll() && !slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Returned && !t.traces(f, e.Args[len(e.Args)-1], e.Cond, true)
	})
}
