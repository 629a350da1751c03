package patchbase

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// changes lists what may have happened to an object from the given time to the patch.
func (p patch) changes(object *flow.Value, since int) []model.Change {
	return slices.DeleteFunc(p.h.Changes(object, since-1, p.Time, p.Cond), func(c model.Change) bool { return p.setsBack(c.Event) })
}

// setsBack reports whether a write gives a field the map that it holds already.
// Behind an interface may be an Unstructured, whose getters return copies.
func (p patch) setsBack(write *flow.Event) bool {
	place, v := write.Args[0], write.Args[1]
	if write.Kind != flow.Write || !v.Type.Is(summary.Map) || place.Field() == nil || !place.Object().Type.Is(summary.Pointer) {
		return false
	}
	under := p.h.And(write.Cond, p.Cond)
	v = p.h.Only(v, under)
	return v != nil && v == p.h.Only(p.h.Load(place, write.Time), under)
}

// copiedAt returns the time from which v is a deep copy of original, unless an answer from the server has replaced either since.
func (p patch) copiedAt(v, original *flow.Value) (time int, ok bool) {
	if v.Kind == summary.Copy {
		time, ok = v.Time, p.h.Only(v.Args[0], p.h.And(v.Cond, p.Cond)) == original
	} else if writes := v.Writes(); len(writes) > 0 && writes[0].Time < p.Time && p.h.Implies(p.Cond, writes[0].Cond) {
		content := writes[0].Args[1] // as DeepCopyInto stores it
		time, ok = writes[0].Time+1, content.Kind == summary.Copy && p.isContent(content.Args[0], original, content.Time)
	}
	return time, ok && !p.replaced(v, time) && !p.replaced(original, time)
}

// replaced reports whether an answer from the server may replace an object from the given time to the patch.
func (p patch) replaced(object *flow.Value, since int) bool {
	return slices.ContainsFunc(flow.During(object.Writes(), since, p.Time), func(e *flow.Event) bool {
		return e.Kind == flow.Quiet && p.h.Overlap(e.Cond, p.Cond)
	})
}

// isContent reports whether v is what an object held at the given time.
func (p patch) isContent(v, object *flow.Value, time int) bool {
	if v.Kind == summary.Snapshot {
		return v.Args[0] == object
	}
	return v == p.h.Only(p.h.Load(object, time), p.Cond)
}

// unchanged reports whether nothing can have changed an object from the given time to the patch.
func (p patch) unchanged(object *flow.Value, since int) bool {
	return len(p.changes(object, since)) == 0 && !slices.ContainsFunc(flow.During(p.h.Events, since, p.Time), func(e *flow.Event) bool {
		return (e.Kind == flow.Write || e.Kind == flow.Foreign || e.Kind == flow.Havoc) && p.h.Overlap(e.Cond, p.Cond) && p.mayAlias(e, object, since)
	})
}

// mayAlias reports whether a write may reach the object in a way that the history does not show.
func (p patch) mayAlias(write *flow.Event, object *flow.Value, since int) bool {
	target := write.Args[0].Object()
	switch {
	case slices.Contains(slices.Collect(model.Outwards(write.Args[0])), p.Base), target.Kind == summary.Fresh && target.Time > since, p.setsBack(write):
		return false
	case write.Kind == flow.Havoc:
		// Anything may hold an object from outside. One that is made here is only in what was made from it.
		return object.Kind != summary.Fresh && object.Kind != summary.Copy || target.Root().Kind == summary.Derived && slices.Contains(target.Root().Args, object)
	}
	return target.Type == nil || target.Type.Has(model.API) || target.Kind != summary.Fresh && write.Args[0].Field() == nil || !target.Type.Is(summary.Pointer)
}
