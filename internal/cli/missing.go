package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// maxNamed is how many missing packages are named, and how many of the packages above each.
const maxNamed = 10

// noteProblems names what could not be checked, with one line for all that is above a missing package.
func (c *checker) noteProblems(problems []driver.Problem) {
	above := map[string][]string{}
	for _, problem := range problems {
		for _, missing := range problem.Missing {
			above[missing] = append(above[missing], problem.Package)
		}
		switch {
		case len(problem.Missing) == 0:
			notef("could not check %s:\n%s", problem.Package, problem.Err)
		case len(problem.LeftOut) > 0:
			notef("could not check %s of %s, for lack of types", some(problem.LeftOut), problem.Package)
		}
	}
	for i, missing := range slices.Sorted(maps.Keys(above)) {
		if i == maxNamed {
			notef("and %s missing", output.Count(len(above)-i, "more package is", "more packages are"))
			break
		}
		notef("missing %s; with its values unknown, only part of %s could be checked", c.shorten(missing), some(above[missing]))
	}
}

func some(names []string) string {
	if len(names) > maxNamed {
		return strings.Join(names[:maxNamed], ", ") + " and " + output.Count(len(names)-maxNamed, "more", "more")
	}
	return strings.Join(names, ", ")
}
