package cli

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/baseline"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// matchBaseline reports which of the found entries are known, and counts the stale ones in o.
func (c *checker) matchBaseline(o *outcome, found []baseline.Entry) []bool {
	if len(c.known) == 0 {
		return make([]bool, len(found))
	}
	known := slices.DeleteFunc(slices.Clone(c.known), func(e baseline.Entry) bool { return e.Analyzer == skipped })
	tree := baseline.NewTree(o.Result, c.settings.Excludes)
	isKnown, left := baseline.Match(known, found, tree)
	for _, entry := range left {
		if c.wants(entry.Analyzer, entry.Category) && tree.Covers(entry) {
			o.stale++
		}
	}
	return isKnown
}

// recordBaseline moves the findings from o to the file. Skipped functions stay to be reported.
func (c *checker) recordBaseline(o *outcome) error {
	findings := slices.DeleteFunc(o.shownFindings(), func(f driver.Finding) bool { return f.Analyzer == skipped })
	o.shown = slices.DeleteFunc(o.shown, func(f output.Finding) bool { return !isSkipped(f) })
	if len(o.Problems) > 0 {
		notef("%s was not written, as it would lack the findings of packages that could not be checked", c.writeBaseline)
		return nil
	}
	if err := baseline.Write(c.writeBaseline, baseline.Entries(findings)); err != nil {
		return err
	}
	notef("wrote %s to %s", output.Count(len(findings), "finding", "findings"), c.writeBaseline)
	return nil
}

func (c *checker) noteBaseline(o *outcome) {
	hidden := output.Count(o.hidden, "known finding", "known findings")
	switch {
	case o.stale > 0:
		notef("%s hides %s and has %s; -write-baseline drops them", c.baseline, hidden, output.Count(o.stale, "stale entry", "stale entries"))
	case o.hidden > 0:
		notef("%s hides %s", c.baseline, hidden)
	}
}
