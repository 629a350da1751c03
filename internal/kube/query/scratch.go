package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// IsScratch reports whether a change to the spec has done its work before r: the changed part
// has gone to a call, into the status, or into another object that is sent.
func (h *History) IsScratch(change Change, r model.Request) bool {
	if !change.In(kube.SpecField) {
		return false
	}
	shows := h.showing(change)
	holds := func(v *flow.Value, time int) (found bool) {
		h.Walk(v, time, func(part *flow.Value) bool {
			// The object as a whole goes to many places that have no use for the change.
			if part == change.Object || part.Kind == summary.Snapshot && part.Args[0] == change.Object {
				return false
			}
			// The walk leaves out constants.
			found = found || shows(part) || part.Kind == summary.Record && slices.ContainsFunc(part.Args, shows)
			return !found
		})
		return found
	}
	return slices.ContainsFunc(flow.During(h.Events, change.Time+1, r.Time), func(e *flow.Event) bool {
		switch e.Kind {
		case flow.Called:
			return e.Instr != change.Instr && h.Overlap(e.Cond, change.Cond) &&
				slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return arg.Kind != summary.Const && shows(arg) })
		case model.Requested:
			return h.Overlap(e.Cond, change.Cond) && holds(e.Args[0], e.Time)
		}
		return false
	}) || slices.ContainsFunc(h.Changes(change.Object, change.Time, r.Time, change.Cond), func(later Change) bool {
		return later.Certain() && later.In(kube.StatusField) && holds(later.Args[1], later.Time)
	})
}

// showing returns a test for the values that show a change: the new value, and the parts of the object around it.
func (h *History) showing(change Change) func(*flow.Value) bool {
	values := []*flow.Value{change.Args[1]}
	for place := range Outwards(change.Args[0]) {
		if place == change.Object {
			break
		}
		content := h.Load(place, change.Time+1)
		values = append(values, place, content, h.Only(content, change.Cond))
	}
	return func(v *flow.Value) bool {
		if v.Kind == summary.Snapshot && v.Time > change.Time {
			v = v.Args[0]
		}
		// One true or zero is like any other, wherever it comes from.
		return v.Kind != summary.Truth && v.Kind != summary.Zero && slices.Contains(values, v)
	}
}
