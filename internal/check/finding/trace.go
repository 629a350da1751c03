package finding

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Trace lists steps in the order in which they happen.
type Trace []step

type step struct {
	site summary.Site
	text string
	// inward is set on the way into a callee.
	inward bool
}

// From returns the steps by which a value comes out of the calls that made it.
func From(origin *flow.Trail) Trace { return Trace(nil).From(origin) }

// From adds the steps of an origin, the innermost first.
func (t Trace) From(origin *flow.Trail) Trace {
	steps := Trace(nil).Into(origin)
	for _, outward := range slices.Backward(steps) {
		t = append(t, step{site: outward.site, text: outward.text})
	}
	return t
}

// Into adds the steps that lead into a callee, the outermost first.
func (t Trace) Into(trail *flow.Trail) Trace {
	for ; trail != nil; trail = trail.Inner {
		if trail.Text != "" {
			t = append(t, step{trail.Site, strings.Replace(trail.Text, "%s", trail.Subject, 1), true})
		}
	}
	return t
}

// At adds one step.
func (t Trace) At(pos token.Pos, text string) Trace {
	return append(t, step{site: summary.Site{Pos: pos}, text: text})
}

// related leaves out the steps that would only repeat the finding or each other.
func (s *Set) related(trace Trace, at place) (related []analysis.RelatedInformation) {
	for i, next := range trace {
		pos := s.pos(next.site)
		same := func(earlier step) bool { return earlier.site == next.site && earlier.text == next.text }
		repeats := i > 0 && at.pos <= pos && pos < at.end
		if pos.IsValid() && !repeats && !slices.ContainsFunc(trace[:i], same) {
			related = append(related, analysis.RelatedInformation{Pos: pos, Message: next.text})
		}
	}
	return related
}

func (s *Set) pos(site summary.Site) token.Pos {
	if site.Remote != nil {
		return s.remotePos(*site.Remote)
	}
	return site.Pos
}

// maxRealLine bounds the table of lines for one position, since a //line directive can name any number.
const maxRealLine = 1 << 16

// remotePos makes a position in a file that this process may not have parsed.
func (s *Set) remotePos(position token.Position) token.Pos {
	pos, ok := s.remote[position]
	if ok || !position.IsValid() {
		return pos
	}
	column := max(position.Column, 1)
	if position.Line > maxRealLine || column > maxRealLine {
		file := s.Fset.AddFile(position.Filename, -1, 1)
		file.AddLineColumnInfo(0, position.Filename, position.Line, column)
		pos = file.Pos(0)
	} else {
		// gopls ignores line directives, so the file needs real lines.
		file := s.Fset.AddFile(position.Filename, -1, position.Line+column)
		lines := make([]int, position.Line)
		for i := range lines {
			lines[i] = i
		}
		file.SetLines(lines)
		pos = file.Pos(position.Line - 1 + column - 1)
	}
	s.remote[position] = pos
	return pos
}
