// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
)

// fewNames is how many names an error lists if none is close.
const fewNames = 8

// Unknown returns the error for a name that is not among the known ones, naming one that is close.
func Unknown(kind, name string, known []string) error {
	switch nearest := Nearest(name, known); {
	case nearest != "" && isClose(strings.ToLower(name), strings.ToLower(nearest)):
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, nearest)
	case len(known) > 0 && len(known) <= fewNames:
		return fmt.Errorf("unknown %s %q; choose from %s", kind, name, strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown %s %q", kind, name)
}

func isClose(name, candidate string) bool {
	if scope, _, ok := strings.Cut(name, "/"); ok && strings.HasPrefix(candidate, scope+"/") {
		name, candidate = name[len(scope)+1:], candidate[len(scope)+1:]
	}
	name, candidate = strings.TrimPrefix(name, "-"), strings.TrimPrefix(candidate, "-")
	return len(name) >= 3 && strings.Contains(candidate, name) || len(candidate) >= 4 && strings.HasPrefix(name, candidate) ||
		distance(name, candidate) <= max(min(2, len(name)/2), len(name)/4)
}

// Nearest returns the first of the known names that is closest to name.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name)
	nearest, least := "", 0
	for i, candidate := range known {
		lower := strings.ToLower(candidate)
		cost := distance(name, lower)
		// "nil" is meant as "nilmap" rather than as "all".
		if len(name) >= 3 && strings.Contains(lower, name) {
			cost = min(cost, 1)
		}
		if i == 0 || cost < least {
			nearest, least = candidate, cost
		}
	}
	return nearest
}

// Misspelt returns the known name that is at most two slips of the keyboard away, if there is one.
func Misspelt(name string, known []string) (string, bool) {
	nearest := Nearest(name, known)
	return nearest, distance(strings.ToLower(name), strings.ToLower(nearest)) <= min(2, len(name)/2)
}

// distance is Levenshtein's. It is here so that hosts link no further module.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
