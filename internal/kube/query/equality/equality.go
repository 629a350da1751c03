// Package equality finds the deep comparisons of values that can't have one type, and so are never equal.
package equality

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
)

// Compares is the fact about a function that hands two of its parameters to a deep comparison.
type Compares struct{ A, B int }

// AFact implements analysis.Fact.
func (*Compares) AFact() {}

// A Mismatch is a call that compares two values of different types.
type Mismatch struct {
	Call *ast.CallExpr
	A, B ast.Expr
}

// AsksIfUnset reports whether one operand is an empty literal.
func (m Mismatch) AsksIfUnset() bool {
	return slices.ContainsFunc([]ast.Expr{m.A, m.B}, func(e ast.Expr) bool {
		literal, ok := e.(*ast.CompositeLit)
		return ok && len(literal.Elts) == 0
	})
}

type finder struct {
	*decls.Index
	found   []Mismatch
	helpers map[*types.Func]bool
}

// Mismatches lists those of a package, and exports the facts that its importers need for theirs.
func Mismatches(index *decls.Index) []Mismatch {
	x := &finder{Index: index, helpers: map[*types.Func]bool{}}
	for _, call := range x.Calls {
		switch fn, fact := x.Callee(call), new(Compares); {
		case fn == nil || fn.Pkg() == nil || len(call.Args) < 2:
		case len(call.Args) == 2 && kube.ComparesDeeply(fn):
			x.compare(call, Compares{0, 1})
		case fn.Pkg() != x.Pkg && takesTwoInterfaces(fn) && x.ImportObjectFact(fn, fact):
			x.compare(call, *fact)
		}
	}
	return x.found
}

func takesTwoInterfaces(fn *types.Func) bool {
	count := 0
	for param := range fn.Signature().Params().Variables() {
		if types.IsInterface(param.Type()) {
			count++
		}
	}
	return count >= 2
}

func (x *finder) compare(call *ast.CallExpr, operands Compares) {
	selector, _ := call.Fun.(*ast.SelectorExpr)
	if max(operands.A, operands.B) >= len(call.Args) || selector != nil && x.TypesInfo.Types[selector.X].IsType() {
		return
	}
	a, b := call.Args[operands.A], call.Args[operands.B]
	if differ(x.TypesInfo.TypeOf(a), x.TypesInfo.TypeOf(b)) {
		x.found = append(x.found, Mismatch{call, a, b})
		return
	}
	fn, i := x.Parameter(a)
	other, j := x.Parameter(b)
	if fn == nil || other != fn || x.helpers[fn] || !takesTwoInterfaces(fn) || !x.onlyCompares(fn, call) {
		return
	}
	if x.helpers[fn] = true; fn.Exported() {
		x.ExportObjectFact(fn, &Compares{i, j})
	}
	for _, call := range x.Calls {
		if x.Callee(call) == fn {
			x.compare(call, Compares{i, j})
		}
	}
}

// onlyCompares reports whether the call is all that decides a helper's result. A longer helper may deal with the types itself.
func (x *finder) onlyCompares(fn *types.Func, call *ast.CallExpr) bool {
	results := x.Returned(fn)
	if len(results) != 1 {
		return false
	}
	negation, _ := results[0].(*ast.UnaryExpr)
	return results[0] == call || negation != nil && negation.X == call
}

// differ reports whether no value of one type has the dynamic type of a value of the other.
func differ(a, b types.Type) bool {
	if !isFixed(a) || !isFixed(b) {
		return false
	}
	if types.IsInterface(b) {
		a, b = b, a
	}
	if types.IsInterface(a) {
		return !types.IsInterface(b) && !types.AssignableTo(b, a)
	}
	return !types.Identical(a, b)
}

// isFixed reports whether t is a type of its own, with no type parameter in it.
func isFixed(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return t.Kind() != types.UntypedNil && t.Kind() != types.Invalid
	case *types.Named:
		for arg := range t.TypeArgs().Types() {
			if !isFixed(arg) {
				return false
			}
		}
		return true
	case *types.Map:
		return isFixed(t.Key()) && isFixed(t.Elem())
	case interface{ Elem() types.Type }:
		return isFixed(t.Elem())
	case *types.Interface:
		return true
	}
	return false
}
