package output

import (
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// A cause is one misuse, with the findings that lead to it.
type cause struct {
	misuse   token.Position
	severity rule.Severity
	findings []Finding
}

// byCause groups findings, and orders the groups and their members by severity, then by place.
func byCause(findings []Finding) []*cause {
	type line struct {
		analyzer, file string
		number         int
	}
	reached := map[line]*cause{}
	for _, f := range findings {
		if f.Misuse.IsValid() {
			reached[line{f.Analyzer, f.Misuse.Filename, f.Misuse.Line}] = &cause{misuse: f.Misuse}
		}
	}
	var causes []*cause
	for _, f := range slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int { return b.Severity.Compare(a.Severity) }) {
		at := f.Misuse
		if !at.IsValid() {
			at = f.Pos
		}
		c := reached[line{f.Analyzer, at.Filename, at.Line}]
		if c == nil {
			c = new(cause)
		}
		if c.findings = append(c.findings, f); len(c.findings) == 1 {
			c.severity, causes = f.Severity, append(causes, c)
		}
	}
	return causes
}
