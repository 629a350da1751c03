// Package staleretry reports conflict retries that cannot succeed.
package staleretry

import (
	_ "embed" // for the doc
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the staleretry analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "staleretry",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, update := range query.StaleUpdates(f) {
		s.Add(finding.Finding{
			Pos: update.Stand, Trace: finding.Trace(nil).Into(update.Retry).Into(update.Trail),
			Message: fmt.Sprintf("each retry sends the same resource version in %s, so it conflicts again; fetch the object inside the retried function", update.Verb),
		})
	}
}
