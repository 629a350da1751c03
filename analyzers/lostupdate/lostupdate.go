// Package lostupdate reports changes to objects that never reach the server.
package lostupdate

import (
	"cmp"
	_ "embed" // for the doc

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the lostupdate analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "lostupdate",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: status}, {Name: spec}, {Name: overwritten}, {Name: mutate}, {Name: copied}},
	Requires:   enginepass.Requires,
	Run:        run,
})

const (
	status      = "status"
	spec        = "spec"
	overwritten = "overwritten"
	mutate      = "mutate"
	copied      = "copy"
)

func run(pass *analysis.Pass) {
	called, code := map[*ssa.Function]bool{}, sites{}
	noteCalls := func(_ *finding.Set, f *flow.Func) {
		for _, e := range f.Events {
			code.note(e)
			if e.Kind == flow.Called && e.Call.Code != nil && !enginepass.InTestFile(pass.Fset, f.SSA.Pos()) {
				called[cmp.Or(e.Call.Code.Origin(), e.Call.Code)] = true
			}
		}
	}
	checkRequests := func(s *finding.Set, f *flow.Func) {
		h := model.HistoryOf(f)
		if h == nil {
			return
		}
		c := checker{s, h, code, map[string][]model.Request{}}
		// The history of an object that is passed in goes on in the callers, who are checked in turn.
		leftToCallers := !f.Open() && (called[f.SSA] || f.SSA.Parent() != nil)
		for _, r := range h.Requests {
			switch {
			case r.Repeat:
			case r.Verb == model.CreateOrUpdate:
				c.checkMutate(r)
				c.checkMutatedStatus(r)
			case r.Object.Type.Has(model.StatusSubresource) && (!leftToCallers || !isPassedIn(r.Object)):
				c.checkWrite(r)
			}
		}
	}
	finding.Check(pass, noteCalls, checkRequests, checkCopies)
}

// A checker checks the requests of one function.
type checker struct {
	findings *finding.Set
	*model.History
	sites    sites
	bypasses map[string][]model.Request // by the category of the endpoint
}

func isPassedIn(object *flow.Value) bool { return object.Root().Kind == summary.Input }
