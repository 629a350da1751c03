// Package rule turns the description of a check into an analyzer that behaves alike in every driver.
package rule

import (
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
)

// Severity says how much a finding matters.
type Severity = settings.Severity

const (
	// Error is for a panic, lost data, a refused request or an endless loop.
	Error = settings.Error
	// Warning is for lasting waste or wrong behaviour.
	Warning = settings.Warning
	// Note is for what is true, but heals by itself or needs an unusual input.
	Note = settings.Note
)

// Skipped names the rule whose findings are functions that could not be checked. No threshold hides them.
const Skipped = "skipped"

// A Category is a kind of finding that users can switch on or off alone.
type Category struct {
	Name  string
	OptIn bool
	// Severity is that of the rule, if empty.
	Severity Severity
	// PartOf names an opt-in category, of whose findings these are the ones with more evidence.
	// Whatever names that one covers them too, and where it is on they stay in it.
	PartOf string
	// Claimed says that the evidence is in the whole program, so that each finding needs a Claim.
	Claimed bool
}

// A Rule describes one analyzer.
type Rule struct {
	Name string
	// Doc is Markdown: a one-line summary, prose, and the sections "## Bad" and "## Good",
	// each with one Go block of top-level declarations. Other sections may follow.
	Doc        string
	Severity   Severity
	Categories []Category
	Requires   []*analysis.Analyzer
	// Run reports through the pass, whose Report drops what the user does not want to see.
	// It is nil for a check of the whole-program stage.
	Run func(*analysis.Pass)
}

// rules are by name, since hosts may run a copy of an analyzer.
var rules = map[string]*Rule{}

// New returns the analyzer for r. It is for package initialisation.
func New(r Rule) *analysis.Analyzer {
	rules[r.Name] = &r
	return &analysis.Analyzer{
		Name:     r.Name,
		Doc:      r.Doc,
		URL:      "https://github.com/ctrlvet/ctrlvet/blob/main/docs/analyzers.md#" + r.Name,
		Requires: r.Requires,
		Run: func(pass *analysis.Pass) (any, error) {
			if s := settings.Current(); r.On(s) && !r.IsWholeProgram() && owncode.Is(pass) {
				filter := newFilter(&r, pass, s)
				r.Run(filter.wrappedPass())
				filter.reportUnused()
			}
			return nil, nil
		},
	}
}

// Of returns the rule behind an analyzer, or nil if New did not make it.
func Of(analyzer *analysis.Analyzer) *Rule { return rules[analyzer.Name] }

// Named returns the rule of that name, or nil.
func Named(name string) *Rule { return rules[name] }

// Summary returns the first line of the rule's doc.
func (r *Rule) Summary() string {
	summary, _, _ := strings.Cut(strings.TrimSpace(r.Doc), "\n")
	return strings.TrimSpace(summary)
}

// SeverityOf returns the severity of the rule's findings in a category.
func (r *Rule) SeverityOf(category string) Severity {
	if severity := r.category(category).Severity; severity != "" {
		return severity
	}
	if r.Severity == "" {
		return Warning
	}
	return r.Severity
}

func (r *Rule) category(name string) Category {
	for _, category := range r.Categories {
		if category.Name == name {
			return category
		}
	}
	return Category{Name: name}
}
