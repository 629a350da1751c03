package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/cli/revision"
	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/baseline"
)

// A checker is one run of the main command.
type checker struct {
	program
	*options
	dir    string
	driver driver.Config
	// known are the entries of -baseline.
	known []baseline.Entry
	files namedFiles
	// revision is that of -new-from-rev, and earlier has its findings once they are needed.
	revision *revision.Revision
	earlier  *baseline.Earlier
}

func (p program) check(args []string) (int, error) {
	o, err := parseOptions(args)
	if err != nil {
		return 0, err
	}
	if o.showVersion {
		return exitClean, p.printVersion()
	}
	c := &checker{program: p, options: o}
	if err := c.configure(); err != nil {
		return 0, err
	}
	if err := c.prepareComparisons(); err != nil {
		return 0, usageError{err}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process

	result, err := c.analyse(ctx)
	if err != nil {
		return 0, err
	}
	switch {
	case c.writeBaseline != "":
		err = c.recordBaseline(result)
	case c.diff:
		stop()
		err = c.printDiff(result)
	case c.fix:
		result, err = c.applyFixes(ctx, result)
	}
	if err == nil && c.pruneBaseline != "" {
		err = c.dropStale(result)
	}
	// From here on a signal has nothing to undo, and must end a run whose reader is slow.
	if stop(); err != nil {
		return 0, err
	}
	return c.report(result)
}

func (c *checker) configure() (err error) {
	if c.dir, err = os.Getwd(); err != nil {
		return err
	}
	if err := c.addConfiguration(c.dir, c.offered()); err != nil {
		return usageError{err}
	}
	c.replaceFiles()
	// The threshold applies after the baseline, whose entries below it are not stale.
	forAnalyzers := c.settings
	forAnalyzers.MinSeverity = ""
	settings.Set(forAnalyzers)
	forAnalyzers.ConfigDir = ""
	key, err := json.Marshal(forAnalyzers)
	if err != nil {
		return err
	}
	c.driver = driver.Config{
		Patterns: c.patterns,
		Tags:     c.tags,
		Tests:    c.settings.Tests,
		Analyzers: slices.DeleteFunc(slices.Clone(c.analyzers), func(a *analysis.Analyzer) bool {
			return rule.Of(a) != nil && !rule.Of(a).On(c.settings)
		}),
		Whole:       rule.Staticcheck(c.settings, staticcheck.Analyzers()),
		SettingsKey: string(key),
	}
	if len(c.settings.Exclude)+len(c.settings.Overrides) > 0 {
		c.driver.SettingsDir = c.settings.ConfigDir
	}
	c.driver.Stage = c.wholeProgramStage()
	if len(c.driver.Whole) == 0 && !slices.ContainsFunc(c.driver.Analyzers, findsBugs) {
		return usagef("every analyzer is disabled, so there is nothing to check")
	}
	return nil
}

// prepareComparisons finds the mistakes in baselines and revisions before the work starts.
func (c *checker) prepareComparisons() (err error) {
	if c.writeBaseline != "" {
		return baseline.CheckTarget(c.writeBaseline)
	}
	if c.baseline != "" {
		if c.known, err = baseline.Read(c.baseline); err != nil {
			return err
		}
	}
	if c.newFromRev != "" {
		if c.revision, err = revision.Find(context.Background(), c.dir, c.newFromRev); err != nil {
			return fmt.Errorf("-new-from-rev: %w", err)
		}
	}
	return nil
}

func findsBugs(a *analysis.Analyzer) bool { return a != directive.Analyzer && a.Name != skipped }

// ruleNamed returns nil for an analyzer that is not ctrlvet's own.
func (c *checker) ruleNamed(name string) *rule.Rule {
	if i := slices.IndexFunc(c.analyzers, func(a *analysis.Analyzer) bool { return a.Name == name }); i >= 0 {
		return rule.Of(c.analyzers[i])
	}
	return nil
}

// wants reports whether the run looks in a file for an analyzer's findings in a category.
func (c *checker) wants(analyzer, category, file string) bool {
	r := c.ruleNamed(analyzer)
	if r == nil {
		if !slices.ContainsFunc(c.driver.Whole, func(a *analysis.Analyzer) bool { return a.Name == analyzer }) {
			return false
		}
		r = &rule.Rule{Name: analyzer}
	}
	return r.ReportsIn(c.settings, category, file)
}
