// Package ptrcompare reports pointers that are compared where their values were meant.
package ptrcompare

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/pointers"
)

//go:embed doc.md
var doc string

// Analyzer is the ptrcompare analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "ptrcompare",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, c := range pointers.ByAddress(s.Package, f) {
		if c.Field == "" {
			report(s, c.Op, "compares addresses, so equal values count as different; compare the values")
		} else {
			report(s, c.Op, fmt.Sprintf("compares the pointer %s by address, so equal values count as different; use a semantic comparison", c.Field))
		}
	}
	for _, call := range pointers.ByAddressInGeneric(s.Package, f) {
		s.Add(finding.Finding{Pos: call.Pos(), Message: s.CallName(call.Pos()) + " compares these pointers by address, so equal values count as different; compare the values"})
	}
}

func report(s *finding.Set, op *ssa.BinOp, message string) {
	if expr, ok := s.NodeAt(op.Pos()).(*ast.BinaryExpr); ok && expr.OpPos == op.Pos() {
		s.Add(finding.Finding{
			Pos: expr.OpPos, Node: expr, Message: finding.Text(expr) + " " + message,
			Fix: compareValues(s, expr), Trace: declarations(s, expr),
		})
	}
}

// declarations shows where the operands are declared to be pointers.
func declarations(s *finding.Set, expr *ast.BinaryExpr) (trace finding.Trace) {
	for _, operand := range []ast.Expr{expr.X, expr.Y} {
		name, _ := ast.Unparen(operand).(*ast.Ident)
		if selector, ok := ast.Unparen(operand).(*ast.SelectorExpr); ok {
			name = selector.Sel
		}
		// Positions in other packages depend on how the driver loads them.
		if object := s.TypesInfo.Uses[name]; object != nil && object.Pkg() == s.Pkg {
			trace = trace.At(object.Pos(), fmt.Sprintf("%s has type %s", name.Name, types.TypeString(object.Type(), (*types.Package).Name)))
		}
	}
	return trace
}
