package query

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// FailsWithoutRequest reports whether, on the paths of under, f sends nothing after an event and returns an error.
func FailsWithoutRequest(f *flow.Func, e *flow.Event, under flow.Cond) bool {
	if !kube.ReturnsError(f.SSA.Signature) {
		return false
	}
	return !slices.ContainsFunc(flow.During(f.Events, e.Time, f.Now()), func(later *flow.Event) bool {
		if later.Kind == flow.Returned {
			return f.Overlap(f.And(later.Cond, under), f.Nil(later.Args[len(later.Args)-1]))
		}
		return maySend(later) && f.Overlap(later.Cond, under)
	})
}

// OnlySendsInVain reports whether a use is a request for the object without a name, which the client refuses,
// and the function has nothing more to send or to return. To return on the error would then change nothing.
func OnlySendsInVain(f *flow.Func, e *flow.Event, use EmptyUse) bool {
	if f.SSA.Signature.Results().Len() > 0 || !e.Own() || use.Place.Field().Name != model.NameField.Name {
		return false
	}
	return f.Any(model.Requested, func(request *flow.Event) bool { return request.Instr == e.Instr }) &&
		!slices.ContainsFunc(flow.During(f.Events, e.Time, f.Now()), func(later *flow.Event) bool {
			_, deferred := later.Instr.(*ssa.Defer)
			return !deferred && later.Instr != e.Instr && maySend(later) && f.Overlap(later.Cond, use.Cond)
		})
}

// OnlyTidies reports whether a use is in a method of the object that takes nothing and whose result is dropped,
// as one that sets defaults is, and the failure is tested next.
func OnlyTidies(f *flow.Func, e *flow.Event, use EmptyUse) bool {
	call, ok := e.Instr.(*ssa.Call)
	if !ok || len(*call.Referrers()) > 0 || call.Call.Signature().Recv() == nil || call.Call.Signature().Params().Len() > 0 {
		return false
	}
	return errorTestedLater(f, e, use.Cond) && f.Any(flow.Called, func(method *flow.Event) bool {
		return method.Instr == call && len(method.Args) > 0 && f.Only(method.Args[0], use.Cond) == use.Place.Object()
	})
}

func maySend(e *flow.Event) bool {
	return e.Kind == model.Requested || e.Kind == flow.Called && (e.Call.Blind || e.Call.Summary != nil && e.Call.Summary.Acts)
}

// A fork is a branch on whether a value is nil or 0.
type fork struct{ at, unset, set *ssa.BasicBlock }

func branchesOf(test ssa.Instruction) (forks []fork) {
	op, ok := test.(*ssa.BinOp)
	if !ok {
		return nil
	}
	for _, user := range *op.Referrers() {
		if _, ok := user.(*ssa.If); !ok {
			continue
		}
		if at := user.Block(); op.Op == token.EQL {
			forks = append(forks, fork{at, at.Succs[0], at.Succs[1]})
		} else {
			forks = append(forks, fork{at, at.Succs[1], at.Succs[0]})
		}
	}
	return forks
}

// leads reports whether a path leads from one of the fork's arms to a block, before it comes to the fork again.
func (b fork) leads(arm, to *ssa.BasicBlock) bool { return leadsTo([]*ssa.BasicBlock{arm}, to, b.at) }

// DecidesAction reports whether a nil test is handed on as a verdict, or whether something is called or refused only for nil.
// That arm is never executed if the value can't be nil, so only the code tells what it does.
func DecidesAction(test *flow.Event) bool {
	forks := branchesOf(test.Instr)
	return len(forks) == 0 || slices.ContainsFunc(forks, func(b fork) bool {
		return slices.ContainsFunc(test.Instr.Parent().Blocks, func(block *ssa.BasicBlock) bool {
			return slices.ContainsFunc(block.Instrs, isAction) && b.leads(b.unset, block) && !b.leads(b.set, block)
		})
	})
}

func isAction(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.Return:
		// A nil for a nil only tells the caller what an empty object tells it too.
		return slices.ContainsFunc(instr.Results, func(result ssa.Value) bool {
			constant, ok := result.(*ssa.Const)
			return !ok || !constant.IsNil()
		})
	case ssa.CallInstruction:
		_, builtin := instr.Common().Value.(*ssa.Builtin)
		callee := ssautil.Callee(instr.Common())
		return !builtin && (callee == nil || !kube.Reports(callee))
	}
	return false
}

// MayBeImplied reports whether a branch on the way to an event tests something that the arms of a nil test have set.
// Programs often know by such a value that the pointer was there.
func MayBeImplied(test, e *flow.Event) bool {
	var derived []ssa.Value
	for _, b := range branchesOf(test.Instr) {
		for _, join := range b.at.Dominees() {
			if !b.leads(b.unset, join) || !b.leads(b.set, join) {
				continue
			}
			for _, instr := range join.Instrs {
				// The paths of a flag are known exactly.
				if phi, ok := instr.(*ssa.Phi); ok && !types.Identical(phi.Type().Underlying(), types.Typ[types.Bool]) {
					derived = append(derived, phi)
				}
			}
		}
	}
	return slices.ContainsFunc(madeFrom(derived, func(v ssa.Value) bool { return kube.TypeName(v.Type()) != "error" }), func(v ssa.Value) bool {
		return slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
			branch, ok := user.(*ssa.If)
			return ok && slices.ContainsFunc(branch.Block().Succs, func(arm *ssa.BasicBlock) bool { return isWithin(e.Instr, arm) })
		})
	})
}

// madeFrom adds to the values those that are computed from them, as far as follow accepts each.
func madeFrom(values []ssa.Value, follow func(ssa.Value) bool) []ssa.Value {
	for i := 0; i < len(values); i++ {
		for _, user := range *values[i].Referrers() {
			if v, ok := user.(ssa.Value); ok && follow(v) && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

// isWithin reports whether an instruction only runs after a branch has taken an arm.
func isWithin(instr ssa.Instruction, arm *ssa.BasicBlock) bool {
	return len(arm.Preds) == 1 && arm.Dominates(instr.Block())
}
