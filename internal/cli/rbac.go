package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"

	stage "github.com/ctrlvet/ctrlvet/internal/program"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/report/permissions"
)

const formatYAML = "yaml"

// wholeProgramStage returns nil if none of its checks is on.
func (c *checker) wholeProgramStage() *stage.Stage {
	if !slices.ContainsFunc(c.driver.Analyzers, func(a *analysis.Analyzer) bool { return rule.Of(a) != nil && rule.Of(a).NeedsStage(c.settings) }) {
		return nil
	}
	return new(stage.Stage)
}

// rbac prints what each program needs.
func (p program) rbac(args []string) (int, error) {
	o, err := parseOptions(args, formatText, formatYAML)
	if err != nil {
		return 0, err
	}
	for _, name := range []string{"fix", "diff", "baseline", "write-baseline", "prune-baseline", "new-from-rev"} {
		if o.given[name] {
			return 0, usagef("ctrlvet rbac reports no findings, and takes no -%s", name)
		}
	}
	c := &checker{program: p, options: o}
	if err := c.configure(); err != nil {
		return 0, err
	}
	config := c.driver
	config.Analyzers, config.Whole, config.Stage = nil, nil, &stage.Stage{Describes: true}
	result, err := c.run(context.Background(), c.dir, config)
	if err != nil {
		return 0, explainPatterns(err, c.patterns)
	}
	write := permissions.Text
	if c.format == formatYAML {
		write = permissions.YAML
	}
	if err := write(os.Stdout, result.Programs, c.dir); err != nil {
		return 0, fmt.Errorf("printing the permissions: %w", err)
	}
	for _, notice := range result.Notices {
		notef("%s", notice)
	}
	for _, problem := range result.Problems {
		notef("could not check %s:\n%s", c.shorten(problem.Package), c.shorten(problem.Err))
	}
	switch {
	case len(result.Problems) > 0:
		return exitUnchecked, nil
	case len(result.Programs) == 0:
		return 0, errors.New("these packages are part of no main package that starts a manager, an informer or a webhook server")
	}
	return exitClean, nil
}
