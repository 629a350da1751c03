package rule

import "github.com/ctrlvet/ctrlvet/internal/base/settings"

// IsWholeProgram reports whether the rule's findings come from the command's whole-program stage. Its analyzer does nothing.
func (r *Rule) IsWholeProgram() bool { return r.Run == nil }

// IgnoredBy reports whether a name in a directive covers the rule's findings in a category.
func (r *Rule) IgnoredBy(name, category string) bool { return r.answersTo(name, category) }

// Unused returns the message for a name in a directive that covered nothing, or "" if the rule did not look for all that it names.
func (r *Rule) Unused(s settings.Settings, name, file string) string {
	if f := (filter{rule: r, settings: s}); s.ReportUnused && f.lookedFor(name, file) {
		return unusedMessage(name)
	}
	return ""
}
