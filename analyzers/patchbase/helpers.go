package patchbase

import (
	"go/token"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// changedBefore has the calls of Patch before which some function may change the object that it has copied.
// Its callers can't tell, since a summary may keep the copy and the request but not the writes between them.
type changedBefore map[token.Pos]bool

func (c changedBefore) note(p patch) {
	if copied, ok := p.copyTime(); ok && !p.unchanged(p.Object, copied) {
		c[p.Steps().Innermost().Site.Pos] = true
	}
}

// hides reports whether one call both copies and patches, and may change the object in between.
func (c changedBefore) hides(p patch) bool {
	copied, ok := p.copyTime()
	if !ok || p.Own() {
		return false
	}
	if before := flow.During(p.h.Events, 0, copied); len(before) == 0 || before[len(before)-1].Instr != p.Instr {
		return false
	}
	site := p.Steps().Innermost().Site
	return site.Remote != nil || c[site.Pos]
}

// copyTime returns the time from which the base is a deep copy of the object, or the other way round.
func (p patch) copyTime() (time int, ok bool) {
	if time, ok = p.copiedAt(p.Base, p.Object); ok {
		return time, true
	}
	return p.copiedAt(p.Object, p.Base)
}
