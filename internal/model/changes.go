package model

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// A Change is a write to a part of an object, or an unknown call that may have made one.
type Change struct {
	*flow.Event
	// Object is the pointer to the object, and Path leads from it to the part. It is empty for the whole.
	Object *flow.Value
	Path   []*flow.Field
}

// Certain reports whether the program is known to have made the change.
func (c Change) Certain() bool { return c.Kind != flow.Havoc }

// In reports whether the change is to the named top-level field.
func (c Change) In(field string) bool { return len(c.Path) > 0 && c.Path[0].Name == field }

// A History is what a function does to the objects that it sends or fetches.
type History struct {
	*flow.Func
	Requests []Request
	changes  map[*flow.Value][]Change
}

// HistoryOf returns the history of f, or nil if it makes no request.
func HistoryOf(f *flow.Func) *History {
	h := &History{Func: f, changes: map[*flow.Value][]Change{}}
	for _, e := range f.Events {
		if e.Kind == Requested {
			h.Requests = append(h.Requests, RequestOf(f, e))
		}
	}
	if len(h.Requests) == 0 {
		return nil
	}
	for _, e := range f.Events {
		if e.Kind == flow.Write || e.Kind == flow.Foreign || e.Kind == flow.Havoc {
			h.add(e)
		}
	}
	return h
}

// add files a write under everything that its place lies in or is reached from.
func (h *History) add(e *flow.Event) {
	const maxHops = 12
	var path []*flow.Field
	for place, hops := e.Args[0], 0; place != nil && hops < maxHops; {
		h.changes[place] = append(h.changes[place], Change{e, place, path})
		if place.Kind != summary.Address {
			place = place.Home
			hops++
			continue
		}
		if field := place.Field(); field != nil && !field.Ghost() {
			path = append([]*flow.Field{field}, path...)
		}
		place = place.Parent()
	}
}

// Changes lists the changes to an object between two times that can lie on a path of under.
func (h *History) Changes(object *flow.Value, after, before int, under flow.Cond) (changes []Change) {
	for _, c := range h.changes[object] {
		if after < c.Time && c.Time < before && h.Overlap(c.Cond, under) {
			changes = append(changes, c)
		}
	}
	return changes
}

// Unsent returns the condition under which a change has been made, and its object has been
// neither read nor written since, at the given time.
func (h *History) Unsent(c Change, time int) flow.Cond {
	cond := c.Cond
	for _, r := range h.Requests {
		if r.Object == c.Object && c.Time < r.Time && r.Time < time {
			cond = h.And(cond, r.Cond.Not())
		}
	}
	return cond
}

// Pending lists the certain changes to an object since it was last read or written,
// as of the given time, on the paths of under.
func (h *History) Pending(object *flow.Value, time int, under flow.Cond) (pending []Change) {
	for _, c := range h.Changes(object, 0, time, under) {
		if c.Certain() && !c.Repeat && len(c.Path) > 0 && h.And(h.Unsent(c, time), under) != bdd.False {
			pending = append(pending, c)
		}
	}
	return pending
}

// Hides reports whether, after a change, a callee that gets the object does more than its summary shows.
func (h *History) Hides(c Change) bool {
	return slices.ContainsFunc(h.Events, func(e *flow.Event) bool {
		if e.Kind != flow.Called || e.Time < c.Time || e.Call.Summary == nil || !e.Call.Summary.Acts || !h.Overlap(e.Cond, c.Cond) {
			return false
		}
		return slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return arg.Object() == c.Object }) &&
			!slices.ContainsFunc(h.Requests, func(r Request) bool { return r.Instr == e.Instr })
	})
}
