// Package nilfield reports optional pointers that are dereferenced unchecked.
package nilfield

import (
	"cmp"
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/types"
	"slices"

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

// Analyzer is the nilfield analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "nilfield",
	Doc:      doc,
	Severity: rule.Error,
	Categories: []rule.Category{
		{Name: contradiction},
		{Name: omitted, PartOf: optional, Claimed: true},
		{Name: late, PartOf: tested},
		{Name: tested, OptIn: true},
		{Name: absent, OptIn: true},
		{Name: optional, OptIn: true},
		{Name: unset, OptIn: true},
	},
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check, checkOmitted) },
})

const (
	contradiction = "contradiction"
	omitted       = "omitted"
	late          = "late"
	tested        = "tested"
	absent        = "absent"
	optional      = "optional"
	unset         = "unset"
)

func check(s *finding.Set, f *flow.Func) {
	origins := rule.Enabled(s.Pass, absent) || rule.Enabled(s.Pass, optional) || rule.Enabled(s.Pass, unset)
	for e := range f.All(flow.Deref) {
		if isOfPointer(e) && !checkTests(s, f, e) && origins {
			checkOrigins(s, f, e)
		}
	}
}

func isOfPointer(e *flow.Event) bool {
	return e.Args[0].Type == nil || e.Args[0].Type.Is(summary.Pointer)
}

func checkTests(s *finding.Set, f *flow.Func, e *flow.Event) bool {
	for _, c := range f.Cases(e.Args[0], e.Cond) {
		test, category := model.Contradiction(f, e, c.Value), tested
		if model.Proves(test, e, c.Value) {
			category = contradiction
		}
		// A test alone is often one too many. That a finder does return nil here is a second witness.
		part := ""
		if test != nil && test.Time > e.Time && c.Value.Tag == model.Absent && slices.ContainsFunc(query.Nils(f, e), func(w query.Witness) bool { return w.Value == c.Value }) {
			part = late
		}
		if test == nil || !rule.Enabled(s.Pass, cmp.Or(part, category)) && !rule.Enabled(s.Pass, category) || s.CallersRuleOutNil(f, c.Value) {
			continue
		}
		how, step := "the nil test before it does not rule that out", "it is tested for nil here, and the code goes on with nil"
		if test.Time > e.Time {
			how, step = "its nil test comes too late", "it is tested for nil only here"
		}
		var severity rule.Severity
		if category == contradiction && query.MayBeImplied(test, e) {
			severity, how = rule.Note, "only a test of a value that depends on it can rule that out"
		}
		s.Add(finding.Finding{
			Pos: e.Stand, Category: category, Part: part, Severity: severity, Cause: c.Value, Trace: finding.Trace(nil).At(test.Stand, step).Into(e.Trail),
			Message: fmt.Sprintf("%s may be nil, and %s; this dereference then panics", pointerName(s, e, c.Value), how),
		})
		return true
	}
	return false
}

func checkOrigins(s *finding.Set, f *flow.Func, e *flow.Event) {
	for _, w := range query.Nils(f, e) {
		var category, why string
		switch {
		case w.Value.Tag == model.Absent:
			category, why = absent, "is nil when there is none"
		case w.Literal() && w.Value.Tag == "" && w.Value.Text != "" && w.Value.Type.Is(summary.Pointer) && !inEmptyObject(f, w, e):
			category, why = unset, "has not been set"
		case isOptional(f, w) && rule.Enabled(s.Pass, optional):
			if addOptional(s, f, e, w); e.Note != model.Reported {
				return
			}
		}
		if category != "" && rule.Enabled(s.Pass, category) {
			s.Add(finding.Finding{
				Pos: e.Stand, Category: category, Cause: w.Value, Trace: s.NilTrace(w, e),
				Message: fmt.Sprintf("%s %s, and then this dereference panics; test it for nil first", pointerName(s, e, w.Value), why),
			})
			return
		}
	}
}

// inEmptyObject reports whether a field is unset because a request failed, which emptyobject reports.
func inEmptyObject(f *flow.Func, w query.Witness, e *flow.Event) bool {
	place := w.Value.Home
	return place != nil && model.OfAPI(place.Field()) && len(query.Failures(f, place.Object(), e.Time, w.Cond)) > 0
}

func pointerName(s *finding.Set, e *flow.Event, v *flow.Value) string {
	// An implicit dereference may have the position of another pointer in its expression.
	isPointer := func(x ast.Expr) bool {
		t, ok := s.TypesInfo.TypeOf(x).(*types.Pointer)
		return ok && (v.Field() == nil || s.Type(t).Name == v.Type.Name)
	}
	switch node := s.NodeAt(e.Stand).(type) {
	case *ast.StarExpr:
		return finding.Text(node.X)
	case *ast.SelectorExpr:
		if isPointer(node.X) {
			return finding.Text(node.X)
		}
	case *ast.Ident:
		if v.Field() == nil || isPointer(node) {
			return node.Name
		}
	}
	if v.Kind == summary.Input {
		return v.Text
	}
	return finding.Describe(v, "the *"+model.ShortName(v.Type))
}
