package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// skipped is the analyzer whose findings are functions that could not be checked.
const skipped = rule.Skipped

func isSkipped(f output.Finding) bool { return f.Analyzer == skipped }

// report prints the outcome and returns the exit status.
func (c *checker) report(o *outcome) (int, error) {
	r := output.Report{
		Findings:  o.shown,
		Complete:  len(o.Problems) == 0 && !slices.ContainsFunc(o.shown, isSkipped),
		Analyzers: slices.Concat(c.driver.Analyzers, c.driver.Whole),
		Notices:   o.Notices,
		Alone:     o.alone(),
		Packages:  len(o.Packages),
		Dir:       c.dir,
		Version:   c.version,
	}
	for _, problem := range o.Problems {
		problem.Package, problem.Err = c.shorten(problem.Package), c.shorten(problem.Err)
		r.Problems = append(r.Problems, problem)
	}
	if err := c.print(r); err != nil {
		return 0, fmt.Errorf("printing the findings: %w", err)
	}

	for _, notice := range o.Notices {
		notef("%s", notice)
	}
	if r.Alone > 0 && !c.pretty() {
		notef("%s", output.AloneNotice(r.Alone))
	}
	if len(o.Files) > 0 && !slices.ContainsFunc(o.Files, func(file string) bool { return !c.settings.Excludes(file) }) {
		notef("every file of these packages is excluded, so nothing can be reported")
	}
	c.noteHidden(o)
	c.noteProblems(r.Problems)
	for _, f := range o.shown {
		// Other formats go to files, and would leave the exit status unexplained.
		if isSkipped(f) && c.format != formatText && c.format != formatPretty {
			notef("%s: %s", output.Place(c.dir, f.Pos), f.Message)
		}
	}

	switch {
	case !r.Complete || o.fixFailed:
		return exitUnchecked, nil
	case c.format == formatJSON && !c.given["fail-on"]:
	case slices.ContainsFunc(o.shown, func(f output.Finding) bool { return !f.Severity.Below(c.failOn) }):
		return exitFindings, nil
	}
	return exitClean, nil
}

func (c *checker) print(r output.Report) error {
	switch {
	case c.diff:
		// Standard output has the patch.
		r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f output.Finding) bool { return len(f.Fixes) > 0 })
		return output.Text(os.Stderr, r)
	case c.format == formatJSON:
		return output.JSON(os.Stdout, r)
	case c.format == formatSARIF:
		r.Dir = repositoryRoot(c.dir)
		return output.SARIF(os.Stdout, r)
	case c.format == formatGitHub:
		r.Dir = repositoryRoot(c.dir)
		return output.GitHub(os.Stdout, r)
	case c.pretty():
		return output.Terminal(os.Stdout, r, output.Style{Colour: isTerminal(os.Stdout) && wantsColour(), Notes: c.notes})
	}
	return output.Text(os.Stdout, r)
}

// pretty reports whether findings take the terminal's form.
func (c *checker) pretty() bool {
	return (c.format == formatPretty || c.format == formatText && isTerminal(os.Stdout)) && !c.diff && c.writeBaseline == ""
}

// repositoryRoot is where GitHub resolves paths from, also for a module in a subdirectory.
func repositoryRoot(dir string) string {
	if root := os.Getenv("GITHUB_WORKSPACE"); root != "" && filepath.IsLocal(output.Relative(root, dir)) {
		return root
	}
	return dir
}

// shorten makes the paths in an error relative.
func (c *checker) shorten(text string) string {
	return strings.ReplaceAll(text, c.dir+string(filepath.Separator), "")
}
