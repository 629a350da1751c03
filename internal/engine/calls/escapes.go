package calls

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// An Argument is a function that is passed to a callee.
type Argument struct {
	Callee *ssa.Function
	Index  int
}

// Escapes returns whether a function is put where its callers can't be seen, and the calls that it is passed to.
func (x *Index) Escapes(fn *ssa.Function) (stored bool, passed []Argument) {
	for _, use := range x.uses[fn] {
		switch instr := use.Instr.(type) {
		case *ssa.MakeClosure, *ssa.ChangeType:
		case ssa.CallInstruction:
			switch call := instr.Common(); {
			case use.Operand == &call.Value || fn.Synthetic == "range-over-func yield":
			case call.StaticCallee() != nil:
				passed = append(passed, Argument{call.StaticCallee(), slices.Index(call.Args, *use.Operand)})
			default:
				stored = true
			}
		case *ssa.Store:
			// A local variable that literals capture is still only called here.
			_, local := instr.Addr.(*ssa.Alloc)
			stored = stored || !local && !inStepList(instr.Addr)
		default:
			stored = true
		}
	}
	return stored, passed
}

// inStepList reports whether place is an element of a slice literal that its function only ranges over.
func inStepList(place ssa.Value) bool {
	element, ok := place.(*ssa.IndexAddr)
	if !ok || element.X.Referrers() == nil {
		return false
	}
	return slices.ContainsFunc(*element.X.Referrers(), func(user ssa.Instruction) bool {
		list, ok := user.(*ssa.Slice)
		return ok && slices.ContainsFunc(*list.Referrers(), func(user ssa.Instruction) bool {
			_, indexed := user.(*ssa.IndexAddr)
			return indexed
		})
	})
}
