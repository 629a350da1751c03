// Package hotloop reports reconciles that write again and again.
package hotloop

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/declpass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the hotloop analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "hotloop",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: fresh}, {Name: compare, Severity: rule.Warning}},
	Requires:   declpass.Requires,
	Run: func(pass *analysis.Pass) {
		checkTypes(pass)
		finding.Check(pass, checkTriggers, checkStringData)
	},
})

const (
	fresh   = "fresh"
	compare = "compare"
)

func checkTriggers(s *finding.Set, f *flow.Func) {
	for _, t := range s.Triggers(f, declpass.Of(s.Pass).Index) {
		severity, harm := rule.Error, "gets a new value in each reconcile, whose write starts the next one without end"
		if t.Grain == model.Seconds {
			severity, harm = rule.Note, "gets the present time, so a reconcile in a new second starts another, without end if each takes a second"
		}
		s.Add(finding.Finding{
			Pos: t.Pos, Category: fresh, Severity: severity,
			Message: fmt.Sprintf("%s %s; set it only when something has changed", model.Spell(t.Change.Path), harm),
			Trace: finding.From(t.Mark.Trail).At(t.Request.Stand, t.Request.Verb+" sends it here").
				At(t.Watch.Call.Lparen, "the controller watches the "+model.ShortName(t.Change.Object.Type)+" here"),
		})
	}
}

func checkTypes(pass *analysis.Pass) {
	typeOf := func(e ast.Expr) string {
		return types.TypeString(pass.TypesInfo.TypeOf(e), func(pkg *types.Package) string { return pkg.Name() })
	}
	for _, m := range declpass.Of(pass).Mismatches {
		severity := rule.Warning
		if m.AsksIfUnset() {
			severity = rule.Note // what follows usually copes with the empty value
		}
		finding.Report(pass, finding.Declared{
			Node: m.Call, Category: compare, Severity: severity,
			Message: fmt.Sprintf("the types %s and %s differ, so this comparison never finds them equal; compare values of one type", typeOf(m.A), typeOf(m.B)),
		})
	}
}

func checkStringData(s *finding.Set, f *flow.Func) {
	for e := range f.All(model.StringDataCompared) {
		if origin := query.FetchedOrigin(f, e.Args[0], e.Cond); origin != nil {
			s.Add(finding.Finding{
				Pos: e.Stand, Category: compare, Trace: finding.From(origin.Trail).Into(e.Trail),
				Message: "the StringData of a fetched Secret is always empty, so this comparison finds a difference each time; compare its Data",
			})
		}
	}
}
