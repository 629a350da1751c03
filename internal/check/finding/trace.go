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
}

// From returns the steps by which a value comes out of the calls that made it.
func From(origin *flow.Trail) Trace { return Trace(nil).From(origin) }

// From adds the steps of an origin, the innermost first.
func (t Trace) From(origin *flow.Trail) Trace {
	steps := Trace(nil).Into(origin)
	slices.Reverse(steps)
	return append(t, steps...)
}

// Into adds the steps that lead into a callee, the outermost first.
func (t Trace) Into(trail *flow.Trail) Trace {
	for ; trail != nil; trail = trail.Inner {
		if trail.Text != "" {
			t = append(t, step{trail.Site, strings.Replace(trail.Text, "%s", trail.Subject, 1)})
		}
	}
	return t
}

// At adds one step.
func (t Trace) At(pos token.Pos, text string) Trace {
	return append(t, step{summary.Site{Pos: pos}, text})
}

// related leaves out the steps that would only repeat the finding or each other.
func (s *Set) related(trace Trace, at place) (related []analysis.RelatedInformation) {
	for i, step := range trace {
		pos := step.site.Pos
		if step.site.Remote != nil {
			pos = s.remotePos(*step.site.Remote)
		}
		repeats := i > 0 && at.pos <= pos && pos < at.end
		if pos.IsValid() && !repeats && !slices.Contains(trace[:i], step) {
			related = append(related, analysis.RelatedInformation{Pos: pos, Message: step.text})
		}
	}
	return related
}

// remotePos makes a position in a file that this process may not have parsed.
func (s *Set) remotePos(position token.Position) token.Pos {
	pos, ok := s.remote[position]
	if !ok && position.IsValid() {
		column := max(position.Column, 1)
		file := s.Fset.AddFile(position.Filename, -1, position.Line+column)
		lines := make([]int, position.Line)
		for i := range lines {
			lines[i] = i
		}
		file.SetLines(lines)
		pos = file.Pos(position.Line - 1 + column - 1)
		s.remote[position] = pos
	}
	return pos
}
