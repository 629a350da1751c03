// Package lostupdate reports changes to objects that never reach the server.
package lostupdate

import (
	_ "embed" // for the doc
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the lostupdate analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "lostupdate",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: status}, {Name: spec}, {Name: overwritten}, {Name: mutate}, {Name: copied}, {Name: unsent}},
	Requires:   enginepass.Requires,
	Run:        run,
})

func run(pass *analysis.Pass) {
	// blamed has the requests that a finding has to do with already, by their place in the source.
	blamed := map[summary.Site]bool{}
	with := func(check func(checker)) func(*finding.Set, *flow.Func) {
		return func(s *finding.Set, f *flow.Func) {
			if h := query.HistoryOf(f); h != nil {
				check(checker{s, h, map[string][]model.Request{}, blamed})
			}
		}
	}
	finding.Check(pass, with(checker.checkRequests), with(checker.checkPurposes), checkCopies, checkUnsent)
}

const (
	status      = "status"
	spec        = "spec"
	overwritten = "overwritten"
	mutate      = "mutate"
	copied      = "copy"
)

func (c checker) checkRequests() {
	// The history of an object that is passed in goes on in the callers, who are checked in turn.
	leftToCallers := !c.Open() && (len(c.findings.CallsOf(c.SSA)) > 0 || c.SSA.Parent() != nil)
	for _, r := range c.Requests {
		switch {
		case r.Repeat:
		case r.Verb == model.Apply || r.Verb == model.ApplyStatus:
			c.checkApply(r)
		case r.Verb == model.CreateOrUpdate:
			c.checkMutate(r)
			c.checkMutatedStatus(r)
		case r.Object.Type.Has(model.StatusSubresource) && (!leftToCallers || !isPassedIn(r.Object)):
			c.checkWrite(r)
		}
	}
}

// A checker checks the requests of one function.
type checker struct {
	findings *finding.Set
	*query.History
	bypasses map[string][]model.Request // by the category of the endpoint
	blamed   map[summary.Site]bool
}

func isPassedIn(object *flow.Value) bool { return object.Root().Kind == summary.Input }

func checkCopies(s *finding.Set, f *flow.Func) {
	for _, write := range query.DetachedWrites(f) {
		s.Add(finding.Finding{
			Pos: write.Pos, Category: copied, Cause: write.Map, Trace: finding.From(write.Origin),
			Message: mapName(s.NodeAt(write.Pos)) + " may not be the object's own map and is never set back, so this write is lost; pass it to the setter",
		})
	}
}

func mapName(write ast.Node) string {
	switch write := write.(type) {
	case *ast.IndexExpr:
		return finding.Text(write.X)
	case *ast.CallExpr:
		if len(write.Args) > 0 {
			return finding.Text(write.Args[0])
		}
	}
	return "this"
}
