// Package checks words the findings of the whole-program stage.
package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/program/access"
	"github.com/ctrlvet/ctrlvet/internal/program/api"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// maxOthers bounds the further calls that a finding lists.
const maxOthers = 40

// A Finding is what a check reports, before directives are applied.
type Finding struct {
	Analyzer, Category string
	// Severity is that of the category, if empty.
	Severity rule.Severity
	Message  string
	At       values.Place
	Related  []Related
	Fix      *Fix
}

// Related is a place that explains a finding.
type Related struct {
	At      values.Place
	Message string
}

// A Fix inserts text into a Go file.
type Fix struct {
	Message, File string
	Offset        int
	Text          string
}

// A Module is what the checks see of one module.
type Module struct {
	*access.Finder
	Catalog *api.Catalog
	// Shows reports whether a finding may stand in the file.
	Shows func(file string) bool

	// unmet are the needs of its programs that the markers do not cover.
	unmet []wiring.Need
}

// A Program is one program of a module.
type Program struct {
	*Module
	*wiring.Program
	// Name is the directory of the main package, and is empty in a module with one program.
	Name    string
	Sources []*access.Source
}

// A Check has a function for each program, for each module, or both.
type Check struct {
	Analyzer *analysis.Analyzer
	Program  func(*Program) []Finding
	Module   func(*Module) []Finding
	// RestsOnAbsence says that a finding is true only if all of the program is in sight.
	RestsOnAbsence bool
}

func (p *Program) subject() string { return cmp.Or(p.Name, "the program") }

func comparePlaces(a, b values.Place) int {
	return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
}

// grouped splits items by a key, in order of first use. Each group is in order of place, and starts with one that is shown.
func grouped[T any, K comparable](m *Module, items []T, site func(T) wiring.Site, key func(T) K) (groups [][]T) {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return comparePlaces(site(a).At, site(b).At) })
	index := map[K]int{}
	for _, shown := range []bool{true, false} {
		for _, item := range items {
			i, ok := index[key(item)]
			switch {
			case m.Shows(site(item).At.Pos.Filename) != shown:
			case ok:
				groups[i] = append(groups[i], item)
			case shown:
				index[key(item)], groups = len(groups), append(groups, []T{item})
			}
		}
	}
	return groups
}

// traceOf leads from the first site to the library, and lists the other sites with the call that each ends in.
func traceOf[T any](group []T, site func(T) wiring.Site, other string) (related []Related) {
	first := site(group[0])
	seen := []values.Place{first.At, {}}
	add := func(place values.Place, message string) {
		if !slices.Contains(seen, place) {
			seen, related = append(seen, place), append(related, Related{place, message})
		}
	}
	for i, place := range first.Through {
		if i < len(first.Through)-1 {
			add(place, "passed on here")
		} else {
			add(place, "used here")
		}
	}
	for _, s := range sample(group[1:], site) {
		if add(s.At, other); len(s.Through) > 0 {
			add(s.Through[len(s.Through)-1], other)
		}
	}
	return related
}

// sample returns the sites, of which it keeps the first in each file before any other if there are too many.
func sample[T any](items []T, site func(T) wiring.Site) []wiring.Site {
	var firsts, rest []wiring.Site
	for i, item := range items {
		if s := site(item); i == 0 || s.At.Pos.Filename != site(items[i-1]).At.Pos.Filename {
			firsts = append(firsts, s)
		} else {
			rest = append(rest, s)
		}
	}
	sites := append(firsts, rest...)[:min(len(items), maxOthers)]
	slices.SortStableFunc(sites, func(a, b wiring.Site) int { return comparePlaces(a.At, b.At) })
	return sites
}

// list writes words as in "a, b and c".
func list(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Qualified writes a resource as kubectl does, with any subresource last.
func Qualified(group, resource string) string {
	if group == "" {
		return resource
	}
	plural, subresource, isSub := strings.Cut(resource, "/")
	if isSub {
		return fmt.Sprintf("%s.%s/%s", plural, group, subresource)
	}
	return plural + "." + group
}
