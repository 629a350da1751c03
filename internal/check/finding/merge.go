package finding

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// A merged diagnostic stands for all findings with one place or cause. It keeps the place and
// the category of the first, since baselines and directives go by those.
type merged struct {
	rule.Diagnostic
	// others follow the trace, and tell of the other findings.
	others []analysis.RelatedInformation
	// parts are what it is in a narrower category, once for each claim. The first that holds is shown.
	parts []rule.Diagnostic
}

func (m *merged) report(pass *analysis.Pass) {
	if m.parts == nil || rule.Enabled(pass, m.Category) {
		rule.Report(pass, m.diagnostic())
	}
	for _, d := range m.parts {
		d.Related = slices.Concat(d.Related, m.others)
		rule.Report(pass, d)
	}
}

// addParts takes those of a finding with m's place and category.
func (m *merged) addParts(d rule.Diagnostic, parts []rule.Diagnostic) {
	for _, next := range parts {
		isKnown := slices.ContainsFunc(m.parts, func(known rule.Diagnostic) bool { return reflect.DeepEqual(known.Claim, next.Claim) })
		if d.Category == m.Category && d.Pos == m.Pos && !isKnown {
			m.parts = append(m.parts, next)
		}
	}
}

func (m *merged) diagnostic() rule.Diagnostic {
	d := m.Diagnostic
	d.Related = slices.Concat(d.Related, m.others)
	return d
}

// raise lets a more severe finding speak for m, and reports whether it did so at m's own place.
func (s *Set) raise(m *merged, d rule.Diagnostic) bool {
	if !m.Severity.Below(d.Severity) || !rule.Enabled(s.Pass, d.Category) {
		return false
	}
	m.Severity, m.Message = d.Severity, d.Message
	if d.Pos != m.Pos || d.End != m.End {
		return false
	}
	m.Related, m.Misuse, m.SuggestedFixes = d.Related, d.Misuse, d.SuggestedFixes
	return true
}

// mention keeps a second bug behind one call from showing only once the first is fixed.
func (s *Set) mention(m *merged, f Finding) {
	if f.Also == "" || s.byCause[f.Cause] == m {
		return
	}
	for _, end := range s.related(Trace{{site: f.Trace[len(f.Trace)-1].site, text: f.Also}}, place{}) {
		if end.Pos != m.Pos && !slices.ContainsFunc(m.diagnostic().Related, func(r analysis.RelatedInformation) bool { return r.Pos == end.Pos }) {
			m.others = append(m.others, end)
		}
	}
}

// extendFix has the fix also repair another place with the same cause.
func (m *merged) extendFix(more *analysis.SuggestedFix) {
	if more == nil || len(m.SuggestedFixes) == 0 {
		return
	}
	fix := &m.SuggestedFixes[0]
	for _, edit := range more.TextEdits {
		if !slices.ContainsFunc(fix.TextEdits, func(other analysis.TextEdit) bool { return other.Pos == edit.Pos }) {
			fix.TextEdits = append(fix.TextEdits, edit)
		}
	}
}
