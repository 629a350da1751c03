package plugin

import (
	"fmt"
	"go/token"
	"path/filepath"

	"golang.org/x/tools/go/analysis"
)

// oneIssuePerFinding returns a copy of the analyzer whose findings pass through asIssue.
func oneIssuePerFinding(analyzer *analysis.Analyzer) *analysis.Analyzer {
	adapted := *analyzer
	adapted.Run = func(pass *analysis.Pass) (any, error) {
		inner := *pass
		inner.Report = func(finding analysis.Diagnostic) { pass.Report(asIssue(pass.Fset, finding)) }
		return analyzer.Run(&inner)
	}
	return &adapted
}

// asIssue fits a finding to golangci-lint, which makes each related step an issue of its
// own, out of reach of //nolint and --fix, and applies alternative fixes all at once.
func asIssue(fset *token.FileSet, finding analysis.Diagnostic) analysis.Diagnostic {
	if len(finding.Related) > 0 {
		origin := finding.Related[0]
		position := fset.Position(origin.Pos)
		// No directory: golangci-lint shares cached messages and facts between checkouts.
		finding.Message += fmt.Sprintf(" [%s:%d: %s]", filepath.Base(position.Filename), position.Line, origin.Message)
		finding.Related = nil
	}
	if len(finding.SuggestedFixes) > 1 {
		finding.SuggestedFixes = finding.SuggestedFixes[:1]
	}
	return finding
}
