package cli

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/cli/catalog"
	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/report/compare"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

func (p program) printVersion() error {
	return printText(fmt.Sprintf("ctrlvet %s %s %s/%s\n", p.version, runtime.Version(), runtime.GOOS, runtime.GOARCH))
}

func (p program) list(args []string) error {
	if len(args) > 0 {
		return usagef("usage: ctrlvet list")
	}
	return printText(catalog.List(p.analyzers))
}

func (p program) explain(args []string) error {
	if len(args) != 1 {
		return usagef("usage: ctrlvet explain NAME, with a name from ctrlvet list")
	}
	name, category, hasCategory := strings.Cut(args[0], "/")
	var known []string
	for _, analyzer := range p.offered() {
		if analyzer.Name != name {
			known = append(known, analyzer.Name)
			if r := rule.Of(analyzer); r != nil {
				for _, c := range r.Categories {
					known = append(known, r.Name+"/"+c.Name)
				}
			}
			continue
		}
		if hasCategory {
			if err := rule.CheckIgnored(args[0]); err != nil {
				return usageError{err}
			}
			return printText(catalog.ExplainCategory(analyzer, category))
		}
		return printText(catalog.Explain(analyzer))
	}
	if name == "staticcheck" {
		return usagef("staticcheck is a set of checks; name one, as in ctrlvet explain SA1019")
	}
	return usagef("%w (see ctrlvet list)", suggest.Unknown("analyzer", name, known))
}

func cleanCache(args []string) error {
	if len(args) != 1 || args[0] != "clean" {
		return usagef("usage: ctrlvet cache clean")
	}
	return cache.Clean()
}

func compareRuns(args []string) (int, error) {
	if len(args) != 2 {
		return 0, usagef("usage: ctrlvet compare OLD.json NEW.json")
	}
	status := exitClean
	var runs [2]*compare.Run
	for i, name := range args {
		run, err := compare.Read(name)
		if err != nil {
			return 0, usageError{err}
		}
		for _, pkg := range run.Unchecked {
			notef("%s is not compared: the run in %s could not check it", pkg, name)
			status = exitUnchecked
		}
		runs[i] = run
	}

	d := compare.Runs(runs[0], runs[1])
	var text strings.Builder
	var counts []string
	for _, group := range []struct {
		label    string
		findings []compare.Finding
	}{{"new", d.New}, {"vanished", d.Vanished}, {"moved", d.Moved}, {"reworded", d.Reworded}} {
		for _, f := range group.findings {
			fmt.Fprintf(&text, "%-8s %s\n", group.label, output.Escape(f.String()))
		}
		counts = append(counts, fmt.Sprintf("%d %s", len(group.findings), group.label))
	}
	fmt.Fprintf(&text, "%s, %d unchanged\n", strings.Join(counts, ", "), d.Unchanged)
	if status == exitClean && len(d.New) > 0 {
		status = exitFindings
	}
	return status, printText(text.String())
}
