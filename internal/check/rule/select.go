package rule

import (
	"cmp"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
)

// all enables every opt-in category.
const all = "all"

// Enabled reports whether the user wants the findings of the pass's analyzer in a category.
func Enabled(pass *analysis.Pass, category string) bool {
	r := Of(pass.Analyzer)
	s := settings.Current()
	if r == nil || len(s.Overrides) == 0 {
		return r == nil || r.Reports(s, category)
	}
	return slices.ContainsFunc(pass.Files, func(file *ast.File) bool { return r.ReportsIn(s, category, suppress.Name(pass.Fset, file)) })
}

// On reports whether s leaves any of the rule's findings switched on.
func (r *Rule) On(s settings.Settings) bool {
	return slices.ContainsFunc(r.defaults(), func(category string) bool { return r.Reports(s, category) }) ||
		slices.ContainsFunc(r.Categories, func(c Category) bool { return r.Reports(s, c.Name) })
}

// defaults returns the categories that are not opt-in. A rule with none makes its default findings without one.
func (r *Rule) defaults() []string {
	var names []string
	for _, c := range r.Categories {
		if !c.OptIn {
			names = append(names, c.Name)
		}
	}
	if names == nil {
		return []string{""}
	}
	return names
}

// Reports reports whether s leaves the rule's findings in a category switched on in any path.
func (r *Rule) Reports(s settings.Settings, category string) bool {
	return r.reports(s, category, nil) || slices.ContainsFunc(s.Overrides, func(o settings.Override) bool {
		return r.reports(s, category, []settings.Override{o})
	})
}

// ReportsIn is Reports for one file.
func (r *Rule) ReportsIn(s settings.Settings, category, file string) bool {
	return r.reports(s, category, s.OverridesFor(file))
}

func (r *Rule) reports(s settings.Settings, category string, overrides []settings.Override) bool {
	among := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return r.answersTo(name, category) })
	}
	if len(s.Only) > 0 && !among(s.Only) && r.Name != Skipped {
		return false
	}
	on := !r.category(category).OptIn || slices.Contains(s.Only, r.Name+"/"+category)
	if isStaticcheck(r.Name) {
		on = len(s.Only) > 0
	}
	disabled := false
	for _, level := range append([]settings.Override{{Enable: s.Enable, Disable: s.Disable}}, overrides...) {
		switch {
		case among(level.Disable):
			disabled = true
		case among(level.Enable):
			on, disabled = true, false
		case slices.Contains(level.Enable, all) && !isStaticcheck(r.Name):
			on = true
		}
	}
	return on && !disabled
}

// Graded returns the severity that s gives to the rule's findings in a category, or else their own.
func (r *Rule) Graded(s settings.Settings, category string, own Severity) Severity {
	var ofSet Severity
	if isStaticcheck(r.Name) {
		ofSet = s.Severities[staticcheck]
	}
	return cmp.Or(s.Severities[r.Name+"/"+category], s.Severities[r.Name+"/"+r.whole(category)], s.Severities[r.Name], ofSet, own, r.SeverityOf(category))
}

// answersTo reports whether a name that the user wrote covers the rule's findings in a category.
func (r *Rule) answersTo(name, category string) bool {
	return name == r.Name ||
		category != "" && (name == r.Name+"/"+category || name == r.Name+"/"+r.whole(category)) ||
		name == staticcheck && isStaticcheck(r.Name)
}

// names returns all that a user can call the rule or a part of it.
func (r *Rule) names() []string {
	names := []string{r.Name}
	for _, category := range r.Categories {
		names = append(names, r.Name+"/"+category.Name)
	}
	return names
}
