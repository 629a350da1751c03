package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/baseline"
)

// matchRevision reports for each finding whether the revision of -new-from-rev has it too.
func (c *checker) matchRevision(ctx context.Context, result *driver.Result, findings []driver.Finding) ([]bool, error) {
	if c.revision == nil || len(findings) == 0 {
		return make([]bool, len(findings)), nil
	}
	if c.earlier == nil {
		if err := c.checkRevision(ctx, result); ctx.Err() != nil {
			return nil, errInterrupted
		} else if err != nil {
			return nil, err
		}
	}
	return c.earlier.Has(findings, baseline.NewTree(result, c.settings.Excludes)), nil
}

// checkRevision runs the same check on a copy of the revision. What can't be checked there has no
// findings, so nothing new is ever hidden.
func (c *checker) checkRevision(ctx context.Context, now *driver.Result) error {
	checkout, err := c.revision.Checkout(ctx, now.Roots)
	if err != nil {
		return err
	}
	defer checkout.Remove()

	config, moved := c.driver, settings.Current()
	defer settings.Set(moved)
	if moved.ConfigDir != "" {
		moved.ConfigDir = checkout.Path(moved.ConfigDir)
	}
	if config.SettingsDir != "" {
		config.SettingsDir = moved.ConfigDir
	}
	settings.Set(moved)
	config.Patterns = slices.Clone(config.Patterns)
	for i, pattern := range config.Patterns {
		if filepath.IsAbs(pattern) {
			config.Patterns[i] = checkout.Path(pattern)
		}
	}

	result, err := c.run(ctx, checkout.Path(c.dir), config)
	if errors.Is(err, errInterrupted) {
		return err
	}
	if err != nil {
		notef("every finding counts as new, as nothing could be checked at %s: %s", c.newFromRev, checkout.Unmap(err.Error()))
		result = new(driver.Result)
	}
	for _, problem := range result.Problems {
		if slices.ContainsFunc(now.Findings, func(f driver.Finding) bool { return f.Package == problem.Package }) {
			notef("old findings of %s may count as new, as it could not be checked at %s:\n%s", problem.Package, c.newFromRev, c.shorten(checkout.Unmap(problem.Err)))
		}
	}
	c.earlier = baseline.NewEarlier(c.fileUnusedDirectives(result))
	return nil
}
