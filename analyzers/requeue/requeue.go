// Package requeue reports a Result that does not do what it says.
package requeue

import (
	_ "embed" // for the doc
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/declpass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

//go:embed doc.md
var doc string

// Analyzer is the requeue analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "requeue",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: units}, {Name: withError, Severity: rule.Note}},
	Requires:   declpass.Requires,
	Run: func(pass *analysis.Pass) {
		checkUnits(pass)
		finding.Check(pass, checkErrors)
	},
})

const (
	units     = "units"
	withError = "error"
)

func checkUnits(pass *analysis.Pass) {
	for _, delay := range declpass.Of(pass).Delays {
		length := "counts nanoseconds"
		if delay.Count > 0 {
			length = fmt.Sprintf("counts %d nanoseconds", delay.Count)
		}
		finding.Report(pass, finding.Declared{
			Node: delay.Expr, Category: units, Origin: delay.Origin, Because: "the number has no unit here",
			Message: fmt.Sprintf("a delay of %s %s, so the next reconcile starts at once, with no backoff; multiply it by a unit such as time.Second",
				finding.Text(delay.Expr), length),
		})
	}
}

func checkErrors(s *finding.Set, f *flow.Func) {
	for _, delay := range s.IgnoredDelays(f, declpass.Of(s.Pass).Index) {
		var trace finding.Trace
		if s.Fset.Position(delay.Returned).Line != s.Fset.Position(delay.Pos).Line {
			trace = trace.At(delay.Returned, "Reconcile returns both here")
		}
		s.Add(finding.Finding{
			Pos: delay.Pos, Category: withError, Trace: trace,
			Message: "RequeueAfter is ignored beside an error, so the retry does not wait for it; return either the delay or the error",
		})
	}
}
