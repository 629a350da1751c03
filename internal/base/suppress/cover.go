package suppress

import (
	"fmt"
	"go/token"
	"iter"
	"strconv"
	"strings"
)

// A Cover lists the directives that apply to a position, as text that a fact can hold.
type Cover string

// CoverOf returns the cover of pos among the directives.
func CoverOf(fset *token.FileSet, directives []*Directive, pos token.Pos) Cover {
	var cover strings.Builder
	for _, directive := range directives {
		if directive.Covers(pos) {
			for _, name := range directive.Names {
				fmt.Fprintf(&cover, "%d:%s ", fset.Position(directive.Comment.Pos()).Line, name)
			}
		}
	}
	return Cover(cover.String())
}

// All yields each name with the line of its directive.
func (c Cover) All() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for mention := range strings.FieldsSeq(string(c)) {
			number, name, _ := strings.Cut(mention, ":")
			if line, err := strconv.Atoi(number); err == nil && !yield(name, line) {
				return
			}
		}
	}
}
