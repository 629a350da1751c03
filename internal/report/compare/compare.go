// Package compare lists the findings that differ between two runs.
package compare

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
)

// A Finding stands at an import path and a file name, which are the same in every checkout.
type Finding struct {
	Package, File      string
	Line, Column       int
	Analyzer, Category string
	Message            string
}

func (f Finding) String() string {
	name := f.Analyzer
	if f.Category != "" {
		name += "/" + f.Category
	}
	place := token.Position{Filename: f.Package + "/" + f.File, Line: f.Line, Column: f.Column}
	return fmt.Sprintf("%s: %s (%s)", place, f.Message, name)
}

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Package, b.Package), cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Analyzer, b.Analyzer), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Message, b.Message),
	)
}

// A Difference holds sorted findings.
type Difference struct {
	New, Vanished []Finding
	// Moved have their old message on another line of the file, and Reworded another message on their old line.
	Moved, Reworded []Finding
	Unchanged       int
}

// Runs compares two runs. It leaves out packages that either could not check.
func Runs(before, after *Run) Difference {
	checkedByBoth := func(findings []Finding) []Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
			return slices.Contains(before.Unchecked, f.Package) || slices.Contains(after.Unchecked, f.Package)
		})
	}
	d := Difference{New: checkedByBoth(after.Findings), Vanished: checkedByBoth(before.Findings)}
	d.Unchanged = len(d.pair(func(*Finding) {}))
	d.Moved = d.pair(func(f *Finding) { f.Line, f.Column = 0, 0 })
	d.Reworded = d.pair(func(f *Finding) { f.Column, f.Category, f.Message = 0, "", "" })
	return d
}

// pair takes out of New and Vanished the findings that are equal after blur, and returns those from New.
func (d *Difference) pair(blur func(*Finding)) []Finding {
	key := func(f Finding) Finding {
		blur(&f)
		return f
	}
	available := map[Finding]int{}
	for _, f := range d.Vanished {
		available[key(f)]++
	}
	var paired []Finding
	taken := map[Finding]int{}
	d.New = slices.DeleteFunc(d.New, func(f Finding) bool {
		if taken[key(f)] == available[key(f)] {
			return false
		}
		taken[key(f)]++
		paired = append(paired, f)
		return true
	})
	d.Vanished = slices.DeleteFunc(d.Vanished, func(f Finding) bool {
		taken[key(f)]--
		return taken[key(f)] >= 0
	})
	return paired
}
