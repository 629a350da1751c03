// Package tombstone reports delete handlers that panic on a missed delete.
package tombstone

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

// Analyzer is the tombstone analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "tombstone",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, checkImported, check, checkTyped) },
})

const message = "the type assertion %s panics when the informer has missed the delete; unwrap cache.DeletedFinalStateUnknown first"

func checkImported(s *finding.Set, f *flow.Func) {
	for _, handler := range s.ImportedHandlers(f) {
		s.Add(finding.Finding{Pos: handler.Pos, Trace: finding.Trace(nil).Into(handler.Assertion), Message: fmt.Sprintf(message, "in "+handler.Name)})
	}
}

func check(s *finding.Set, f *flow.Func) {
	if !s.GetsTombstones(f) {
		return
	}
	object := query.HandledObject(f)
	for _, e := range query.TombstoneAssertions(f) {
		s.Add(finding.Finding{
			Pos: e.Stand, Fix: unwrapFirst(s, f, e.Stand), Message: fmt.Sprintf(message, "on "+object.Text),
			Trace: finding.Trace(nil).At(object.Source.Pos(), object.Text+" is a DeletedFinalStateUnknown if the informer missed the delete").Into(e.Trail),
		})
	}
}

func checkTyped(s *finding.Set, f *flow.Func) {
	for _, e := range s.DeletedDereferences(f) {
		object := query.HandledObject(f)
		s.Add(finding.Finding{
			Pos: e.Stand, Cause: object, Message: "the deleted object may be nil when the informer has missed the delete, and then this panics; test it first",
			Trace: finding.Trace(nil).At(object.Source.Pos(), object.Text+" has no object if the informer kept no copy").Into(e.Trail),
		})
	}
}
