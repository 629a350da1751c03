package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A use is an instruction that touches a variable or one of its fields.
type use struct {
	fields []int
	// overwrites is set for a store, which reads nothing.
	overwrites bool
}

// Unread reports whether nothing reads what the store or call writer puts in a local variable.
// It is false for a variable whose address goes anywhere but to calls.
//
// Execution can't tell: its two passes don't show what no iteration of a loop does.
func Unread(variable *ssa.Alloc, writer ssa.Instruction) bool {
	uses := map[ssa.Instruction]use{}
	if !collectUses(variable, nil, uses) {
		return false
	}
	written, ok := uses[writer]
	if !ok {
		return false
	}
	seen := map[*ssa.BasicBlock]bool{}
	var read func(block *ssa.BasicBlock, from int) bool
	read = func(block *ssa.BasicBlock, from int) bool {
		for _, instr := range block.Instrs[from:] {
			u, ok := uses[instr]
			shared := min(len(u.fields), len(written.fields))
			switch {
			case instr == variable, ok && u.overwrites && len(u.fields) == 0:
				return false
			case ok && !u.overwrites && slices.Equal(u.fields[:shared], written.fields[:shared]):
				return true
			}
		}
		return slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool {
			first := !seen[next]
			seen[next] = true
			return first && read(next, 0)
		})
	}
	return !read(writer.Block(), slices.Index(writer.Block().Instrs, writer)+1)
}

func collectUses(address ssa.Value, fields []int, uses map[ssa.Instruction]use) (local bool) {
	for _, user := range *address.Referrers() {
		switch user := user.(type) {
		case *ssa.FieldAddr:
			if !collectUses(user, append(slices.Clone(fields), user.Field), uses) {
				return false
			}
		case *ssa.MakeInterface:
			if !collectUses(user, fields, uses) {
				return false
			}
		case *ssa.Store:
			if user.Val == address {
				return false
			}
			uses[user] = use{fields, true}
		case *ssa.Call:
			if _, twice := uses[user]; twice {
				fields = nil
			}
			// A result may be the address again.
			if uses[user] = (use{fields: fields}); len(*user.Referrers()) > 0 && mayPoint(user.Type()) {
				return false
			}
		case *ssa.UnOp:
			uses[user] = use{fields: fields}
		default:
			return false
		}
	}
	return true
}

func mayPoint(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic, *types.Map:
		return false
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return mayPoint(v.Type()) })
	}
	return !types.Identical(t, types.Universe.Lookup("error").Type().Underlying())
}
