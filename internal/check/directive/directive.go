// Package directive reports ignore directives that are malformed.
package directive

import (
	_ "embed" // for the doc

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

const (
	malformed = "directive"
	// Unused is the category of directives that suppress nothing. Only each analyzer knows which
	// of its directives those are, so the CLI files their reports here.
	Unused = "unused"
)

//go:embed doc.md
var doc string

// Analyzer is the analyzer named ctrlvet.
var Analyzer = rule.New(rule.Rule{
	Name:       "ctrlvet",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: malformed}, {Name: Unused, Severity: rule.Warning}},
	Run:        run,
})

func run(pass *analysis.Pass) {
	for _, file := range pass.Files {
		for _, directive := range suppress.Directives(pass.Fset, file) {
			if message := complaint(directive); message != "" {
				pass.Report(analysis.Diagnostic{
					Pos:      directive.Comment.Pos(),
					End:      directive.Comment.End(),
					Category: malformed,
					Message:  message,
				})
			}
		}
	}
}

func complaint(directive *suppress.Directive) string {
	for _, name := range directive.Names {
		if err := rule.CheckIgnored(name); err != nil {
			return "ignore directive has an " + err.Error()
		}
	}
	if directive.Err != nil {
		return directive.Err.Error()
	}
	return ""
}
