// Package pointers tells the comparisons of pointers that mean values from those that mean identity.
package pointers

import (
	"go/types"
	"slices"
	"strings"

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
		c := comparison{e, f, p, op, op.X, op.Y, e.Args[0], e.Args[1]}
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
	f   *flow.Func
	pkg *query.Package
	op  *ssa.BinOp
	// x and y are the operands, and a and b their values.
	x, y ssa.Value
	a, b *flow.Value
}

// ByAddressInGeneric lists the calls that give such pointers to a generic function that does nothing but compare them.
func ByAddressInGeneric(p *query.Package, f *flow.Func) (found []*ssa.Call) {
	for e := range f.All(flow.Called) {
		call, ok := e.Instr.(*ssa.Call)
		if !ok || len(e.Args) != 2 || len(call.Call.Args) != 2 || e.Call.Code == nil || len(e.Call.Code.TypeArgs()) == 0 || !onlyCompares(e.Call.Summary) {
			continue
		}
		c := comparison{e, f, p, nil, call.Call.Args[0], call.Call.Args[1], e.Args[0], e.Args[1]}
		if t, ok := c.x.Type().Underlying().(*types.Pointer); ok && c.meansValues(t.Elem()) {
			found = append(found, call)
		}
	}
	return found
}

func onlyCompares(s *summary.Summary) bool {
	isParameter := func(node int) bool {
		return s.Nodes[node].Kind == summary.Input && s.Nodes[node].Type != nil && strings.HasPrefix(s.Nodes[node].Type.Name, "$") && !s.Nodes[node].Type.Is(summary.Pointer)
	}
	return s != nil && !s.Acts && len(s.Steps) == 0 && len(s.Results) == 1 &&
		slices.ContainsFunc(s.Atoms, func(a summary.Atom) bool { return a.Test == summary.Equal && isParameter(a.B) }) &&
		!slices.ContainsFunc(s.Atoms, func(a summary.Atom) bool { return a.Test <= summary.Vague || !isParameter(a.A) })
}
