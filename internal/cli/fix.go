package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/fix"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

func (c *checker) planFixes(o *outcome) []fix.Change {
	changes, skips := fix.Plan(o.shownFindings(), o.Unchanged)
	for _, skip := range skips {
		notef("%s: skipped the fix of %s: %v", output.Place(c.dir, skip.Finding.Pos), skip.Finding.Analyzer, skip.Reason)
		o.fixFailed = o.fixFailed || !errors.Is(skip.Reason, fix.ErrOverlap)
	}
	return changes
}

func (c *checker) printDiff(o *outcome) error {
	var patch strings.Builder
	onTerminal := isTerminal(os.Stdout)
	for _, change := range c.planFixes(o) {
		for line := range strings.Lines(change.Diff(filepath.ToSlash(output.Relative(c.dir, change.File)))) {
			if onTerminal {
				line = output.Escape(strings.TrimRight(line, "\r\n")) + "\n"
			}
			patch.WriteString(line)
		}
	}
	return printText(patch.String())
}

// applyFixes returns the outcome of checking the fixed code. It undoes fixes that break a package.
func (c *checker) applyFixes(ctx context.Context, before *outcome) (*outcome, error) {
	var applied []fix.Change
	for _, change := range c.planFixes(before) {
		if err := change.Apply(); err != nil {
			notef("%s is not fixed: %v", output.Relative(c.dir, change.File), err)
			before.fixFailed = true
		} else {
			applied = append(applied, change)
		}
	}
	for len(applied) > 0 {
		after, err := c.analyse(ctx)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("the fixes are undone, as the fixed code could not be checked: %w", err), undo(applied))
		}
		broken := slices.DeleteFunc(slices.Clone(after.Problems), func(p driver.Problem) bool {
			return slices.ContainsFunc(before.Problems, func(old driver.Problem) bool { return old.Package == p.Package })
		})
		if len(broken) == 0 {
			after.fixFailed = before.fixFailed
			noteApplied(applied)
			return after, nil
		}
		var culprits []fix.Change
		culprits, applied = blame(applied, broken)
		for _, problem := range broken {
			notef("the fixes would break %s:\n%s", problem.Package, c.shorten(problem.Err))
		}
		for _, change := range culprits {
			notef("%s is left as it was", output.Relative(c.dir, change.File))
		}
		if err := undo(culprits); err != nil {
			return nil, err
		}
		before.fixFailed = true
	}
	return before, nil
}

// blame splits off the changes to files that the errors name, or all if they name none.
func blame(changes []fix.Change, broken []driver.Problem) (culprits, others []fix.Change) {
	for _, change := range changes {
		if slices.ContainsFunc(broken, func(p driver.Problem) bool {
			return p.Package == change.Fixed[0].Package && strings.Contains(p.Err, filepath.Base(change.File)+":")
		}) {
			culprits = append(culprits, change)
		} else {
			others = append(others, change)
		}
	}
	if len(culprits) == 0 {
		return others, nil
	}
	return culprits, others
}

func undo(changes []fix.Change) error {
	var errs []error
	for _, change := range changes {
		if err := change.Undo(); err != nil {
			errs = append(errs, fmt.Errorf("undoing the fixes in %s: %w", change.File, err))
		}
	}
	return errors.Join(errs...)
}

func noteApplied(changes []fix.Change) {
	fixes := 0
	for _, change := range changes {
		fixes += len(change.Fixed)
	}
	notef("applied %s to %s", output.Count(fixes, "fix", "fixes"), output.Count(len(changes), "file", "files"))
}
