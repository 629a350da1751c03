package query

import (
	"iter"
	"slices"
	"sort"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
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
	Requests []model.Request
	changes  map[*flow.Value][]Change
	settled  map[*flow.Value][]int
}

// HistoryOf returns the history of f, or nil if it makes no request.
func HistoryOf(f *flow.Func) *History {
	h := &History{Func: f, changes: map[*flow.Value][]Change{}}
	for _, e := range f.Events {
		if e.Kind == model.Requested {
			h.Requests = append(h.Requests, byObject(f, e)...)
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

// byObject splits a request by the objects that it can be for, since each has a history of its own.
func byObject(f *flow.Func, e *flow.Event) (requests []model.Request) {
	const maxObjects = 4
	whole := model.RequestOf(f, e)
	if whole.Object.Kind != summary.Choice || !f.Every(whole.Object, e.Cond, func(c flow.Case) bool {
		part := *e
		part.Cond = c.Cond
		requests = append(requests, model.RequestOf(f, &part))
		return len(requests) <= maxObjects
	}) {
		return []model.Request{whole}
	}
	return requests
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
		case c.Certain() && !c.Repeat && len(c.Path) > 0 && h.Overlap(c.Cond, under) && (next < 0 || !c.isMutationOf(h.Requests[next])):
			pending = append(pending, c)
		}
		if under == bdd.False {
			break
		}
	}
	slices.Reverse(pending)
	return pending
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

// isMutationOf reports whether the mutate function of a CreateOrUpdate makes the change, which is thus not left pending.
func (c Change) isMutationOf(r model.Request) bool {
	return r.Verb == model.CreateOrUpdate && r.Object == c.Object && r.Instr == c.Instr
}

// Built returns the assignment or the call that gave the object of a request all its fields at once, and those fields.
func (h *History) Built(r model.Request) (at *flow.Event, content *flow.Value) {
	for _, e := range slices.Backward(flow.During(h.Events, 0, r.Time)) {
		switch {
		case e.Kind == flow.Write && e.Args[0] == r.Object:
			return e, e.Args[1]
		case e.Kind == flow.Called && r.Object.Kind == summary.Fresh && r.Object.Source == nil && e.Time < r.Object.Time:
			return e, r.Object.Args[0]
		case e.Kind == model.Requested && e.Args[0] == r.Object:
			return nil, nil
		}
	}
	return nil, nil
}

// InMetadata reports whether the change is to one of the given fields of the metadata.
func (c Change) InMetadata(fields ...string) bool {
	return c.In(model.Meta.Name) && len(c.Path) > 1 && slices.Contains(fields, c.Path[1].Name)
}

// RunsUnknownCode reports whether the call that makes a request goes on to call a function that is not in sight.
func (h *History) RunsUnknownCode(request *flow.Event) bool {
	return slices.ContainsFunc(flow.During(h.Events, request.Time, h.Now()), func(e *flow.Event) bool {
		return e.Instr == request.Instr && (e.Kind == flow.Hidden || e.Kind.IsCallback())
	})
}
