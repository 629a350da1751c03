package flow

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Formatted tags the string that the format Args[0] makes of the other Args.
const Formatted = "format"

func isSpelled(v *Value) bool {
	return v.Kind == summary.Derived && (v.Tag == Concat || v.Tag == Formatted)
}

// spellsPath reports whether v is a string that is put together after a constant with a
// leading slash. Callers get to see its pieces, so that they can tell what it names.
func spellsPath(v *Value) bool {
	first := v
	for isSpelled(first) {
		first = first.Args[0]
	}
	return first != v && first.Kind == summary.Const && strings.HasPrefix(first.Text, "/")
}

func (m *summariser) spelled(v *Value, under Cond, depth int) int {
	if !isSpelled(v) || depth > maxNodeDepth {
		return m.value(v, under, depth)
	}
	n := summary.Node{Kind: summary.Derived, Tag: v.Tag, Type: v.Type, NonNil: true}
	for _, piece := range v.Args {
		n.Args = append(n.Args, m.spelled(piece, under, depth+1))
	}
	return m.node(n)
}
