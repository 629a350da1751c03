package inventory

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// subcommandOf recognises a subcommand that is written by hand, as in `if os.Args[1] == "migrate" { …; return }`.
func subcommandOf(block *ssa.BasicBlock) string {
	for _, b := range branchesTo(block) {
		if word := selectingWord(b); word != "" && isLastBranch(b.entered) {
			return word
		}
	}
	return ""
}

// selectingWord returns the constant that an argument of the program equals on the branch.
func selectingWord(b branch) string {
	test, ok := b.cond.(*ssa.BinOp)
	if !ok || test.Op != token.EQL || !b.taken {
		return ""
	}
	word, ok := test.Y.(*ssa.Const)
	if !ok || !isArgument(test.X) {
		return ""
	}
	text, _ := constText(word)
	return text
}

func isArgument(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Global:
		return kube.IsCommandLine(globalName(v))
	case *ssa.UnOp:
		return isArgument(v.X)
	case *ssa.IndexAddr:
		return isArgument(v.X)
	case *ssa.Slice:
		return isArgument(v.X)
	case *ssa.Call:
		callee := v.Call.StaticCallee()
		return callee != nil && kube.IsCommandLine(funcName(callee)) || len(v.Call.Args) == 1 && isArgument(v.Call.Args[0])
	}
	return false
}

// isLastBranch reports whether the function does no more work after the blocks that first dominates.
func isLastBranch(first *ssa.BasicBlock) bool {
	return !slices.ContainsFunc(first.Parent().Blocks, func(block *ssa.BasicBlock) bool {
		return first.Dominates(block) && !slices.ContainsFunc(block.Instrs, isFatal) &&
			slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool {
				return !first.Dominates(next) && (len(next.Succs) > 0 || slices.ContainsFunc(next.Instrs, isCall))
			})
	})
}

func isCall(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.Call)
	return ok
}

func isFatal(instr ssa.Instruction) bool {
	call, ok := instr.(*ssa.Call)
	if !ok {
		return false
	}
	callee := call.Call.StaticCallee()
	return callee != nil && callee.Object() != nil && kube.OpOf(callee.Object()) == kube.Fatal
}
