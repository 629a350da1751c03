// Package finding turns what analyzers find into diagnostics: one for each place and for each
// cause, with the path from origin to misuse as related information.
package finding

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Finding is one misuse.
type Finding struct {
	Pos token.Pos
	// Node is what to underline. It defaults to the innermost one at Pos.
	Node              ast.Node
	Category, Message string
	// Cause, if set, is equal for findings that one repair removes. The first stands for all.
	Cause any
	Trace Trace
	// Also, if set, is said at the end of the trace if the place has a finding with another cause.
	Also string
	Fix  *analysis.SuggestedFix
}

// A Set collects the findings of one pass.
type Set struct {
	*analysis.Pass
	// Scope has the function that is being checked.
	query.Scope

	found   []*analysis.Diagnostic
	byPlace map[place]*analysis.Diagnostic
	byCause map[any]*analysis.Diagnostic
	remote  map[token.Position]token.Pos
}

type place struct{ pos, end token.Pos }

// Check calls each check for all functions, one check after the other, and reports what they add.
func Check(pass *analysis.Pass, checks ...func(*Set, *flow.Func)) {
	s := &Set{
		Pass: pass, Scope: query.Scope{Package: enginepass.Of(pass).Package},
		byPlace: map[place]*analysis.Diagnostic{}, byCause: map[any]*analysis.Diagnostic{}, remote: map[token.Position]token.Pos{},
	}
	for _, check := range checks {
		enginepass.Of(pass).Each(func(f *flow.Func) {
			s.Func = f
			check(s, f)
		})
	}
	slices.SortStableFunc(s.found, func(a, b *analysis.Diagnostic) int { return int(a.Pos - b.Pos) })
	for _, d := range s.found {
		pass.Report(*d)
	}
}

// Add records a finding, unless its place already has one.
func (s *Set) Add(f Finding) {
	if f.Node == nil {
		f.Node = s.NodeAt(f.Pos)
	}
	// What a test does to other code is no finding in that code.
	if f.Node == nil || s.InTest(s.Func.SSA.Pos()) && !s.InTest(f.Node.Pos()) {
		return
	}
	at := s.span(f)
	if first := s.byPlace[at]; first != nil {
		s.mention(first, f)
		return
	}
	if first := s.byCause[f.Cause]; first != nil {
		s.byPlace[at] = first
		first.Related = append(first.Related, analysis.RelatedInformation{Pos: at.pos, End: at.end, Message: "the same happens here"})
		extendFix(first, f.Fix)
		return
	}
	d := &analysis.Diagnostic{Pos: at.pos, End: at.end, Category: f.Category, Message: f.Message, Related: s.related(f.Trace, at)}
	if f.Fix != nil {
		d.SuggestedFixes = []analysis.SuggestedFix{*f.Fix}
	}
	s.byPlace[at] = d
	if s.found = append(s.found, d); f.Cause != nil {
		s.byCause[f.Cause] = d
	}
}

// mention keeps a second bug behind one call from showing only once the first is fixed.
func (s *Set) mention(first *analysis.Diagnostic, f Finding) {
	if f.Also == "" || s.byCause[f.Cause] == first {
		return
	}
	for _, end := range s.related(Trace{{f.Trace[len(f.Trace)-1].site, f.Also}}, place{}) {
		if end.Pos != first.Pos && !slices.ContainsFunc(first.Related, func(r analysis.RelatedInformation) bool { return r.Pos == end.Pos }) {
			first.Related = append(first.Related, end)
		}
	}
}

// span keeps a finding on the line of its misuse, since directives and baselines go by lines.
func (s *Set) span(f Finding) place {
	at := place{f.Node.Pos(), f.Node.End()}
	file := s.Fset.File(at.pos)
	if f.Pos.IsValid() && file.Line(f.Pos) != file.Line(at.pos) {
		at.pos = f.Pos
	}
	if line := file.Line(at.pos); file.Line(at.end) != line {
		at.end = file.LineStart(line+1) - 1
	}
	return at
}

// extendFix has the fix of a finding also repair another place with the same cause.
func extendFix(d *analysis.Diagnostic, more *analysis.SuggestedFix) {
	if more == nil || len(d.SuggestedFixes) == 0 {
		return
	}
	fix := &d.SuggestedFixes[0]
	for _, edit := range more.TextEdits {
		if !slices.ContainsFunc(fix.TextEdits, func(other analysis.TextEdit) bool { return other.Pos == edit.Pos }) {
			fix.TextEdits = append(fix.TextEdits, edit)
		}
	}
}
