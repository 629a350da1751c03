// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
)

// Unknown returns the error for a name that is not among the known ones, naming the nearest.
func Unknown(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q", kind, name)
	}
	return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, Nearest(name, known))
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
