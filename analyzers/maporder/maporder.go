// Package maporder reports the order of a map leaking into API objects and hashes.
package maporder

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

//go:embed doc.md
var doc string

// Analyzer is the maporder analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "maporder",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: enginepass.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	leaks := func(direct bool) func(*finding.Set, *flow.Func) {
		return func(s *finding.Set, f *flow.Func) {
			for _, leak := range s.Leaks(f) {
				if direct == (leak.Origin.LastLocal() == leak.Origin) {
					report(s, leak.Origin, leak.Event)
				}
			}
		}
	}
	// A list is named by the first field that it reaches, not by those that callers put that field in.
	finding.Check(pass, leaks(true), leaks(false))
}

// A fieldCause is a field that one function fills from several maps. It is stable only once all are sorted.
type fieldCause struct {
	builder *ast.FuncDecl
	storer  *flow.Func
	field   string
}

// A remoteCause is a range in another package, where one sort serves all the calls of a function.
type remoteCause struct {
	caller *flow.Func
	place  token.Position
}

func report(s *finding.Set, origin *flow.Trail, e *flow.Event) {
	stand := origin.LastLocal()
	found := finding.Finding{Pos: stand.Site.Pos, Trace: finding.From(origin).Into(e.Steps())}
	found.Cause = fieldCause{finding.Inside[*ast.FuncDecl](s, found.Pos), s.Func, e.Note}
	var subject string
	if _, isCall := s.NodeAt(found.Pos).(*ast.CallExpr); isCall {
		subject = s.CallName(found.Pos) + "'s result"
		if inner := stand.Innermost().Site.Remote; inner != nil {
			found.Cause = remoteCause{s.Func, *inner}
		}
	} else if loop := finding.Inside[*ast.RangeStmt](s, found.Pos); loop != nil {
		subject, found.Node, found.Fix = "this range over "+finding.Text(loop.X), loop, sortKeys(s, loop)
	} else {
		return
	}
	found.Message = fmt.Sprintf("the order of %s is random and shows in %s, which then differs on each reconcile; sort it", subject, e.Note)
	s.Add(found)
}
