package copies

import (
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// IsMadeUpFor reports whether a lost store is followed by one to the same field of an element of the slice itself.
func (c Copy) IsMadeUpFor(writer ssa.Instruction) bool {
	lost, isStore := writer.(*ssa.Store)
	slice := c.Slice()
	if !isStore || slice == nil {
		return false
	}
	for instr := range ssautil.Instrs(writer.Parent()) {
		if store, ok := instr.(*ssa.Store); ok && store.Pos() > lost.Pos() && c.mirrors(lost.Addr, store.Addr, slice) {
			return true
		}
	}
	return false
}

// mirrors reports whether an address in the copy and one in an element of the slice name the same field.
func (c Copy) mirrors(inCopy, inSlice, slice ssa.Value) bool {
	if inCopy == c.Variable {
		element, ok := inSlice.(*ssa.IndexAddr)
		return ok && ssautil.Alike(element.X, slice)
	}
	ours, isField := inCopy.(*ssa.FieldAddr)
	theirs, ok := inSlice.(*ssa.FieldAddr)
	return isField && ok && ours.Field == theirs.Field && c.mirrors(ours.X, theirs.X, slice)
}
