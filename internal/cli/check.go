package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/baseline"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// A checker is one run of the main command.
type checker struct {
	program
	*options
	dir    string
	driver driver.Config
	// known are the entries of -baseline.
	known []baseline.Entry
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
		err = c.printDiff(result)
	case c.fix:
		result, err = c.applyFixes(ctx, result)
	}
	if err != nil {
		return 0, err
	}
	return c.report(result)
}

func (c *checker) configure() (err error) {
	if c.dir, err = os.Getwd(); err != nil {
		return err
	}
	if c.settings, err = resolveSettings(c.options, c.dir, c.offered()); err != nil {
		return err
	}
	// The threshold applies after the baseline, whose entries below it are not stale.
	forAnalyzers := c.settings
	forAnalyzers.MinSeverity = ""
	settings.Set(forAnalyzers)
	key, err := json.Marshal(cacheRelevant(forAnalyzers))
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
	if len(c.driver.Whole) == 0 && !slices.ContainsFunc(c.driver.Analyzers, findsBugs) {
		return usagef("every analyzer is disabled, so there is nothing to check")
	}
	if c.writeBaseline != "" {
		if err := baseline.CheckTarget(c.writeBaseline); err != nil {
			return usageError{err}
		}
	}
	if c.baseline != "" {
		if c.known, err = baseline.Read(c.baseline); err != nil {
			return usageError{err}
		}
	}
	return nil
}

// cacheRelevant leaves out the checkout's path where it changes nothing.
func cacheRelevant(s settings.Settings) settings.Settings {
	if len(s.Exclude) == 0 {
		s.ConfigDir = ""
	}
	return s
}

func findsBugs(a *analysis.Analyzer) bool { return a != directive.Analyzer && a.Name != skipped }

// ruleNamed returns nil for an analyzer that is not ctrlvet's own.
func (c *checker) ruleNamed(name string) *rule.Rule {
	if i := slices.IndexFunc(c.analyzers, func(a *analysis.Analyzer) bool { return a.Name == name }); i >= 0 {
		return rule.Of(c.analyzers[i])
	}
	return nil
}

// wants reports whether the run looks for an analyzer's findings in a category, or without one for any.
func (c *checker) wants(analyzer, category string) bool {
	r := c.ruleNamed(analyzer)
	switch {
	case r == nil:
		return slices.ContainsFunc(c.driver.Whole, func(a *analysis.Analyzer) bool { return a.Name == analyzer })
	case category == "":
		return r.On(c.settings)
	}
	return r.Reports(c.settings, category)
}

// An outcome is a driver's result, with the findings that the user is to see.
type outcome struct {
	*driver.Result
	shown []output.Finding
	// hidden and stale count the entries of the baseline that were found, and that are no more.
	hidden, stale int
	// fixFailed is set if a fix could not be applied, and running again will not do.
	fixFailed bool
}

func (o *outcome) shownFindings() []driver.Finding {
	var findings []driver.Finding
	for _, f := range o.shown {
		findings = append(findings, f.Finding)
	}
	return findings
}

func (c *checker) analyse(ctx context.Context) (*outcome, error) {
	config := c.driver
	progress := startProgress()
	config.Progress = progress.update
	result, err := driver.Run(ctx, config)
	progress.stop()
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	if err != nil {
		return nil, explainPatterns(err, c.patterns)
	}

	o := &outcome{Result: result}
	findings := c.fileUnusedDirectives(result)
	entries := baseline.Entries(findings)
	isKnown := c.matchBaseline(o, entries)
	for i, fingerprint := range baseline.Fingerprints(entries) {
		if isKnown[i] {
			o.hidden++
			continue
		}
		if f := findings[i]; f.Analyzer == skipped || !f.Severity.Below(c.settings.MinSeverity) {
			o.shown = append(o.shown, output.Finding{Finding: f, Fingerprint: fingerprint})
		}
	}
	return o, nil
}
