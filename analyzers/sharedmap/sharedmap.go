// Package sharedmap reports maps that are changed while two fields of API objects hold them.
package sharedmap

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
)

//go:embed doc.md
var doc string

// Analyzer is the sharedmap analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "sharedmap",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	var stores *stores
	for _, e := range f.Events {
		m := model.WrittenMap(e)
		if m == nil || e.Repeat || f.Implies(e.Cond, f.Nil(m)) {
			continue
		}
		if stores == nil {
			stores = storesOf(f)
		}
		w := write{f, e, m}
		if holders := w.sharers(stores.holders(m)); len(holders) > 1 && !areVersions(holders) && !w.judgedInCallee(holders) {
			report(s, w, holders)
		}
	}
}

func report(s *finding.Set, w write, holders []*holder) {
	var trace finding.Trace
	for _, h := range holders {
		if h.event != nil {
			trace = trace.At(flow.Pos(h.event.Instr), h.last().name()+" gets the map here")
		}
	}
	first, second := holders[0].last().name(), holders[1].last().name()
	if first == second {
		second = "another " + second
	}
	s.Add(finding.Finding{
		Pos: stand(s, w.Event), Cause: w.m, Trace: trace.Into(w.Trail),
		Message: fmt.Sprintf("%s and %s are one map, so this write changes both; give each its own copy", first, second),
	})
}

// stand returns the first call on the way to a write that passes a map, or else the write's own place.
func stand(s *finding.Set, e *flow.Event) token.Pos {
	for step := e.Trail; step != nil && step.Site.Remote == nil; step = step.Inner {
		call, ok := s.NodeAt(step.Site.Pos).(*ast.CallExpr)
		if ok && len(call.Args) > 0 && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isMap(s.TypesInfo.TypeOf(arg)) }) {
			return step.Site.Pos
		}
	}
	return e.Stand
}

func isMap(t types.Type) bool {
	_, ok := t.Underlying().(*types.Map)
	return ok
}
