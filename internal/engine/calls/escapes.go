package calls

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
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
			stored = stored || !local
		default:
			stored = true
		}
	}
	return stored, passed
}

// IsGivenAway reports whether a function is put straight into an interface or a library's struct, whose calls of it can't be seen.
func (x *Index) IsGivenAway(fn *ssa.Function) bool {
	return slices.ContainsFunc(x.uses[fn], func(use Use) bool {
		switch instr := use.Instr.(type) {
		case *ssa.Store:
			field := ssautil.Field(instr.Addr)
			return field != nil && !x.IsOwn(field)
		case *ssa.MakeInterface:
			return !x.isOwnInterface(instr.Type())
		case ssa.CallInstruction:
			return instr.Common().IsInvoke() && !x.IsOwn(instr.Common().Method)
		}
		return false
	})
}
