// Package cachemutate reports writes to objects that an informer shares.
package cachemutate

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"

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

// Analyzer is the cachemutate analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "cachemutate",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for e := range f.All(flow.Write, flow.Overwritten, model.Requested) {
		target, under, trail := e.Args[0].Object(), e.Cond, e.Trail
		if e.Kind == model.Requested {
			target, under, trail = e.Args[0], model.RequestOf(f, e).Replaces, e.Steps()
		}
		for _, c := range f.Sources(target, under) {
			if c.Copy != nil || c.Echo != nil || f.Implies(c.Cond, f.Nil(c.Value)) {
				continue
			}
			origin := s.SharedOrigin(f, c.Value)
			if origin == nil || !query.Feasible(f, c.Cond) {
				continue
			}
			writer := "this write"
			if _, isCall := s.NodeAt(e.Entry).(*ast.CallExpr); isCall {
				writer = s.CallName(e.Entry)
			}
			severity, when := rule.Error, ""
			if e.Note == model.IfUnsorted {
				severity, when = rule.Note, ", if that is stored unsorted"
			}
			s.Add(finding.Finding{
				Pos: e.Entry, Severity: severity, Cause: c.Value.Root(), Trace: finding.From(origin).Into(trail),
				Message: fmt.Sprintf("%s changes %s that the informer's cache shares with all its readers%s; make a DeepCopy first", writer, part(e, c.Value), when),
			})
		}
	}
}

func part(e *flow.Event, shared *flow.Value) string {
	if path := e.Args[0].Path(); len(path) > 0 {
		return model.Spell(path) + " of an object"
	}
	if name := finding.Describe(shared, ""); name != "" {
		return name + " of an object"
	}
	return "an object"
}
