package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
)

type verdict string

const (
	untried     verdict = "untried"
	caught      verdict = "caught"
	survived    verdict = "survived"
	unplantable verdict = "unplantable"
)

// A site is a place where a bug can be planted.
type site struct {
	kind     *kind
	function *function
	line     int
	edits    []edit

	verdict verdict
	// detail is the finding that caught the bug, or why it can't be planted.
	detail string
}

func (s *site) String() string { return fmt.Sprintf("%s:%d", s.function.file.name, s.line) }

// A file is a source file of the copy, as it is without bugs.
type file struct {
	// path is absolute, and name is relative to the module.
	path, name string
	content    []byte
	imports    []importUse
}

// An importUse has the offsets at which a file names an import, and the edit that makes it blank.
type importUse struct {
	uses  []int
	blank edit
}

// An edit replaces the bytes from start to end. The edits of a mutation keep the number of lines.
type edit struct {
	start, end int
	text       string
	// moves says that the mutation has the replaced text elsewhere, so that its imports stay in use.
	moves bool
}

func (e edit) removes(offset int) bool { return !e.moves && e.start <= offset && offset < e.end }

func (e edit) overlaps(other edit) bool { return e.start < other.end && other.start < e.end }

// with returns the content after the edits.
func (f *file) with(edits []edit) []byte {
	edits = slices.Clone(edits)
	kept := func(use int) bool { return !slices.ContainsFunc(edits, func(e edit) bool { return e.removes(use) }) }
	for _, imported := range f.imports {
		if !slices.ContainsFunc(imported.uses, kept) {
			edits = append(edits, imported.blank)
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out bytes.Buffer
	done := 0
	for _, e := range edits {
		out.Write(f.content[done:e.start])
		out.WriteString(e.text)
		done = e.end
	}
	out.Write(f.content[done:])
	return out.Bytes()
}

// editsByFile leaves out a site that overlaps an earlier one. Those are in one function, so no round has both.
func editsByFile(sites []*site) map[*file][]edit {
	edits := map[*file][]edit{}
	for _, s := range sites {
		earlier := edits[s.function.file]
		if !slices.ContainsFunc(s.edits, func(e edit) bool { return slices.ContainsFunc(earlier, e.overlaps) }) {
			edits[s.function.file] = append(earlier, s.edits...)
		}
	}
	return edits
}

// plant writes the bugs to the copy.
func plant(sites []*site) error {
	for f, edits := range editsByFile(sites) {
		if err := replaceFile(f.path, f.with(edits)); err != nil {
			return err
		}
	}
	return nil
}

// restore takes them out again.
func restore(sites []*site) error {
	for f := range editsByFile(sites) {
		if err := replaceFile(f.path, f.content); err != nil {
			return err
		}
	}
	return nil
}
