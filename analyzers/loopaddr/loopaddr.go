// Package loopaddr reports addresses of shared loop variables that outlive their iteration.
package loopaddr

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/loopvars"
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
	if shared := loopvars.Shared(pass); len(shared) > 0 {
		finding.Check(pass, func(s *finding.Set, f *flow.Func) {
			for _, l := range shared.Leaks(s.Package, f) {
				report(s, l)
			}
		})
	}
}

var escapeTexts = map[*flow.EventKind]string{
	flow.Write:    "it is stored here",
	flow.Keep:     "it is kept here",
	flow.Deferred: "it is used when the function returns",
}

func report(s *finding.Set, l *loopvars.Leak) {
	e, name := l.Event, l.Variables[0].Name
	subject := finding.Text(l.Reference) + " points into"
	if _, ok := l.Reference.(*ast.FuncLit); ok {
		subject = "this function literal captures"
	}
	trace := finding.Trace(nil).At(name.Pos(), "before Go 1.22, all iterations share this one "+name.Name)
	if text := escapeTexts[e.Kind]; e.Trail == nil && text != "" {
		trace = trace.At(e.Stand, text)
	}
	s.Add(finding.Finding{
		Node: l.Reference, Trace: trace.Into(e.Trail), Fix: copyFirst(s, l.Variables),
		Message: fmt.Sprintf("%s the loop variable %s and outlives the iteration, so it will see later values; copy %[2]s first", subject, name.Name),
	})
}
