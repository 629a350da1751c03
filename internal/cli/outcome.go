package cli

import (
	"context"
	"errors"
	"go/token"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/baseline"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

var errInterrupted = errors.New("interrupted")

// An outcome is a driver's result, with the findings that the user is to see.
type outcome struct {
	*driver.Result
	shown []output.Finding
	// hidden counts the findings that the baseline has, and old the others that -new-from-rev hides.
	hidden, old int
	// stale are the entries of the baseline whose findings are no more.
	stale []baseline.Entry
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

// alone counts the functions that were checked with their callees unknown.
func (o *outcome) alone() int {
	functions := map[token.Position]bool{}
	for _, r := range o.Remarks {
		if r.Category == rule.Alone {
			functions[r.Pos] = true
		}
	}
	return len(functions)
}

func (c *checker) analyse(ctx context.Context) (*outcome, error) {
	result, err := c.run(ctx, c.dir, c.driver)
	if err != nil {
		return nil, explainPatterns(err, c.patterns)
	}
	o := &outcome{Result: result}
	findings := c.fileUnusedDirectives(result)
	entries := baseline.Entries(findings)
	isKnown := c.matchBaseline(o, entries)
	isOld, err := c.matchRevision(ctx, result, findings)
	if err != nil {
		return nil, err
	}
	for i, fingerprint := range baseline.Fingerprints(entries) {
		switch f := findings[i]; {
		case !c.files.reports(f.Pos.Filename):
		case isKnown[i]:
			o.hidden++
		case f.Analyzer != skipped && f.Severity.Below(c.settings.MinSeverity):
		case f.Analyzer != skipped && isOld[i]:
			o.old++
		default:
			o.shown = append(o.shown, output.Finding{Finding: f, Fingerprint: fingerprint})
		}
	}
	return o, nil
}

// run checks the packages in dir, or with -all-modules those of each module there.
func (c *checker) run(ctx context.Context, dir string, config driver.Config) (*driver.Result, error) {
	progress := startProgress()
	defer progress.stop()
	config.Dir, config.Progress = dir, progress.update
	run := driver.Run
	if c.allModules {
		run = driver.RunModules
	}
	result, err := run(ctx, config)
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	return result, err
}
