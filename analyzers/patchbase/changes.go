package patchbase

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// changes lists what may have happened to an object from the given time to the patch.
func (p patch) changes(object *flow.Value, since int) []model.Change {
	return p.h.Changes(object, since-1, p.Time, p.Cond)
}

// isCopy reports whether v is a deep copy of original, and no answer from the server has replaced either since.
func (p patch) isCopy(v, original *flow.Value) bool {
	return v.Kind == summary.Copy && p.h.Only(v.Args[0], p.h.And(v.Cond, p.Cond)) == original &&
		!slices.ContainsFunc(slices.Concat(v.Writes(), original.Writes()), func(e *flow.Event) bool {
			return e.Kind == flow.Quiet && v.Time < e.Time && e.Time < p.Time && p.h.Overlap(e.Cond, p.Cond)
		})
}

// unchanged reports whether nothing can have changed an object from the given time to the patch.
func (p patch) unchanged(object *flow.Value, since int) bool {
	return len(p.changes(object, since)) == 0 && !slices.ContainsFunc(p.h.Events, func(e *flow.Event) bool {
		return (e.Kind == flow.Write || e.Kind == flow.Foreign || e.Kind == flow.Havoc) && since <= e.Time && e.Time < p.Time &&
			p.h.Overlap(e.Cond, p.Cond) && p.mayAlias(e, object, since)
	})
}

// mayAlias reports whether a write may reach the object in a way that the history does not show.
func (p patch) mayAlias(write *flow.Event, object *flow.Value, since int) bool {
	target := write.Args[0].Object()
	switch {
	case slices.Contains(slices.Collect(model.Outwards(write.Args[0])), p.Base), target.Kind == summary.Fresh && target.Time > since:
		return false
	case write.Kind == flow.Havoc:
		// Any struct of the program may hold the object, unless that is a variable of this function.
		return object.Kind != summary.Fresh && object.Kind != summary.Copy || target.Kind != summary.Fresh && target.Root().Kind != summary.Input
	}
	return target.Type == nil || target.Type.Has(model.API) || target.Kind != summary.Fresh && write.Args[0].Field() == nil || !target.Type.Is(summary.Pointer)
}
