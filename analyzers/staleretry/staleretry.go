// Package staleretry reports conflict retries that cannot succeed.
package staleretry

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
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
	for i, retry := range f.Events {
		if retry.Kind != model.Retried || retry.Repeat || countsAttempts(f, retry) {
			continue
		}
		a := attempt{f, retry.Time, f.Events[i+1:]}
		if end := slices.IndexFunc(a.events, func(e *flow.Event) bool { return e.Instr != retry.Instr || e.Kind == model.Retried }); end >= 0 {
			a.events = a.events[:end]
		}
		for _, e := range a.events {
			if e.Kind != model.Requested {
				continue
			}
			r := model.RequestOf(f, e)
			if object := versioned(f, r); object != nil && a.isStale(object, r) {
				s.Add(finding.Finding{
					Pos: e.Stand, Trace: finding.Trace(nil).Into(retry.Steps()).Into(e.Trail),
					Message: fmt.Sprintf("each retry sends the same resource version in %s, so it conflicts again; fetch the object inside the retried function", r.Verb),
				})
			}
		}
	}
}

// versioned returns the object whose resource version the server checks for a request, or nil.
func versioned(f *flow.Func, r model.Request) *flow.Value {
	switch {
	case r.Verb == model.Update || r.Verb == model.UpdateStatus:
		return r.Object
	case r.Locked(f) == r.Cond:
		return r.Base
	}
	return nil
}
