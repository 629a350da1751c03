package rule

import (
	"cmp"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
)

// IsWholeProgram reports whether the rule's findings come from the command's whole-program stage. Its analyzer does nothing.
func (r *Rule) IsWholeProgram() bool { return r.Run == nil }

// IgnoredBy reports whether a name in a directive covers the rule's findings in a category.
// One for a part covers the whole, so that a finding stays ignored in whichever of them it stands.
func (r *Rule) IgnoredBy(name, category string) bool {
	return r.answersTo(name, category) || slices.ContainsFunc(r.Categories, func(c Category) bool { return c.PartOf == category && category != "" && r.answersTo(name, c.Name) })
}

// NeedsStage reports whether the whole-program stage has a say in what the rule reports under s.
func (r *Rule) NeedsStage(s settings.Settings) bool {
	return r.IsWholeProgram() || slices.ContainsFunc(r.Categories, func(c Category) bool { return c.Claimed && r.Reports(s, c.Name) })
}

// whole returns the category that one is a part of, or else itself.
func (r *Rule) whole(category string) string { return cmp.Or(r.category(category).PartOf, category) }

// Whole returns the category in which an analyzer's finding stands if all are on.
func Whole(analyzer, category string) string {
	if r := rules[analyzer]; r != nil {
		return r.whole(category)
	}
	return category
}

// Unused returns the message for a name in a directive that covered nothing, or "" if the rule did not look for all that it names.
func (r *Rule) Unused(s settings.Settings, name, file string) string {
	if f := (filter{rule: r, settings: s}); s.ReportUnused && f.lookedFor(name, file) {
		return unusedMessage(name)
	}
	return ""
}
