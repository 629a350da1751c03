package model

import (
	"iter"
	"slices"
	"sort"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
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

// Touches reports whether one of two changes to an object covers the other.
func (c Change) Touches(other Change) bool {
	shared := min(len(c.Path), len(other.Path))
	return slices.EqualFunc(c.Path[:shared], other.Path[:shared], func(a, b *flow.Field) bool { return a.Name == b.Name })
}

// A History is what a function does to the objects that it sends or fetches.
type History struct {
	*flow.Func
	Requests []Request
	changes  map[*flow.Value][]Change
	settled  map[*flow.Value][]int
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
	var path []*flow.Field
	for place := range Outwards(e.Args[0]) {
		h.changes[place] = append(h.changes[place], Change{e, place, path})
		if field := place.Field(); place.Kind == summary.Address && field != nil && !field.Ghost() {
			path = append([]*flow.Field{field}, path...)
		}
	}
}

// Outwards yields a place, and then each one that it lies in or was reached from.
func Outwards(place *flow.Value) iter.Seq[*flow.Value] {
	const farthest = 32 // a list may link to itself
	return func(yield func(*flow.Value) bool) {
		for steps := 0; place != nil && steps < farthest && yield(place); steps++ {
			if place.Kind == summary.Address {
				place = place.Parent()
			} else {
				place = place.Home
			}
		}
	}
}

// Changes lists the changes to an object between two times that can lie on a path of under.
func (h *History) Changes(object *flow.Value, after, before int, under flow.Cond) (changes []Change) {
	for _, c := range h.between(object, after, before) {
		if h.Overlap(c.Cond, under) {
			changes = append(changes, c)
		}
	}
	return changes
}

func (h *History) between(object *flow.Value, after, before int) []Change {
	changes := h.changes[object]
	changes = changes[sort.Search(len(changes), func(i int) bool { return changes[i].Time > after }):]
	return changes[:sort.Search(len(changes), func(i int) bool { return changes[i].Time >= before })]
}

// Pending lists the certain changes to an object since it was last read, written or replaced,
// as of the given time, on the paths of under.
func (h *History) Pending(object *flow.Value, time int, under flow.Cond) (pending []Change) {
	changes := h.between(object, h.lastSettled(object, time), time)
	next := sort.Search(len(h.Requests), func(i int) bool { return h.Requests[i].Time >= time }) - 1
	// Going back in time, under keeps the paths on which none of that has happened since.
	for _, c := range slices.Backward(changes) {
		for ; next >= 0 && h.Requests[next].Time > c.Time; next-- {
			if r := h.Requests[next]; r.Object == object {
				under = h.And(under, r.Cond.Not())
			}
		}
		switch {
		case c.Kind == flow.Write && c.Args[0] == object:
			under = h.And(under, c.Cond.Not())
		case c.Certain() && !c.Repeat && len(c.Path) > 0 && h.Overlap(c.Cond, under) && (next < 0 || !h.Requests[next].mutates(c)):
			pending = append(pending, c)
		}
		if under == bdd.False {
			break
		}
	}
	slices.Reverse(pending)
	return pending
}

// mutates reports whether the request is a CreateOrUpdate whose mutate function makes a later change, which is thus not left pending.
func (r Request) mutates(c Change) bool {
	return r.Verb == CreateOrUpdate && r.Object == c.Object && r.Instr == c.Instr
}

// Escapes reports whether, between a change and the given time, the object goes to a call
// that may send it in a way that the history does not show.
func (h *History) Escapes(c Change, before int) bool {
	// A call that is seen to send the object is taken to do no more with it.
	sends := func(call ssa.Instruction) bool {
		return slices.ContainsFunc(h.Requests, func(r Request) bool { return r.Instr == call && r.Object == c.Object })
	}
	return slices.ContainsFunc(h.Changes(c.Object, c.Time, before, c.Cond), func(later Change) bool {
		return !later.Certain() && len(later.Path) == 0 && (later.Instr != c.Instr || !sends(later.Instr))
	}) || slices.ContainsFunc(h.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Called && c.Time < e.Time && e.Time < before && mayAct(e.Call) && h.Overlap(e.Cond, c.Cond) &&
			!sends(e.Instr) && slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return h.leadsTo(arg, c.Object, e) })
	})
}

// mayAct reports whether a call may make requests that the history does not show. Those of a
// function that a library runs again and again are as hidden as a helper's.
func mayAct(call *flow.Call) bool {
	if call.Summary != nil || call.Callee == nil {
		return call.Summary != nil && call.Summary.Acts
	}
	op := kube.OpOf(call.Callee)
	return op == kube.RetryOnConflict || op == kube.Retry || op == kube.Poll
}

// leadsTo reports whether an argument of a call is the object, a part or a copy of it, or a struct that holds it.
func (h *History) leadsTo(arg, object *flow.Value, call *flow.Event) (found bool) {
	if arg.Type.Scalar() {
		return false
	}
	h.Walk(arg, call.Time, func(v *flow.Value) bool {
		found = found || v.Object() == object || v.Kind == summary.Snapshot && v.Args[0].Object() == object
		return !found && !v.Type.Scalar()
	})
	return found || object.Within(arg)
}

// AnsweredBy reports whether v is the object that a generated client returns for the request.
func (r Request) AnsweredBy(f *flow.Func, v *flow.Value) bool {
	return v.Kind == summary.Fresh && slices.ContainsFunc(f.Cases(v.Args[0], v.Cond), func(c flow.Case) bool {
		return c.Value.Kind == summary.Echo && c.Value.Time == r.Time+1
	})
}

// WrittenMap returns the map of which an event sets or deletes an entry, or nil.
func WrittenMap(e *flow.Event) *flow.Value {
	if e.Kind != flow.Write {
		return nil
	}
	if entry := e.Args[0]; entry.Kind == summary.Address && entry.Field() == nil && entry.Parent().Type.Is(summary.Map) {
		return entry.Parent()
	}
	return nil
}

// SetsBack reports whether, on the paths of under, an event gives a field the map that it holds already.
// Behind an interface may be an Unstructured, whose getters return copies.
func SetsBack(f *flow.Func, e *flow.Event, under flow.Cond) bool {
	if e.Kind != flow.Write {
		return false
	}
	place, v := e.Args[0], e.Args[1]
	if !v.Type.Is(summary.Map) || place.Field() == nil || !place.Object().Type.Is(summary.Pointer) {
		return false
	}
	under = f.And(e.Cond, under)
	v = f.Only(v, under)
	return v != nil && v == f.Only(f.Load(place, e.Time), under)
}

// CallOf returns the call during which an event happens, or nil.
func CallOf(f *flow.Func, e *flow.Event) *flow.Call {
	i, _ := slices.BinarySearchFunc(f.Events, e.Time, func(other *flow.Event, time int) int { return other.Time - time })
	for _, earlier := range slices.Backward(f.Events[:i]) {
		if earlier.Instr != e.Instr {
			break
		}
		if earlier.Kind == flow.Called {
			return earlier.Call
		}
	}
	return nil
}
