// Package loopaddr reports addresses of shared loop variables that outlive their iteration.
package loopaddr

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

//go:embed doc.md
var doc string

// Analyzer is the loopaddr analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "loopaddr",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	if shared := sharedVariables(pass); len(shared) > 0 {
		finding.Check(pass, func(s *finding.Set, f *flow.Func) { check(s, f, shared) })
	}
}

// A leak is an expression that lets loop variables outlive their iteration. A function literal may leak several.
type leak struct {
	reference ast.Expr
	first     escape
	variables []*variable
}

func check(s *finding.Set, f *flow.Func, shared variables) {
	var leaks []*leak
	for _, e := range escapes(f, shared) {
		for _, reference := range e.references(s) {
			if e.Kind == flow.Keep && e.variable.awaits(reference) {
				continue
			}
			i := slices.IndexFunc(leaks, func(l *leak) bool { return l.reference == reference })
			if i < 0 {
				leaks = append(leaks, &leak{reference, e, []*variable{e.variable}})
			} else if !slices.Contains(leaks[i].variables, e.variable) {
				leaks[i].variables = append(leaks[i].variables, e.variable)
			}
		}
	}
	for _, l := range leaks {
		report(s, l)
	}
}

var escapeTexts = map[*flow.EventKind]string{
	flow.Write:    "it is stored here",
	flow.Keep:     "it is kept here",
	flow.Deferred: "it is used when the function returns",
}

func report(s *finding.Set, l *leak) {
	e, name := l.first, l.first.variable.name
	subject := finding.Text(l.reference) + " points into"
	if _, ok := l.reference.(*ast.FuncLit); ok {
		subject = "this function literal captures"
	}
	trace := finding.Trace(nil).At(name.Pos(), "before Go 1.22, all iterations share this one "+name.Name)
	if text := escapeTexts[e.Kind]; e.Trail == nil && text != "" {
		trace = trace.At(e.Stand, text)
	}
	s.Add(finding.Finding{
		Node: l.reference, Trace: trace.Into(e.Trail), Fix: copyFirst(s, l.variables),
		Message: fmt.Sprintf("%s the loop variable %s and outlives the iteration, so it will see later values; copy %[2]s first", subject, name.Name),
	})
}
