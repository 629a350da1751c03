// Package emptyobject reports objects that are used although fetching them failed.
package emptyobject

import (
	_ "embed" // for the doc
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the emptyobject analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "emptyobject",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for e := range f.All(flow.Deref, flow.Loaded, flow.Compared) {
		switch e.Kind {
		case flow.Deref:
			checkNilResult(s, e)
			checkEmptyField(s, e)
		case flow.Loaded:
			checkEmptyField(s, e)
		case flow.Compared:
			checkProof(s, e)
		}
	}
}

// cause is the call that failed. Each pass of a loop and each caller has its own mark for it.
func cause(failure *flow.Value) any { return failure.Trail.Site }

func checkNilResult(s *finding.Set, e *flow.Event) {
	for _, w := range query.NilResults(s.Func, e) {
		if s.NeverTolerated(w.Cond) {
			continue
		}
		name, call := model.ShortName(w.Value.Type), s.CallName(w.Origin.Site.Pos)
		found := finding.Finding{
			Pos: e.Stand, Cause: cause(w.Value), Trace: s.NilTrace(w, e),
			Message: fmt.Sprintf("the %s is nil if %s failed, and then this use panics; return or skip on the error first", name, call),
		}
		if query.DropsOwnError(s.Func, w) {
			found.Severity = rule.Note
			found.Message = fmt.Sprintf("the %s is nil if %s has dropped an error, and then this use panics; handle that error if it can happen", name, call)
		}
		s.Add(found)
	}
}

func checkEmptyField(s *finding.Set, e *flow.Event) {
	for _, use := range query.EmptyUses(s.Func, e) {
		if s.NeverTolerated(use.Cond) {
			continue
		}
		trace := finding.From(use.Failure.Trail)
		for _, test := range use.Tests {
			trace = trace.At(test, "the empty object passes this test")
		}
		severity, outcome := rule.Error, ""
		switch {
		case e.Kind != flow.Loaded:
		case query.FailsWithoutRequest(s.Func, e, use.Cond):
			severity, outcome = rule.Note, ", though the function then only returns an error"
		case query.OnlyTidies(s.Func, e, use):
			severity, outcome = rule.Note, ", though only by its own method, before the error is tested"
		case query.OnlySendsInVain(s.Func, e, use):
			severity, outcome = rule.Note, ", though only for a last request, which the client refuses"
		}
		s.Add(finding.Finding{
			Pos: e.Stand, Severity: severity, Cause: cause(use.Failure), Trace: trace.Into(e.Trail),
			Message: fmt.Sprintf("%s of the %s is used although %s may have failed, which leaves it empty%s; return or skip on the error first",
				model.Spell(use.Place.Path()), model.ShortName(use.Place.Object().Type), s.CallName(use.Failure.Trail.Site.Pos), outcome),
		})
	}
}

func checkProof(s *finding.Set, e *flow.Event) {
	if object, failure := query.VoidProof(s.Func, e); object != nil {
		severity, outcome := rule.Note, "the empty one passes this test"
		if query.DecidesAction(e) {
			severity, outcome = rule.Error, "the code for a missing one never runs"
		}
		s.Add(finding.Finding{
			Pos: e.Stand, Severity: severity, Cause: cause(failure), Trace: finding.From(failure.Trail),
			Message: fmt.Sprintf("the %s is never nil, since a typed client returns an empty one with its error, so %s; test the error instead", model.ShortName(object.Type), outcome),
		})
	}
}
