package notfound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"math"
	"slices"

	"golang.org/x/tools/go/analysis"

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
	// harm says what lasts, and is empty if the next pass heals it.
	harm string
}

func checkReturns(s *finding.Set, r *query.Reconciler) {
	var findings []finding.Finding
	var requests []request
	var escaped [][]escape
	returns := map[request]int{}
	for e := range r.All(flow.Returned) {
		all := model.NotFounds(r.Func, e.Args[len(e.Args)-1], e.Cond)
		byPlace := escapesByPlace(s, r, e, all)
		for _, pos := range slices.Sorted(maps.Keys(byPlace)) {
			escapes := byPlace[pos]
			if isExcused(s, pos, escapes) {
				continue
			}
			found := describe(s, pos, escapes)
			if pos == e.Stand {
				found.Fix = filter(s, r, e, escapes)
			}
			findings, escaped = append(findings, found), append(escaped, escapes)
			requests = append(requests, requestOf(r, escapes[0]))
			returns[requests[len(requests)-1]]++
		}
	}
	for i, found := range findings {
		first := escaped[slices.Index(requests, requests[i])]
		if returns[requests[i]] >= manyReturns && (found.Severity != rule.Note || covers(r, first, escaped[i])) {
			found.Cause = requests[i]
		}
		s.Add(found)
	}
}

// covers reports whether the escapes at one place name all the requests of those at another.
func covers(r *query.Reconciler, escapes, others []escape) bool {
	return !slices.ContainsFunc(others, func(theirs escape) bool {
		return theirs.category != other && !slices.ContainsFunc(escapes, func(ours escape) bool { return requestOf(r, ours) == requestOf(r, theirs) })
	})
}

// isExcused reports whether a directive at a return names the category of an escape other than the first, which the finding has.
func isExcused(s *finding.Set, pos token.Pos, escapes []escape) (excused bool) {
	for _, e := range escapes {
		if e.category != escapes[0].category && e.category != other {
			d := rule.Diagnostic{Diagnostic: analysis.Diagnostic{Pos: pos, Category: e.category}, Misuse: pos}
			excused = rule.Excused(s.Pass, d, "", nil) || excused
		}
	}
	return excused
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
		if found.Unexamined(r.Func) == bdd.False || r.IsFiltered(found) {
			continue
		}
		if category := categoryOf(r, found); category != "" && rule.Enabled(s.Pass, category) {
			pos := r.StandOf(found, returned)
			byPlace[pos] = append(byPlace[pos], escape{found, category, harmOf(s, r, found, category)})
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

// harmOf says what lasts of a returned NotFound, or returns "" if it heals.
func harmOf(s *finding.Set, r *query.Reconciler, found model.NotFound, category string) string {
	switch {
	case category == other:
		return ""
	case r.Recurs(found):
		if category != deleted {
			return "so a deleted object is retried for ever"
		}
		if r.KeepsFinalizer(found) {
			return "so it is retried for ever and the finalizer stays"
		}
		return "so each retry fails at the same Delete while the object is gone"
	case s.IsInverted(found):
		return "while an inverted test drops the request's other errors"
	case category == deleted && !r.Concerns(found):
		if phase, ok := r.FinalPhase(found); ok {
			return fmt.Sprintf("so the status says %q, which no retry changes", phase)
		}
	}
	return ""
}

// describe words the first of the escapes at one place that does lasting harm, or else the first. That one gives the category in any case.
func describe(s *finding.Set, pos token.Pos, escapes []escape) finding.Finding {
	found := finding.Finding{Pos: pos, Category: escapes[0].category, Cause: escapes[0].Origin}
	if statement := finding.Inside[ast.Stmt](s, pos); statement != nil {
		found.Node = statement
	}
	for _, e := range escapes {
		found.Trace = found.Trace.From(e.Origin.Trail)
	}
	worst := escapes[max(0, slices.IndexFunc(escapes, func(e escape) bool { return e.harm != "" }))]
	// A directive at a helper's request must not hide what other requests let escape here.
	if request := worst.Origin.Trail.Innermost(); request != worst.Origin.Trail && !slices.ContainsFunc(escapes, func(e escape) bool {
		return e.category != other && e.Origin.Trail.Innermost().Site != request.Site
	}) {
		found.Misuse = request.Site
	}
	remedy := "ignore NotFound in the returned error"
	if worst.Flattened != nil && worst.category != deleted {
		remedy = "ignore NotFound before the error loses its identity"
		found.Trace = found.Trace.From(worst.Flattened.Trail)
	}
	outcome := worst.harm
	if worst.harm == "" {
		found.Severity, outcome = rule.Note, "which costs a logged error and a retry"
	}
	switch worst.category {
	case get:
		found.Message = fmt.Sprintf("the NotFound of a Get of the reconciled object is returned, %s; %s", outcome, remedy)
	case write:
		found.Message = fmt.Sprintf("the NotFound of %s on the reconciled object is returned, %s; %s", worst.Verb, outcome, remedy)
	case deleted:
		found.Message = fmt.Sprintf("the NotFound of a Delete is returned, %s; ignore NotFound at the Delete", outcome)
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
