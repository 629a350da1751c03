package baseline

import (
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// Earlier holds the findings of another revision. They come from the same ctrlvet, so unlike
// those of a file, their messages and severities can be compared.
type Earlier struct {
	findings []driver.Finding
	entries  []Entry
}

// NewEarlier reads what it needs of the findings' files at once.
func NewEarlier(findings []driver.Finding) *Earlier { return &Earlier{findings, Entries(findings)} }

// Has reports for each finding whether an earlier one that was no less severe stands for it:
// as an entry would, or with the same message in the same function, if its line was edited.
func (e *Earlier) Has(findings []driver.Finding, tree *Tree) []bool {
	entries := Entries(findings)
	isOld, taken := make([]bool, len(findings)), make([]bool, len(e.findings))
	for _, key := range []func(Entry, driver.Finding) Entry{
		func(entry Entry, _ driver.Finding) Entry { return entry },
		func(entry Entry, f driver.Finding) Entry { entry.Code = f.Message; return entry },
	} {
		for _, severity := range []rule.Severity{rule.Error, rule.Warning, rule.Note} {
			var known, found []Entry
			var knownAt, foundAt []int
			for i, f := range e.findings {
				if !taken[i] && !f.Severity.Below(severity) {
					known, knownAt = append(known, key(e.entries[i], f)), append(knownAt, i)
				}
			}
			for i, f := range findings {
				if !isOld[i] && f.Severity == severity {
					found, foundAt = append(found, key(entries[i], f)), append(foundAt, i)
				}
			}
			for k, f := range pair(known, found, tree) {
				taken[knownAt[k]], isOld[foundAt[f]] = true, true
			}
		}
	}
	return isOld
}
