package cli

import (
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// fileUnusedDirectives makes each analyzer's reports of unused directives findings of ctrlvet/unused.
// It drops those in a file with a skipped function, where a directive may have had no chance to be used.
func fileUnusedDirectives(findings []driver.Finding) []driver.Finding {
	partlyChecked := map[string]bool{}
	for _, f := range findings {
		if f.Analyzer == skipped && f.Category != rule.UnusedDirective {
			partlyChecked[f.Pos.Filename] = true
		}
	}
	var filed []driver.Finding
	for _, f := range findings {
		if f.Category == rule.UnusedDirective {
			if partlyChecked[f.Pos.Filename] {
				continue
			}
			f.Analyzer, f.Category, f.URL = directive.Analyzer.Name, directive.Unused, directive.Analyzer.URL
		}
		filed = append(filed, f)
	}
	return filed
}
