package cli

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// fileUnusedDirectives returns the findings, with each analyzer's reports of unused directives as those of ctrlvet/unused.
// It drops a report if another package uses the directive, or if code that might was not checked.
func (c *checker) fileUnusedDirectives(result *driver.Result) []driver.Finding {
	type report struct {
		file, message string
		line          int
	}
	withdrawn := map[report]bool{}
	for _, r := range result.Remarks {
		if r.Category == rule.UsedDirective {
			withdrawn[report{r.Misuse.Filename, r.Message, r.Misuse.Line}] = true
		}
	}
	partlyChecked := partlyCheckedFiles(result)
	sawImporters := result.WholeModules && len(result.Problems) == 0 && len(partlyChecked) == 0
	var filed []driver.Finding
	for _, f := range result.Findings {
		if isUnused(f) {
			if _, checked := slices.BinarySearch(result.Packages, f.Path()); !checked || partlyChecked[f.Pos.Filename] || withdrawn[report{f.Pos.Filename, f.Message, f.Pos.Line}] || f.Category == rule.UnusedHere && !sawImporters {
				continue
			}
			f.Analyzer, f.Category, f.URL = directive.Analyzer.Name, directive.Unused, directive.Analyzer.URL
			r := rule.Of(directive.Analyzer)
			if f.Severity = r.Graded(c.settings, directive.Unused, ""); !r.ReportsIn(c.settings, directive.Unused, f.Pos.Filename) {
				continue
			}
		}
		filed = append(filed, f)
	}
	return filed
}

// partlyCheckedFiles returns those with a skipped function.
func partlyCheckedFiles(result *driver.Result) map[string]bool {
	files := map[string]bool{}
	for _, f := range result.Findings {
		if f.Analyzer == skipped && !isUnused(f) {
			files[f.Pos.Filename] = true
		}
	}
	return files
}

func isUnused(f driver.Finding) bool {
	return f.Category == rule.UnusedDirective || f.Category == rule.UnusedHere
}
