package settings

import (
	"fmt"
	"slices"
)

// Severity says how much a finding matters. As a threshold, the empty one is below all.
type Severity string

// The severities, which package rule describes.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

var severities = []Severity{Note, Warning, Error}

// Compare is positive if s matters more than other, and negative if less.
func (s Severity) Compare(other Severity) int {
	return slices.Index(severities, s) - slices.Index(severities, other)
}

// Below reports whether s matters less than other.
func (s Severity) Below(other Severity) bool { return s.Compare(other) < 0 }

func (s Severity) String() string { return string(s) }

// Set takes the name of a severity, as a flag.Value does.
func (s *Severity) Set(name string) error {
	if !slices.Contains(severities, Severity(name)) {
		return fmt.Errorf("unknown severity %q; want error, warning or note", name)
	}
	*s = Severity(name)
	return nil
}
