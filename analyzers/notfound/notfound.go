// Package notfound reports NotFound errors that escape a reconciler, or that can no longer be recognised.
package notfound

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
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the notfound analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "notfound",
	Doc:        doc,
	Severity:   rule.Warning,
	Categories: []rule.Category{{Name: get}, {Name: write}, {Name: deleted}, {Name: flattened}, {Name: other, OptIn: true, Severity: rule.Note}},
	Requires:   enginepass.Requires,
	Run:        run,
})

const (
	get       = "get"
	write     = "write"
	deleted   = "delete"
	flattened = "flattened"
	other     = "other"
)

func run(pass *analysis.Pass) {
	finding.Check(pass, func(s *finding.Set, f *flow.Func) {
		checkTests(s, f)
		if r := s.Reconciler(f); r != nil {
			checkReturns(s, r)
		}
	})
}

func checkTests(s *finding.Set, f *flow.Func) {
	for e := range f.All(model.Tested) {
		all := model.NotFounds(f, e.Args[0], e.Cond)
		for _, found := range all {
			// A helper that hides one NotFound and passes on another does so to tell them apart.
			if found.Flattened != nil && !slices.ContainsFunc(all, func(visible model.NotFound) bool {
				return visible.Flattened == nil && visible.Origin.Trail.Site == found.Origin.Trail.Site && visible.Origin.Trail.Innermost().Site != found.Origin.Trail.Innermost().Site
			}) {
				severity, outcome := rule.Warning, "so a missing object is never handled as such"
				if query.FailsEitherWay(f, e, found) {
					severity, outcome = rule.Note, "though both branches only fail"
				} else if !s.Recurs(f, found) {
					severity, outcome = rule.Note, "but that matters only if the object goes after it was read"
				}
				s.Add(finding.Finding{
					Pos: e.Stand, Category: flattened, Severity: severity,
					Message: fmt.Sprintf("%s can't recognise the NotFound of %s, which has lost its identity, %s; wrap it with %%w or give the wrapper an Unwrap method", s.CallName(e.Stand), found.Verb, outcome),
					Trace:   finding.From(found.Origin.Trail).From(found.Flattened.Trail).Into(e.Trail),
				})
			}
		}
	}
}
