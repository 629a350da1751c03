// Package skipped reports the functions that could not be checked, so that no run looks cleaner than it is.
package skipped

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

//go:embed doc.md
var doc string

// After returns the analyzer named skipped, which runs after the given ones.
func After(analyzers []*analysis.Analyzer) *analysis.Analyzer {
	return rule.New(rule.Rule{Name: rule.Skipped, Doc: doc, Severity: rule.Warning, Requires: slices.Concat(enginepass.Requires, analyzers), Run: run})
}

func run(pass *analysis.Pass) {
	reported := map[*ssa.Function]bool{}
	for _, skip := range enginepass.Of(pass).Skipped() {
		if !reported[skip.Func] {
			reported[skip.Func] = true
			pass.Report(analysis.Diagnostic{
				Pos:     skip.Func.Pos(),
				Message: fmt.Sprintf("%s was not checked: %v; split it, or ignore this notice with a reason", skip.Func.Name(), skip.Cause),
			})
		}
	}
	for _, fn := range enginepass.Of(pass).Alone() {
		if !reported[fn] {
			pass.Report(analysis.Diagnostic{Pos: fn.Pos(), Category: rule.Alone, Message: fn.Name()})
		}
	}
}
