package staticcheck

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/analysis/facts/directives"
	"honnef.co/go/tools/analysis/lint"
	"honnef.co/go/tools/analysis/report"
)

// obeyingDirectives returns a copy of check that drops ignored findings.
// Staticcheck does that in its own driver, so its analyzers alone do not.
func obeyingDirectives(check *analysis.Analyzer) *analysis.Analyzer {
	obeying := *check
	obeying.Requires = append(slices.Clone(check.Requires), directives.Analyzer)
	obeying.Run = func(pass *analysis.Pass) (any, error) {
		filtered := *pass
		filtered.Report = func(diagnostic analysis.Diagnostic) {
			for _, directive := range pass.ResultOf[directives.Analyzer].([]lint.Directive) {
				if names(directive, check.Name) && covers(pass.Fset, directive, diagnostic.Pos) {
					return
				}
			}
			pass.Report(diagnostic)
		}
		return check.Run(&filtered)
	}
	return &obeying
}

// names reports whether the directive gives a reason and lists the check, perhaps by a pattern such as SA1*.
func names(directive lint.Directive, check string) bool {
	if len(directive.Arguments) < 2 {
		return false
	}
	for pattern := range strings.SplitSeq(strings.ToUpper(directive.Arguments[0]), ",") {
		if matched, err := path.Match(pattern, check); err == nil && matched {
			return true
		}
	}
	return false
}

func covers(fset *token.FileSet, directive lint.Directive, pos token.Pos) bool {
	node, finding := report.DisplayPosition(fset, directive.Node.Pos()), report.DisplayPosition(fset, pos)
	switch directive.Command {
	case "ignore":
		return node.Filename == finding.Filename && node.Line == finding.Line
	case "file-ignore":
		return node.Filename == finding.Filename
	}
	return false
}
