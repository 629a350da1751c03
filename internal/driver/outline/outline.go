// Package outline reduces Go source to the declarations that importers need.
//
// An outline is Go text without comments, function bodies and the elements of composite literals.
// It is made without parsing, which is what makes it cheap. It type-checks to the same types as
// the source, with objects on the same lines.
package outline

import (
	"go/token"
	"strconv"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
)

// A Package is the outline of a package's files.
type Package []File

// A File is the outline of one source file.
type File struct {
	Name    string
	imports []importSpec
	decls   []decl
}

type importSpec struct {
	name string // empty for the package's own name
	path string
}

// A decl is a function, a method, one var or type spec, or a whole const declaration:
// constants depend on their place in the group.
type decl struct {
	keyword token.Token
	// names are those that it declares. A method has the name of its receiver's type,
	// since it is needed whenever that is.
	names []string
	// text follows the keyword, and starts at line and column.
	text         string
	line, column int
}

// Source returns the outline as a file of the named package.
func (f File) Source(packageName string) []byte {
	src := append([]byte("package "), packageName...)
	for _, spec := range f.imports {
		src = strconv.AppendQuote(append(append(src, ";import "...), spec.name...), spec.path)
	}
	line := 1
	for _, d := range f.decls {
		// No semicolon is inserted after a keyword, so the text may start on a later line.
		src = append(append(append(src, ';'), d.keyword.String()...), ' ')
		if line < d.line {
			src = appendRepeated(appendRepeated(src, '\n', d.line-line), ' ', d.column-1)
			line = d.line
		}
		src = append(src, d.text...)
		line += countLines(d.text)
	}
	return src
}

func appendRepeated(dst []byte, b byte, n int) []byte {
	for range n {
		dst = append(dst, b)
	}
	return dst
}

// Fingerprint returns a hash of the outline that does not depend on positions.
func (p Package) Fingerprint() cache.Key {
	h := cache.NewHasher()
	for _, f := range p {
		h.Text(f.Name)
		for _, spec := range f.imports {
			h.Text("import", spec.name, spec.path)
		}
		for _, d := range f.decls {
			h.Text(d.keyword.String())
			for l := newLexer(d.text); l.kind != end; l.next() {
				if l.kind == semicolon {
					h.Text(";")
				} else {
					h.Text(l.text())
				}
			}
		}
	}
	return h.Sum()
}
