// Package wrongerr reports failures that are returned as success.
package wrongerr

import (
	_ "embed" // for the doc

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

//go:embed doc.md
var doc string

// Analyzer is the wrongerr analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "wrongerr",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, _ *flow.Func) {
	for _, swallowed := range s.SwallowedErrors() {
		found := finding.Finding{
			Node: swallowed.Return, Trace: finding.Trace(nil).At(swallowed.Test, "the failure is found here"),
			Message: swallowed.Nil + " is nil here, so the caller takes the failure for success; return the error that was tested",
		}
		if swallowed.Flag != "" {
			found.Message = swallowed.Nil + " is nil here, so only " + swallowed.Flag + " tells the caller of the failure; return the error that was tested, or nil if that is meant"
		}
		if swallowed.Requeues || swallowed.Flag != "" {
			found.Severity = rule.Note
		}
		s.Add(found)
	}
}
