// Package maporder reports the order of a map leaking into API objects and hashes.
package maporder

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the maporder analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "maporder",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: enginepass.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	c := &checker{repaired: map[*flow.Trail]bool{}}
	// A list is named by the first field that it reaches, not by those that callers put that field in.
	finding.Check(pass, c.noteRepairs, c.leaks(isLocal), c.leaks(func(*flow.Trail) bool { return true }))
}

type checker struct {
	// repaired holds the origins of lists that are put in order after they have reached an object.
	repaired map[*flow.Trail]bool
}

// noteRepairs finds the sorts of what a callee has stored, and the fields that get a list made from their own.
func (c *checker) noteRepairs(_ *finding.Set, f *flow.Func) {
	if !f.HasUnordered() {
		return
	}
	for _, e := range f.Events {
		var marks []*flow.Value
		switch {
		case e.Kind == model.Sorted:
			marks = f.Sortable(e.Args[0], e.Time)
		case e.Kind == flow.Write && model.OfAPI(e.Args[0].Field()) && e.Args[1].Type.Is(summary.Slice) && e.Args[1].Kind != summary.Zero:
			kept := f.Disorder(e.Args[1], e.Time)
			if !slices.ContainsFunc(kept, func(mark *flow.Value) bool { return !mark.Settled }) {
				marks = f.OwnDisorder(f.Load(e.Args[0], e.Time), e.Time)
			}
		}
		for _, mark := range marks {
			for origin := mark.Trail; origin != nil; origin = origin.Inner {
				c.repaired[origin] = true
			}
		}
	}
}

func (c *checker) leaks(wanted func(origin *flow.Trail) bool) func(*finding.Set, *flow.Func) {
	return func(s *finding.Set, f *flow.Func) {
		if !f.HasUnordered() {
			return
		}
		setFields := model.SetFields(f)
		for _, e := range f.Events {
			if e.Kind != model.Exposed || slices.Contains(setFields, e.Note) {
				continue
			}
			time := e.Time
			if e.Args[0].Type.Is(summary.Map) {
				time = f.Now() // the object also gets the entries that are added later
			}
			marks := f.DisorderWhere(e.Args[0], time, e.Cond)
			// Of those with one cause, the first in the source stands for all.
			slices.SortStableFunc(marks, func(a, b *flow.Value) int { return int(lastLocal(a.Trail).Site.Pos - lastLocal(b.Trail).Site.Pos) })
			for _, mark := range marks {
				if !mark.Settled && !c.repaired[mark.Trail] && wanted(mark.Trail) && !model.ExposedElsewhere(f, mark) {
					report(s, mark.Trail, e)
				}
			}
		}
	}
}

// isLocal reports whether an origin has no further step in this package.
func isLocal(origin *flow.Trail) bool { return origin.Inner == nil || origin.Inner.Site.Remote != nil }

// lastLocal returns the last step of an origin in this package.
func lastLocal(origin *flow.Trail) *flow.Trail {
	for !isLocal(origin) {
		origin = origin.Inner
	}
	return origin
}

// A fieldCause is a field that one function fills from several maps. It is stable only once all are sorted.
type fieldCause struct {
	builder *ast.FuncDecl
	storer  *flow.Func
	field   string
}

// A remoteCause is a range in another package, where one sort serves all the calls of a function.
type remoteCause struct {
	caller *flow.Func
	place  token.Position
}

func report(s *finding.Set, origin *flow.Trail, e *flow.Event) {
	stand := lastLocal(origin)
	found := finding.Finding{Pos: stand.Site.Pos, Trace: finding.From(origin).Into(e.Steps())}
	found.Cause = fieldCause{finding.Inside[*ast.FuncDecl](s, found.Pos), s.Func, e.Note}
	var subject string
	if _, isCall := s.NodeAt(found.Pos).(*ast.CallExpr); isCall {
		subject = s.CallName(found.Pos) + "'s result"
		if inner := stand.Innermost().Site.Remote; inner != nil {
			found.Cause = remoteCause{s.Func, *inner}
		}
	} else if loop := finding.Inside[*ast.RangeStmt](s, found.Pos); loop != nil {
		subject, found.Node, found.Fix = "this range over "+finding.Text(loop.X), loop, sortKeys(s, loop)
	} else {
		return
	}
	found.Message = fmt.Sprintf("the order of %s is random and shows in %s, which then differs on each reconcile; sort it", subject, e.Note)
	s.Add(found)
}
