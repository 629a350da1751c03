// Package tombstone reports delete handlers that panic on a missed delete.
package tombstone

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

//go:embed doc.md
var doc string

// Analyzer is the tombstone analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "tombstone",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	h := newHandlers()
	finding.Check(pass, h.index, h.find, func(s *finding.Set, f *flow.Func) {
		if h.getsTombstones(s, f.SSA) && len(f.SSA.Params) > 0 {
			check(s, f, objectOf(f))
		}
	})
}

func objectOf(handler *flow.Func) *flow.Value { return handler.Inputs[len(handler.SSA.Params)-1] }

func check(s *finding.Set, f *flow.Func, object *flow.Value) {
	missed := whenMissed(f, object)
	for _, e := range f.Events {
		if e.Kind != flow.Assert || e.Note == kube.Tombstone {
			continue
		}
		cases := f.Cases(e.Args[0], f.And(e.Cond, missed))
		i := slices.IndexFunc(cases, func(c flow.Case) bool { return c.Value == object })
		if i < 0 || hangsOnVerdict(f, object, cases[i].Cond) {
			continue
		}
		missed = f.And(missed, cases[i].Cond.Not()) // it has panicked
		s.Add(finding.Finding{
			Pos: e.Stand, Fix: unwrapFirst(s, f, e.Stand),
			Trace:   finding.Trace(nil).At(object.Source.Pos(), object.Text+" is a DeletedFinalStateUnknown if the informer missed the delete").Into(e.Trail),
			Message: fmt.Sprintf("the type assertion on %s panics when the informer has missed the delete; unwrap cache.DeletedFinalStateUnknown first", object.Text),
		})
	}
}
