package notfound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"math"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// An escape is a NotFound that a reconciler returns.
type escape struct {
	model.NotFound
	category string
}

func checkReturns(s *finding.Set, r *query.Reconciler) {
	var findings []finding.Finding
	var requests []request
	returns := map[request]int{}
	for e := range r.All(flow.Returned) {
		all := model.NotFounds(r.Func, e.Args[len(e.Args)-1], e.Cond)
		byPlace := escapesByPlace(s, r, e, all)
		for _, pos := range slices.Sorted(maps.Keys(byPlace)) {
			escapes := byPlace[pos]
			found := describe(s, pos, escapes)
			if pos == e.Stand {
				found.Fix = filter(s, r, e, escapes)
			}
			findings = append(findings, found)
			requests = append(requests, requestOf(r, escapes[0]))
			returns[requests[len(requests)-1]]++
		}
	}
	for i, found := range findings {
		if returns[requests[i]] >= manyReturns {
			found.Cause = requests[i]
		}
		s.Add(found)
	}
}

// manyReturns is the number of returns of one helper's request from which they are one finding.
// Each return needs its own repair, so two are still worth naming.
const manyReturns = 3

// A request is a call of the client in the source, as the cause of one reconciler's findings of one category.
type request struct {
	reconciler *flow.Func
	category   string
	pos        token.Pos
	remote     token.Position
}

func requestOf(r *query.Reconciler, e escape) request {
	site := e.Origin.Trail.Innermost().Site
	if site.Remote != nil {
		return request{reconciler: r.Func, category: e.category, remote: *site.Remote}
	}
	return request{reconciler: r.Func, category: e.category, pos: site.Pos}
}

// escapesByPlace sorts out what one return lets escape. The most telling escape of each place comes first.
func escapesByPlace(s *finding.Set, r *query.Reconciler, returned *flow.Event, all []model.NotFound) map[token.Pos][]escape {
	byPlace := map[token.Pos][]escape{}
	for _, found := range all {
		if found.Unexamined(r.Func) == bdd.False {
			continue
		}
		if category := categoryOf(r, found); category != "" && rule.Enabled(s.Pass, category) {
			pos := r.StandOf(found, returned)
			byPlace[pos] = append(byPlace[pos], escape{found, category})
		}
	}
	order := []string{get, write, deleted, other}
	for _, escapes := range byPlace {
		slices.SortStableFunc(escapes, func(a, b escape) int {
			return cmp.Or(a.remoteness()-b.remoteness(), slices.Index(order, a.category)-slices.Index(order, b.category))
		})
	}
	return byPlace
}

// remoteness ranks an escape by the calls on its way: a request deep in a helper is the likeliest not to run for this caller.
func (e escape) remoteness() int {
	if e.category == other {
		return math.MaxInt32
	}
	return e.Origin.Trail.Len()
}

// describe words the first of the escapes at one place.
func describe(s *finding.Set, pos token.Pos, escapes []escape) finding.Finding {
	first := escapes[0]
	found := finding.Finding{Pos: pos, Category: first.category, Cause: first.Origin}
	if statement := finding.Inside[ast.Stmt](s, pos); statement != nil {
		found.Node = statement
	}
	for _, e := range escapes {
		found.Trace = found.Trace.From(e.Origin.Trail)
	}
	remedy := "ignore NotFound in the returned error"
	if first.Flattened != nil && first.category != deleted {
		remedy = "ignore NotFound before the error loses its identity"
		found.Trace = found.Trace.From(first.Flattened.Trail)
	}
	switch first.category {
	case get:
		found.Message = "the NotFound of a Get of the reconciled object is returned, so a deleted object is retried with backoff; " + remedy
	case write:
		found.Message = fmt.Sprintf("the NotFound of %s on the reconciled object is returned, so its deletion counts as a failure; %s", first.Verb, remedy)
	case deleted:
		found.Message = "the NotFound of a Delete is returned, although gone is what was asked for; ignore NotFound at the Delete"
	case other:
		found.Message = "the NotFound of a Get of another object is returned, and is retried with backoff until that exists; handle it if it may be missing"
	}
	return found
}

// categoryOf returns that of a returned NotFound, or "" if it is no finding.
func categoryOf(r *query.Reconciler, found model.NotFound) string {
	switch reconciled := r.Concerns(found); {
	case found.Verb == model.Delete:
		return deleted
	case found.Verb == model.Get && reconciled:
		return get
	case found.Verb == model.Get:
		return other
	case reconciled:
		return write
	}
	return ""
}
