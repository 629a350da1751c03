// Package maporder reports the order of a map leaking into API objects and hashes.
package maporder

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the maporder analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "maporder",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: engine.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	// What a caller in the package sorts, in an object that it was given back, is no leak.
	sorted := map[summary.Site]bool{}
	finding.Check(pass, func(_ *finding.Set, f *flow.Func) {
		eachMark(f, model.Sorted, func(mark *flow.Value, _ *flow.Event) {
			if mark.Trail.Inner != nil {
				sorted[mark.Trail.Innermost().Site] = true
			}
		})
	}, func(s *finding.Set, f *flow.Func) {
		eachMark(f, model.Exposed, func(mark *flow.Value, e *flow.Event) {
			if !mark.Settled && !(mark.Trail.Inner == nil && sorted[mark.Trail.Site]) {
				report(s, mark, e)
			}
		})
	})
}

func eachMark(f *flow.Func, kind *flow.EventKind, visit func(mark *flow.Value, e *flow.Event)) {
	if !f.HasUnordered() {
		return
	}
	for _, e := range f.Events {
		if e.Kind != kind {
			continue
		}
		time := e.Time
		if e.Args[0].Type.Is(summary.Map) {
			time = f.Now()
		}
		f.Walk(e.Args[0], time, func(v *flow.Value) bool {
			if v.Marked(flow.Unordered) {
				visit(v, e)
			}
			return flow.KeepsOrder(v)
		})
	}
}

func report(s *finding.Set, mark *flow.Value, e *flow.Event) {
	// The finding is on the last step that is still in this package.
	stand := mark.Trail
	for stand.Inner != nil && stand.Inner.Site.Remote == nil {
		stand = stand.Inner
	}
	found := finding.Finding{Pos: stand.Site.Pos, Trace: finding.From(mark.Trail).Into(e.Steps())}
	subject := "the order of " + s.CallName(found.Pos) + "'s result"
	if _, isCall := s.NodeAt(found.Pos).(*ast.CallExpr); !isCall {
		loop := finding.Inside[*ast.RangeStmt](s, found.Pos)
		if loop == nil {
			return
		}
		subject, found.Node, found.Fix = "the order of this range over "+finding.Text(loop.X), loop, sortKeys(s, loop)
	}
	found.Message = fmt.Sprintf("%s is random and shows in %s, which then differs on each reconcile; sort it", subject, e.Note)
	s.Add(found)
}

// sortKeys returns the fix that ranges over the sorted keys.
func sortKeys(s *finding.Set, loop *ast.RangeStmt) *analysis.SuggestedFix {
	fix := edit.At(s.Pass, loop.Pos())
	m, ok := s.TypesInfo.TypeOf(loop.X).Underlying().(*types.Map)
	if !ok || loop.Tok != token.DEFINE || !fix.Since("go1.23") || !edit.Pure(loop.X) || !stable(s, loop) {
		return nil
	}
	if key, ok := m.Key().Underlying().(*types.Basic); !ok || key.Info()&(types.IsString|types.IsInteger) == 0 {
		return nil
	}
	source, key := fix.Source(loop.X), loop.Key.(*ast.Ident).Name
	if key == "_" {
		key = fix.FreeName(loop, "key", "k", "mapKey")
	}
	fix.ReplaceRange(loop.Key.Pos(), loop.X.End(),
		fmt.Sprintf("_, %s := range %sSorted(%sKeys(%s))", key, fix.Import("slices", "slices", "stdslices"), fix.Import("maps", "maps", "stdmaps"), source))
	if value, ok := loop.Value.(*ast.Ident); ok && value.Name != "_" {
		if s.TypesInfo.Scopes[loop.Body].Lookup(value.Name) != nil {
			return nil
		}
		fix.Before(loop.Body.List[0], fmt.Sprintf("%s := %s[%s]", value.Name, source, key))
	}
	return fix.Done("Range over the sorted keys")
}

// stable reports whether the loop's body can still name the map, and leaves it as it is.
func stable(s *finding.Set, loop *ast.RangeStmt) bool {
	for node := range ast.Preorder(loop.X) {
		if ident, ok := node.(*ast.Ident); ok && s.TypesInfo.Scopes[loop].Lookup(ident.Name) != nil {
			return false
		}
	}
	source := types.ExprString(loop.X)
	for node := range ast.Preorder(loop.Body) {
		var changed []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			changed = node.Lhs
		case *ast.CallExpr:
			changed = node.Args
		}
		if slices.ContainsFunc(changed, func(e ast.Expr) bool { return types.ExprString(e) == source }) {
			return false
		}
	}
	return true
}
