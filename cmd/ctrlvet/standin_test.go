package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/cli"
	"github.com/ctrlvet/ctrlvet/internal/directive"
	"github.com/ctrlvet/ctrlvet/internal/rule"
)

// mainOrStandIn is main, unless no analyzer is registered. Then the scripts get two syntactic ones
// that know just their bugs.
func mainOrStandIn() {
	if len(analyzers.All()) > 0 {
		main()
	}
	const doc = "a stand-in\n\n## Bad\n\n## Good\n"
	os.Exit(cli.Main(os.Args[1:], []*analysis.Analyzer{
		directive.Analyzer,
		rule.New(rule.Rule{Name: "nilmap", Doc: doc, Severity: rule.Error, Run: writesToDeclaredMaps}),
		rule.New(rule.Rule{Name: "ptrcompare", Doc: doc, Severity: rule.Error, Run: comparedPointers}),
	}, version))
}

func writesToDeclaredMaps(pass *analysis.Pass) {
	declared := map[types.Object]*ast.ValueSpec{}
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.ValueSpec:
				if len(n.Values) == 0 {
					declared[pass.TypesInfo.Defs[n.Names[0]]] = n
				}
			case *ast.IndexExpr:
				name, _ := n.X.(*ast.Ident)
				if spec := declared[pass.TypesInfo.Uses[name]]; spec != nil {
					allocate := analysis.TextEdit{Pos: spec.End(), End: spec.End(), NewText: []byte(" = " + types.ExprString(spec.Type) + "{}")}
					pass.Report(analysis.Diagnostic{
						Pos: n.Pos(), End: n.End(), Message: name.Name + " is nil",
						Related:        []analysis.RelatedInformation{{Pos: spec.Pos(), Message: "declared here"}},
						SuggestedFixes: []analysis.SuggestedFix{{Message: "allocate it", TextEdits: []analysis.TextEdit{allocate}}},
					})
				}
			}
		}
	}
}

func comparedPointers(pass *analysis.Pass) {
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			if e, ok := n.(*ast.BinaryExpr); ok && e.Op == token.EQL {
				if _, ok := pass.TypesInfo.TypeOf(e.Y).(*types.Pointer); ok {
					pass.ReportRangef(e, "pointers are compared")
				}
			}
		}
	}
}
