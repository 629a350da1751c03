package patchbase

import (
	"go/token"

	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// changedBefore has the calls of Patch before which some function may change the object that it has copied.
// Its callers can't tell, since a summary may keep the copy and the request but not the writes between them.
type changedBefore map[token.Pos]bool

func (c changedBefore) note(p query.MergePatch) {
	if copied, ok := copyTime(p); ok && !p.Unchanged(p.Object, copied) {
		c[p.Steps().Innermost().Site.Pos] = true
	}
}

// hides reports whether one call both copies and patches, and may change the object in between.
func (c changedBefore) hides(p query.MergePatch) bool {
	copied, ok := copyTime(p)
	if !ok || p.Own() {
		return false
	}
	if before := p.History.Before(copied); before == nil || before.Instr != p.Instr {
		return false
	}
	site := p.Steps().Innermost().Site
	return site.Remote != nil || c[site.Pos]
}

// copyTime returns the time from which the base is a deep copy of the object, or the other way round.
func copyTime(p query.MergePatch) (time int, ok bool) {
	if time, ok = p.CopiedAt(p.Base, p.Object); ok {
		return time, true
	}
	return p.CopiedAt(p.Object, p.Base)
}
