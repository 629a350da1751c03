package staleretry

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// countsAttempts reports whether the retried function reads a flag or a counter that it sets itself.
// Later attempts may then take another way than the first, which alone is in sight.
func countsAttempts(f *flow.Func, retry *flow.Event) bool {
	closure := f.Only(retry.Args[0], retry.Cond)
	if closure == nil || closure.Func() == nil || len(closure.Func().FreeVars) != len(closure.Args) {
		return false
	}
	for i, variable := range closure.Func().FreeVars {
		first := f.Only(f.Load(closure.Args[i], retry.Time), retry.Cond)
		if first != nil && (first.Kind == summary.Zero || first.Kind == summary.Const || first.Kind == summary.Truth) && isCarriedOver(variable) {
			return true
		}
	}
	return false
}

// isCarriedOver reports whether a function sets and tests a captured variable, and may read it before that.
func isCarriedOver(variable *ssa.FreeVar) bool {
	var loads, stores []ssa.Instruction
	for _, user := range *variable.Referrers() {
		switch user.(type) {
		case *ssa.UnOp:
			loads = append(loads, user)
		case *ssa.Store:
			stores = append(stores, user)
		}
	}
	return len(stores) > 0 && slices.ContainsFunc(loads, isTested) && slices.ContainsFunc(loads, func(load ssa.Instruction) bool {
		return !slices.ContainsFunc(stores, func(store ssa.Instruction) bool { return precedes(store, load) })
	})
}

func isTested(load ssa.Instruction) bool {
	return slices.ContainsFunc(*load.(*ssa.UnOp).Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.BinOp:
			return user.Op != token.ADD && user.Op != token.SUB
		case *ssa.Call:
			return !user.Call.IsInvoke() // such as IsConflict
		}
		_, branches := user.(*ssa.If)
		return branches
	})
}

func precedes(a, b ssa.Instruction) bool {
	if block := a.Block(); block == b.Block() {
		return slices.Index(block.Instrs, a) < slices.Index(block.Instrs, b)
	}
	return a.Block().Dominates(b.Block())
}
