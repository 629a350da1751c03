package pointers

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// isShortcut reports whether the values are compared next, where the addresses differ.
// It goes by the instructions, since the execution has no event for < and folds helpers away.
func (c comparison) isShortcut() bool {
	for _, block := range c.blocksIfUnequal() {
		for _, instr := range block.Instrs {
			if instr != c.op && (decides(instr) && restsOn(instr, c.op.X, 0) && restsOn(instr, c.op.Y, 0) || c.validatesBoth(instr)) {
				return true
			}
		}
	}
	return false
}

// blocksIfUnequal lists the blocks that can run after the comparison has found two addresses.
func (c comparison) blocksIfUnequal() []*ssa.BasicBlock {
	start := c.op.Block()
	blocks := []*ssa.BasicBlock{start}
	if branch, ok := start.Instrs[len(start.Instrs)-1].(*ssa.If); ok && branch.Cond == c.op {
		if blocks[0] = start.Succs[0]; c.op.Op == token.EQL {
			blocks[0] = start.Succs[1]
		}
	}
	seen := map[*ssa.BasicBlock]bool{start: true, blocks[0]: true}
	for i := 0; i < len(blocks); i++ {
		for _, next := range blocks[i].Succs {
			if !seen[next] {
				seen[next], blocks = true, append(blocks, next)
			}
		}
	}
	return blocks
}

// decides reports whether an instruction compares values, or is a call that may.
func decides(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.BinOp:
		return !isAddressTest(instr) && (instr.Op.Precedence() == token.EQL.Precedence() || instr.Op == token.SUB)
	case *ssa.Call:
		result, ok := instr.Type().Underlying().(*types.Basic)
		return ok && (result.Kind() == types.Bool || result.Kind() == types.Int)
	}
	return false
}

// validatesBoth reports whether an instruction gives both operands to a validator, which judges their values.
func (c comparison) validatesBoth(instr ssa.Instruction) bool {
	call, ok := instr.(*ssa.Call)
	if !ok || kube.TypeName(call.Type()) != kube.ValidationErrors {
		return false
	}
	gets := func(operand ssa.Value) bool {
		return slices.ContainsFunc(call.Call.Args, func(arg ssa.Value) bool {
			if boxed, ok := arg.(*ssa.MakeInterface); ok {
				arg = boxed.X
			}
			return ssautil.Alike(arg, operand)
		})
	}
	return gets(c.op.X) && gets(c.op.Y)
}

// restsOn reports whether an instruction is computed, in a few steps, from an operand of the comparison.
func restsOn(instr ssa.Instruction, operand ssa.Value, depth int) bool {
	const reach = 6
	return depth <= reach && slices.ContainsFunc(instr.Operands(nil), func(v *ssa.Value) bool {
		inner, computed := (*v).(ssa.Instruction)
		return ssautil.Alike(*v, operand) || captures(instr, *v, operand) || computed && !isAddressTest(inner) && restsOn(inner, operand, depth+1)
	})
}

// captures reports whether an instruction makes a closure over the variable that operand is read from.
func captures(instr ssa.Instruction, variable, operand ssa.Value) bool {
	_, isClosure := instr.(*ssa.MakeClosure)
	load, isRead := operand.(*ssa.UnOp)
	return isClosure && isRead && load.X == variable
}

func isAddressTest(instr ssa.Instruction) bool {
	op, ok := instr.(*ssa.BinOp)
	if ok {
		_, ok = op.X.Type().Underlying().(*types.Pointer)
	}
	return ok
}
