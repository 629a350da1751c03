// Package notfound reports NotFound errors that escape a reconciler, or that can no longer be recognised.
package notfound

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"maps"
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

// Analyzer is the notfound analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "notfound",
	Doc:        doc,
	Severity:   rule.Warning,
	Categories: []rule.Category{{Name: get}, {Name: write}, {Name: deleted}, {Name: flattened}, {Name: other, OptIn: true}},
	Requires:   engine.Requires,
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
	entries := newEntries()
	finding.Check(pass, entries.scan, func(s *finding.Set, f *flow.Func) {
		checkTests(s, f)
		if r := entries.reconciler(f); r != nil {
			checkReturns(s, r)
		}
	})
}

func checkTests(s *finding.Set, f *flow.Func) {
	for _, e := range f.Events {
		if e.Kind != model.Tested {
			continue
		}
		all := model.NotFounds(f, e.Args[0], e.Cond)
		for _, found := range all {
			// A helper that hides one NotFound and passes on another does so to tell them apart.
			if found.Flattened != nil && !slices.ContainsFunc(all, func(visible model.NotFound) bool {
				return visible.Flattened == nil && visible.Origin.Trail.Site == found.Origin.Trail.Site && visible.Origin.Trail.Innermost().Site != found.Origin.Trail.Innermost().Site
			}) {
				s.Add(finding.Finding{
					Pos: e.Stand, Category: flattened,
					Message: fmt.Sprintf("%s can't recognise the NotFound of %s, which has lost its identity; wrap it with %%w or give the wrapper an Unwrap method", s.CallName(e.Stand), found.Verb),
					Trace:   finding.From(found.Origin.Trail).From(found.Flattened.Trail).Into(e.Trail),
				})
			}
		}
	}
}

// An escape is a NotFound that a reconciler returns.
type escape struct {
	model.NotFound
	category string
}

func checkReturns(s *finding.Set, r *reconciler) {
	for _, e := range r.Events {
		if e.Kind != flow.Returned {
			continue
		}
		all := model.NotFounds(r.Func, e.Args[len(e.Args)-1], e.Cond)
		byPlace := map[token.Pos][]escape{}
		for _, found := range all {
			if found.Origin.Settled || found.Flattened != nil && found.Flattened.Settled {
				continue
			}
			if category := r.category(found); category != "" && rule.Enabled(s.Pass, category) {
				pos := r.standOf(found, e)
				byPlace[pos] = append(byPlace[pos], escape{found, category})
			}
		}
		for _, pos := range slices.Sorted(maps.Keys(byPlace)) {
			report(s, r, pos, byPlace[pos], pos == e.Stand && len(byPlace[pos]) == len(all))
		}
	}
}

// report words the most telling of the escapes at one place. They are complete if no other NotFound comes there.
func report(s *finding.Set, r *reconciler, pos token.Pos, escapes []escape, complete bool) {
	order := []string{get, write, deleted, other}
	slices.SortStableFunc(escapes, func(a, b escape) int { return slices.Index(order, a.category) - slices.Index(order, b.category) })
	first := escapes[0]
	found := finding.Finding{Pos: pos, Category: first.category, Cause: first.Origin}
	if statement := finding.Inside[ast.Stmt](s, pos); statement != nil {
		found.Node = statement
	}
	for _, e := range escapes {
		found.Trace = found.Trace.From(e.Origin.Trail)
	}
	switch first.category {
	case get:
		found.Message = "the NotFound of a Get of the reconciled object is returned, so a deleted object is retried with backoff; ignore NotFound in the returned error"
	case write:
		found.Message = fmt.Sprintf("the NotFound of %s on the reconciled object is returned, so its deletion counts as a failure; ignore NotFound in the returned error", first.Verb)
	case deleted:
		found.Message = "the NotFound of a Delete is returned, although gone is what was asked for; ignore NotFound at the Delete"
	case other:
		found.Message = "the NotFound of a Get of another object is returned, and is retried with backoff until that exists; handle it if it may be missing"
	}
	found.Fix = filter(s, r, pos, escapes, complete)
	s.Add(found)
}
