// Package staleretry reports conflict retries that cannot succeed.
package staleretry

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the staleretry analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "staleretry",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for i, retry := range f.Events {
		if retry.Kind != flow.Called || retry.Call.Callee == nil || retry.Repeat || retry.Call.Name() != "RetryOnConflict" || kube.OpOf(retry.Call.Callee) != kube.RetryOnConflict {
			continue
		}
		attempt := f.Events[i+1:]
		if end := slices.IndexFunc(attempt, func(e *flow.Event) bool { return e.Instr != retry.Instr }); end >= 0 {
			attempt = attempt[:end]
		}
		for _, e := range attempt {
			if e.Kind != model.Requested || e.Note != model.Update && e.Note != model.UpdateStatus {
				continue
			}
			if r := model.RequestOf(f, e); isOlder(f, r, retry.Time) && !slices.ContainsFunc(attempt, func(e *flow.Event) bool { return refreshes(f, e, r) }) {
				s.Add(finding.Finding{
					Pos: e.Stand, Trace: finding.Trace(nil).At(retry.Stand, "this runs the function again after a conflict").Into(e.Trail),
					Message: fmt.Sprintf("each retry sends the same resource version in %s, so it conflicts again; fetch the object inside the retried function", r.Verb),
				})
			}
		}
	}
}

// isOlder reports whether the resource version that a request sends was fetched before the given time.
func isOlder(f *flow.Func, r model.Request, time int) bool {
	versions := f.Cases(f.Load(f.Address(r.Object, model.Meta, model.VersionField), r.Time), r.Cond)
	return len(versions) > 0 && !slices.ContainsFunc(versions, func(c flow.Case) bool {
		root := c.Value.Root()
		return root.Kind != summary.Input && root.Kind != summary.Mark || root.Time > time
	})
}

// refreshes reports whether an event of one attempt may give the next one another resource version.
func refreshes(f *flow.Func, e *flow.Event, update model.Request) bool {
	original := update.Object
	for original.Kind == summary.Copy {
		original = original.Args[0]
	}
	switch e.Kind {
	case model.Requested:
		return e.Note == model.Get && model.RequestOf(f, e).Object == original
	case flow.Havoc:
		return e.Args[0] == original || e.Args[0] == update.Object
	case flow.Write, flow.Foreign:
		// Storing the answer to the update is no refresh, but it is not the same version either.
		v, field := e.Args[1], e.Args[0].Field()
		return v.Type == nil || v.Type.Has(model.Object) && v != update.Object || field != nil && (field.Name == model.VersionField.Name || field.Name == model.Meta.Name)
	}
	return false
}
