package enginepass

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// Reach implements flow.Program.
func (s *scheduler) Reach(code *ssa.Function, informed bool) {
	code = ssautil.Generic(code)
	earlier, reached := s.informed[code]
	s.informed[code] = informed && (earlier || !reached)
}

// callers is what is known before any function has run. One that own code passes around counts as Known until then.
func (s *scheduler) callers(fn *ssa.Function) flow.Callers {
	stored, passed := s.calls.Escapes(fn)
	isExported := fn.Parent() == nil && fn.Object() != nil && fn.Object().Exported()
	switch {
	case fn.Syntax() == nil:
		return flow.Known
	case stored && (isExported || s.calls.IsGivenAway(fn)):
		return flow.Anyone
	}
	for _, arg := range passed {
		object, _ := arg.Callee.Object().(*types.Func)
		if callee := s.Summary(arg.Callee, object); callee == nil || isExported && !flow.Invokes(callee, arg.Index) {
			return flow.Anyone
		}
	}
	switch {
	case fn.Signature.Recv() == nil || !isExported:
		return flow.Known
	case s.calls.Implements(fn):
		return flow.Dispatched
	}
	return flow.Anyone
}

// settleCallers opens a function that is a value, unless its calls have been followed or it is an option of an own constructor.
func (s *scheduler) settleCallers(f *flow.Func) {
	stored, passed := s.calls.Escapes(f.SSA)
	if informed, reached := s.informed[f.SSA]; f.Callers == flow.Known && (stored || passed != nil) && !informed && (reached || !s.isOption(f.SSA)) {
		f.Callers = flow.Anyone
	}
}

// isOption reports whether fn is a literal that is returned as a function type of the program's own, and only changes its argument.
func (s *scheduler) isOption(fn *ssa.Function) bool {
	if fn.Parent() == nil || len(fn.Params) != 1 || fn.Parent().Signature.Results().Len() != 1 {
		return false
	}
	named, ok := types.Unalias(fn.Parent().Signature.Results().At(0).Type()).(*types.Named)
	return ok && s.calls.IsOwn(named.Obj()) && returns(fn.Parent(), fn)
}

func returns(factory, fn *ssa.Function) bool {
	for instr := range ssautil.Instrs(factory) {
		if ret, ok := instr.(*ssa.Return); ok && calls.FuncOf(ret.Results[0]) == fn {
			return true
		}
	}
	return false
}
