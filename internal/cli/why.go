package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/check/why"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// fileAndLine also takes a position as findings print it, with its column.
var fileAndLine = regexp.MustCompile(`^(.+\.go):([1-9]\d{0,8})(?::\d+)?:?$`)

// why explains one line, under the same flags and configuration as a check.
func (p program) why(args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	if len(o.patterns) != 1 || !fileAndLine.MatchString(o.patterns[0]) {
		return usagef("usage: ctrlvet why [flags] FILE.go:LINE")
	}
	match := fileAndLine.FindStringSubmatch(o.patterns[0])
	line, _ := strconv.Atoi(match[2]) // the pattern has checked it
	file, err := filepath.Abs(match[1])
	if err == nil {
		_, err = os.Stat(file)
	}
	if err != nil {
		return usageError{err}
	}
	c := &checker{program: p, options: o}
	o.patterns = []string{filepath.Dir(file)}
	if strings.HasSuffix(file, "_test.go") {
		o.settings.Tests, o.given["test"] = true, true
	}
	if err := c.configure(); err != nil {
		return err
	}
	if moduleOf(filepath.Dir(file)) != moduleOf(c.dir) && !(moduleOf(c.dir) == "" && filepath.IsLocal(output.Relative(c.dir, file))) {
		return usagef("%s is outside this module; only your own code is analysed, so run ctrlvet in the module that has it", match[1])
	}
	text, err := c.explainLine(file, line)
	if err != nil {
		return err
	}
	return printText(text)
}

// moduleOf returns the root of the module that has dir, or "" if there is none or dir is vendored.
func moduleOf(dir string) string {
	for ; filepath.Base(dir) != "vendor"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

func (c *checker) explainLine(file string, line int) (string, error) {
	explainer, config := why.At(file, line), c.driver
	config.Analyzers = append(slices.Clone(config.Analyzers), explainer)
	result, err := driver.Run(context.Background(), config)
	if err != nil {
		return "", err
	}
	for _, problem := range result.Problems {
		if len(problem.Missing) == 0 {
			return "", fmt.Errorf("could not check %s:\n%s", problem.Package, c.shorten(problem.Err))
		}
	}
	c.noteProblems(result.Problems)
	var explanation string
	var verdicts []string
	isHere := func(related driver.Related) bool { return related.Pos.Filename == file && related.Pos.Line == line }
	for _, f := range c.fileUnusedDirectives(result) {
		switch {
		case f.Analyzer == explainer.Name:
			explanation = f.Message
		case isHere(driver.Related{Pos: f.Pos}):
			verdicts = append(verdicts, fmt.Sprintf("Finding: %s (%s)", f.Message, f.Analyzer))
		case slices.ContainsFunc(f.Related, isHere):
			verdicts = append(verdicts, fmt.Sprintf("Part of the finding at %s: %s (%s)", output.Place(c.dir, f.Pos), f.Message, f.Analyzer))
		}
	}
	for _, r := range result.Remarks {
		if r.Category == rule.Dismissed && isHere(driver.Related{Pos: r.Pos}) {
			parts := []string{r.Message}
			for _, because := range r.Related {
				parts = append(parts, "at "+output.Place(c.dir, because.Pos))
			}
			if verdict := fmt.Sprintf("No finding by default: %s (%s)", strings.Join(parts, ", "), r.Analyzer); !slices.Contains(verdicts, verdict) {
				verdicts = append(verdicts, verdict)
			}
		}
	}
	switch name := output.Relative(c.dir, file); {
	case len(result.Problems) == 0 && !slices.Contains(result.Files, file):
		return "", usagef("%s is not part of this build; check its build tags, and -tags", name)
	case explanation == "":
		return "", usagef("%s has no code on line %d", name, line)
	case verdicts == nil:
		verdicts = []string{"No finding: one needs a known origin, a path from it and a misuse, in a category that is switched on."}
	}
	var text strings.Builder
	for line := range strings.Lines(explanation + strings.Join(verdicts, "\n")) {
		fmt.Fprintln(&text, output.Escape(strings.TrimSuffix(line, "\n")))
	}
	return text.String(), nil
}
