package rule

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
)

// all enables every opt-in category.
const all = "all"

// Enabled reports whether the user wants the findings of the pass's analyzer in a category.
func Enabled(pass *analysis.Pass, category string) bool {
	r := Of(pass.Analyzer)
	return r == nil || r.Reports(settings.Current(), category)
}

// On reports whether s leaves any of the rule's findings switched on.
func (r *Rule) On(s settings.Settings) bool {
	// A rule with no default category makes its default findings without one.
	if !slices.ContainsFunc(r.Categories, func(c Category) bool { return !c.OptIn }) && r.Reports(s, "") {
		return true
	}
	return slices.ContainsFunc(r.Categories, func(c Category) bool { return r.Reports(s, c.Name) })
}

// Reports reports whether s leaves the rule's findings in a category switched on.
func (r *Rule) Reports(s settings.Settings, category string) bool {
	named := func(name string) bool { return r.answersTo(name, category) }
	switch {
	case slices.ContainsFunc(s.Disable, named):
		return false
	case slices.ContainsFunc(s.Enable, named):
		return true
	case isStaticcheck(r.Name):
		return false
	}
	return !r.category(category).OptIn || slices.Contains(s.Enable, all)
}

// answersTo reports whether a name that the user wrote covers the rule's findings in a category.
func (r *Rule) answersTo(name, category string) bool {
	return name == r.Name ||
		category != "" && name == r.Name+"/"+category ||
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
