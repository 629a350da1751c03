// Package rangecopy reports writes to copies of elements that nothing reads.
package rangecopy

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/copies"
)

//go:embed doc.md
var doc string

// Analyzer is the rangecopy analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "rangecopy",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, copied := range copies.WithLostWrites(f) {
		name, fix := copied.Variable.Comment, writeThrough(s, copied)
		if slices.ContainsFunc(copied.Lost, copied.IsMadeUpFor) {
			fix = nil // writing through would make that change twice
		}
		for _, writer := range copied.Lost {
			node, subject := s.NodeAt(writer.Pos()), "what "+s.CallName(writer.Pos())+" does to "+name
			if _, isStore := writer.(*ssa.Store); isStore {
				target := assigned(s, writer)
				if target == nil {
					continue
				}
				node, subject = target, "the write to "+finding.Text(target)
			}
			found := finding.Finding{
				Node: node, Fix: fix,
				Trace:   finding.Trace(nil).At(copied.Variable.Pos(), name+" is a copy of the element").Into(copied.Trails[writer]),
				Message: fmt.Sprintf("%s is lost: %s is a copy of the element, and nothing reads it afterwards; write to the element", subject, name),
			}
			if copied.IsMadeUpFor(writer) {
				found.Severity = rule.Note
				found.Message = fmt.Sprintf("%s is lost, since %s is a copy of the element, but a later write sets that field in the slice; remove this one", subject, name)
			}
			s.Add(found)
		}
	}
}

// assigned returns the left side of the statement that a store belongs to, or nil.
func assigned(s *finding.Set, store ssa.Instruction) ast.Expr {
	switch stmt := finding.Inside[ast.Stmt](s, store.Pos()).(type) {
	case *ast.IncDecStmt:
		return stmt.X
	case *ast.AssignStmt:
		for _, target := range stmt.Lhs {
			if store.Pos() < target.End() {
				return target
			}
		}
		return stmt.Lhs[0]
	}
	return nil
}
