// Package finding turns what analyzers find into diagnostics: one for each place and for each
// cause, with the path from origin to misuse as related information.
package finding

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Finding is one misuse.
type Finding struct {
	Pos token.Pos
	// Node is what to underline. It defaults to the innermost one at Pos.
	Node              ast.Node
	Category, Message string
	// Severity is that of the category, if empty. Of findings with one place or cause, the most
	// severe gives the message.
	Severity rule.Severity
	// Misuse is where the harm is done, if the finding stands on a call. A directive there covers
	// the finding. It defaults to the end of a Trace that ends with Into a callee; Pos means none.
	Misuse summary.Site
	// Cause, if set, is equal for findings that one repair removes. The first stands for all.
	Cause any
	// OnlyJoins drops the finding unless an earlier one has its cause.
	OnlyJoins bool
	Trace     Trace
	// Also, if set, is said at the end of the trace if the place has a finding with another cause.
	Also string
	Fix  *analysis.SuggestedFix
	// Part, if set, is the category that it has where its own is off, provided that any Claim holds.
	Part  string
	Claim *claim.Claim
}

// A Set collects the findings of one pass.
type Set struct {
	*analysis.Pass
	// Scope has the function that is being checked.
	query.Scope

	found   []*merged
	byPlace map[place]*merged
	byCause map[any]*merged
	remote  map[token.Position]token.Pos
}

type place struct{ pos, end token.Pos }

// Check calls each check for all functions, one check after the other, and reports what they add.
func Check(pass *analysis.Pass, checks ...func(*Set, *flow.Func)) {
	s := &Set{
		Pass: pass, Scope: query.Scope{Package: enginepass.Of(pass).Package},
		byPlace: map[place]*merged{}, byCause: map[any]*merged{}, remote: map[token.Position]token.Pos{},
	}
	for _, check := range checks {
		enginepass.Of(pass).Each(func(f *flow.Func) {
			s.Func = f
			check(s, f)
		})
	}
	slices.SortStableFunc(s.found, func(a, b *merged) int { return int(a.Pos - b.Pos) })
	for _, m := range s.found {
		m.report(pass)
	}
	rule.Share(pass, enginepass.Of(pass).Covered)
}

// Add records a finding, or merges it with an earlier one that has its place or cause.
func (s *Set) Add(f Finding) {
	if f.OnlyJoins && s.byCause[f.Cause] == nil {
		return
	}
	if f.Node == nil {
		f.Node = s.NodeAt(f.Pos)
	}
	// What a test does to other code is no finding in that code.
	if f.Node == nil || s.InTest(s.Func.SSA.Pos()) && !s.InTest(f.Node.Pos()) {
		return
	}
	at := s.span(f)
	misuse := s.misuse(f, at)
	d := rule.Diagnostic{
		Diagnostic: analysis.Diagnostic{Pos: at.pos, End: at.end, Category: f.Category, Message: f.Message, Related: s.related(f.Trace, at)},
		Severity:   cmp.Or(f.Severity, rule.Of(s.Analyzer).SeverityOf(f.Category)),
		Misuse:     s.pos(misuse),
	}
	if f.Fix != nil {
		d.SuggestedFixes = []analysis.SuggestedFix{*f.Fix}
	}
	var parts []rule.Diagnostic
	judged := d
	if f.Part != "" {
		part := d
		if part.Category, part.Claim = f.Part, f.Claim; f.Claim.IsSupport() {
			part.Related = s.related(f.Trace, place{})
			rule.Report(s.Pass, part)
			return
		}
		if parts = append(parts, part); !rule.Enabled(s.Pass, f.Category) {
			judged = part
		}
	}
	if !f.OnlyJoins && s.excused(judged, misuse) {
		return
	}
	if first := s.byPlace[at]; first != nil {
		if first.addParts(d, parts); !s.raise(first, d) {
			s.mention(first, f)
		}
		return
	}
	// A dereference that a branch seems to guard does not stand for a later one that nothing guards.
	if first := s.byCause[f.Cause]; first != nil && (parts == nil || first.parts != nil || first.Category != f.Category) {
		s.byPlace[at] = first
		s.raise(first, d)
		first.others = append(first.others, analysis.RelatedInformation{Pos: at.pos, End: at.end, Message: "the same happens here"})
		first.extendFix(f.Fix)
		return
	}
	m := &merged{Diagnostic: d, parts: parts}
	s.byPlace[at] = m
	if s.found = append(s.found, m); f.Cause != nil {
		s.byCause[f.Cause] = m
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
