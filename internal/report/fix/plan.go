// Package fix applies the fixes that analyzers suggest.
package fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// ErrOverlap is the reason for a skipped fix that a later run can apply.
var ErrOverlap = errors.New("it overlaps another fix; run -fix again")

// A Change is the new content of one file.
type Change struct {
	File          string
	Before, After []byte
	// Fixed are the findings whose fixes it holds.
	Fixed []driver.Finding
}

// A Skip is a fix that was left out.
type Skip struct {
	Finding driver.Finding
	Reason  error
}

// Plan merges the first fix of each finding, and writes nothing.
// unchanged tells whether a file still has the content that was analysed.
func Plan(findings []driver.Finding, unchanged func(file string, content []byte) bool) ([]Change, []Skip) {
	var skips []Skip
	byFile := map[string][]driver.Finding{}
	for _, f := range findings {
		if len(f.Fixes) == 0 || len(f.Fixes[0].Edits) == 0 {
			continue
		}
		file := f.Fixes[0].Edits[0].File
		if slices.ContainsFunc(f.Fixes[0].Edits, func(e driver.Edit) bool { return e.File != file }) {
			skips = append(skips, Skip{f, errors.New("it spans several files, which cannot be written in one step")})
			continue
		}
		byFile[file] = append(byFile[file], f)
	}

	var changes []Change
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		change := Change{File: file}
		var edits []udiff.Edit
		for _, f := range byFile[file] {
			if merged, ok := merge(edits, f.Fixes[0].Edits); ok {
				edits, change.Fixed = merged, append(change.Fixed, f)
			} else {
				skips = append(skips, Skip{f, ErrOverlap})
			}
		}
		if err := change.compute(edits, unchanged); err != nil {
			for _, f := range change.Fixed {
				skips = append(skips, Skip{f, err})
			}
		} else if !bytes.Equal(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	return changes, skips
}

// merge adds all edits of a fix or none. One that an earlier fix has made, such as an import, is made once.
func merge(accepted []udiff.Edit, fix []driver.Edit) ([]udiff.Edit, bool) {
	merged := slices.Clone(accepted)
	for _, e := range fix {
		edit := udiff.Edit{Start: e.Start, End: e.End, New: e.New}
		if slices.Contains(accepted, edit) {
			continue
		}
		if slices.ContainsFunc(accepted, func(other udiff.Edit) bool { return edit.Start < other.End && other.Start < edit.End }) {
			return nil, false
		}
		merged = append(merged, edit)
	}
	slices.SortStableFunc(merged, func(a, b udiff.Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	return merged, true
}

func (c *Change) compute(edits []udiff.Edit, unchanged func(string, []byte) bool) (err error) {
	if c.Before, err = os.ReadFile(c.File); err != nil {
		return err
	}
	if !unchanged(c.File, c.Before) {
		return errChanged
	}
	edited, err := udiff.ApplyBytes(c.Before, edits)
	if err != nil {
		return fmt.Errorf("its edits are invalid: %w", err)
	}
	tidied, err := tidy(c.Before, edited)
	if err != nil {
		return err
	}
	c.After, err = restoreEncoding(string(c.Before), string(tidied))
	return err
}

var errChanged = errors.New("the file changed during the run; run -fix again")

// Apply writes the change.
func (c Change) Apply() error { return swap(c.File, c.Before, c.After) }

// Undo takes an applied change back.
func (c Change) Undo() error { return swap(c.File, c.After, c.Before) }

func swap(file string, from, to []byte) error {
	switch current, err := os.ReadFile(file); {
	case err != nil:
		return err
	case bytes.Equal(current, to):
		return nil // two packages link to one file
	case !bytes.Equal(current, from):
		return errChanged
	}
	return textfile.Write(file, to)
}

// Diff returns the change as a patch for git apply or patch -p1.
func (c Change) Diff(path string) string {
	if strings.Contains(path, " ") {
		path += "\t" // ends the name for patch
	}
	return udiff.Unified("a/"+path, "b/"+path, string(c.Before), string(c.After))
}
