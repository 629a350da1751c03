// Package pointers tells the comparisons of pointers that mean values from those that mean identity.
package pointers

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// An AddressComparison is an == or != that compares addresses where values are meant.
type AddressComparison struct {
	Op *ssa.BinOp
	// Field is the pointer that makes it so, if the operands are structs.
	Field string
}

// ByAddress lists those of a function.
func ByAddress(p *query.Package, f *flow.Func) (found []AddressComparison) {
	for e := range f.All(flow.Compared) {
		op, ok := e.Instr.(*ssa.BinOp)
		if !ok || e.Args[1].Kind == summary.Zero || e.Args[0] == e.Args[1] {
			continue
		}
		c := comparison{e, f, p, op, e.Args[0], e.Args[1]}
		switch t := op.X.Type().Underlying().(type) {
		case *types.Pointer:
			if c.meansValues(t.Elem()) && !c.isShortcut() && !c.isReplacementTest() {
				found = append(found, AddressComparison{Op: op})
			}
		case *types.Struct:
			if field := c.comparedPointer(op.X.Type(), c.a, c.b); field != "" && !c.isShortcut() {
				found = append(found, AddressComparison{op, field})
			}
		}
	}
	return found
}

// A comparison is one execution of == or !=.
type comparison struct {
	*flow.Event
	f    *flow.Func
	pkg  *query.Package
	op   *ssa.BinOp
	a, b *flow.Value
}
