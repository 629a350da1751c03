// Package rule turns the description of a check into an analyzer that behaves alike in every driver.
package rule

import "golang.org/x/tools/go/analysis"

// Severity says how much a finding matters.
type Severity string

const (
	// Error is for panics and lost data.
	Error Severity = "error"
	// Warning is for needless retries and updates.
	Warning Severity = "warning"
)

// A Category is a kind of finding that users can switch on or off alone.
type Category struct {
	Name  string
	OptIn bool
	// Severity is that of the rule, if empty.
	Severity Severity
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
	Run func(*analysis.Pass)
}

var rules = map[*analysis.Analyzer]*Rule{}

// New returns the analyzer for r. It is for package initialisation.
func New(r Rule) *analysis.Analyzer {
	analyzer := &analysis.Analyzer{
		Name:     r.Name,
		Doc:      r.Doc,
		URL:      "https://github.com/ctrlvet/ctrlvet/blob/main/docs/analyzers.md#" + r.Name,
		Requires: r.Requires,
		Run: func(pass *analysis.Pass) (any, error) {
			r.Run(pass)
			return nil, nil
		},
	}
	rules[analyzer] = &r
	return analyzer
}

// Of returns the rule behind an analyzer, or nil if New did not make it.
func Of(analyzer *analysis.Analyzer) *Rule { return rules[analyzer] }
