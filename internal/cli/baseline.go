package cli

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/baseline"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// matchBaseline reports which of the found entries are known, and lists the stale ones in o.
func (c *checker) matchBaseline(o *outcome, found []baseline.Entry) []bool {
	if len(c.known) == 0 {
		return make([]bool, len(found))
	}
	known := slices.DeleteFunc(slices.Clone(c.known), func(e baseline.Entry) bool { return e.Analyzer == skipped })
	tree := baseline.NewTree(o.Result, c.settings.Excludes)
	isKnown, left := baseline.Match(known, found, tree)
	partlyChecked := partlyCheckedFiles(o.Result)
	for _, entry := range left {
		if file := tree.File(entry); c.wants(entry.Analyzer, entry.Category, file) && tree.Covers(entry) && !partlyChecked[file] {
			o.stale = append(o.stale, entry)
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

// dropStale rewrites the baseline without its stale entries.
func (c *checker) dropStale(o *outcome) error {
	if len(o.Problems) > 0 {
		notef("%s was not pruned, as some packages could not be checked", c.baseline)
		return nil
	}
	copies := map[baseline.Entry]int{}
	for _, entry := range o.stale {
		copies[entry]++
	}
	kept := slices.DeleteFunc(slices.Clone(c.known), func(entry baseline.Entry) bool {
		copies[entry]--
		return copies[entry] >= 0
	})
	if len(o.stale) > 0 {
		if err := baseline.Write(c.baseline, kept); err != nil {
			return err
		}
	}
	notef("dropped %s from %s", output.Count(len(o.stale), "stale entry", "stale entries"), c.baseline)
	o.stale = nil
	return nil
}

// noteHidden says how many findings are left out as known.
func (c *checker) noteHidden(o *outcome) {
	hidden := output.Count(o.hidden, "known finding", "known findings")
	switch {
	case len(o.stale) > 0:
		notef("%s hides %s and has %s; -prune-baseline or -write-baseline drops them", c.baseline, hidden, output.Count(len(o.stale), "stale entry", "stale entries"))
	case o.hidden > 0:
		notef("%s hides %s", c.baseline, hidden)
	}
	if o.old > 0 {
		notef("-new-from-rev hides %s that %s has too", output.Count(o.old, "finding", "findings"), c.newFromRev)
	}
}
