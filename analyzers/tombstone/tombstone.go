// Package tombstone reports delete handlers that panic on a missed delete.
package tombstone

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/rule"
)

//go:embed doc.md
var doc string

// Analyzer is the tombstone analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "tombstone",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	if engine.Of(s.Pass).Roles[f.SSA]&kube.DeleteHandler == 0 || len(f.SSA.Params) == 0 {
		return
	}
	object := f.Inputs[len(f.SSA.Params)-1]
	missed := f.Is(object, kube.Tombstone)
	for _, e := range f.Events {
		switch {
		case e.Kind == flow.Probed && e.Args[0] == object && e.Note != kube.Tombstone:
			missed = f.And(missed, f.Holds(e.Args[1]).Not()) // a tombstone has no methods
		case e.Kind == flow.Assert && e.Note != kube.Tombstone &&
			slices.ContainsFunc(f.Cases(e.Args[0], f.And(e.Cond, missed)), func(c flow.Case) bool { return c.Value == object }):
			s.Add(finding.Finding{
				Pos: e.Stand, Cause: object, Fix: unwrapFirst(s, f.SSA, object.Text),
				Trace:   finding.Trace(nil).At(object.Source.Pos(), object.Text+" is a DeletedFinalStateUnknown if the informer missed the delete").Into(e.Trail),
				Message: fmt.Sprintf("the type assertion on %s panics when the informer has missed the delete; unwrap cache.DeletedFinalStateUnknown first", object.Text),
			})
		}
	}
}

// unwrapFirst returns the fix that replaces a tombstone by its last known object.
func unwrapFirst(s *finding.Set, handler *ssa.Function, object string) *analysis.SuggestedFix {
	var body *ast.BlockStmt
	switch syntax := handler.Syntax().(type) {
	case *ast.FuncDecl:
		body = syntax.Body
	case *ast.FuncLit:
		body = syntax.Body
	}
	if body == nil || handler.Signature.Results().Len() > 0 {
		return nil
	}
	fix := edit.At(s.Pass, body.List[0].Pos())
	if !fix.Available(kube.Cache) || object == "ok" {
		return nil
	}
	name := fix.FreeName(body, "tombstone", "missed")
	fix.Before(body.List[0],
		fmt.Sprintf("if %s, ok := %s.(%sDeletedFinalStateUnknown); ok {", name, object, fix.Import(kube.Cache, "cache", "toolscache")),
		fmt.Sprintf("\tif %s = %s.Obj; %[1]s == nil {", object, name), "\t\treturn", "\t}", "}")
	return fix.Done("Unwrap the tombstone first")
}
