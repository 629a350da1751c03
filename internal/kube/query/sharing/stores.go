package sharing

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// stores are the ways in which a function puts maps into API structs.
type stores struct {
	*flow.Func
	// direct are those that name the field, by map. pointers are the same for the structs that hold maps.
	direct, pointers map[*flow.Value][]holder
	// structs are assignments of whole structs, which take along whatever maps those hold.
	structs []*flow.Event
	known   map[*flow.Value][]*holder
}

func storesOf(f *flow.Func) *stores {
	s := &stores{Func: f, direct: map[*flow.Value][]holder{}, pointers: map[*flow.Value][]holder{}, known: map[*flow.Value][]*holder{}}
	for _, e := range f.Events {
		switch {
		case e.Repeat:
		case e.Kind == flow.Called && e.Call.Summary != nil && e.Call.Result != nil:
			s.add(e, e.Call.Result, nil, 0)
		case e.Kind == flow.Write:
			if s.add(e, e.Args[1], e.Args[0], 0); e.Args[1].Type.Is(summary.Struct) {
				s.structs = append(s.structs, e)
			}
		}
	}
	return s
}

// add notes the maps in v, and in what a callee has built in it. v is at place, if that is not nil.
func (s *stores) add(e *flow.Event, v, place *flow.Value, depth int) {
	const deepest = 10
	if depth > deepest || v.Type.Scalar() {
		return
	}
	for _, c := range s.Cases(v, e.Cond) {
		v := c.Value
		if v.Kind == summary.Fresh && v.Type.Is(summary.Pointer) && place != nil && model.InObject(place.Field()) {
			s.pointers[v] = append(s.pointers[v], holder{place: place, event: e})
		}
		switch {
		case v.Type.Is(summary.Map):
			if place != nil && place.Kind == summary.Address && model.InObject(place.Field()) {
				s.direct[v] = append(s.direct[v], holder{place: place, event: e})
			}
		case v.Kind == summary.Fresh && v.Source == nil && v.Type.Is(summary.Pointer) && (v.Time > e.Time || !e.Own()):
			s.add(e, v.Args[0], v, depth+1)
		case v.Kind == summary.Record:
			for i, field := range v.Fields {
				var inner *flow.Value
				if place != nil && !field.Ghost() {
					inner = s.Address(place, field)
				}
				s.add(e, v.Args[i+1], inner, depth+1)
			}
		}
	}
}

// holders lists the fields that have the map m at any time, each once and in the order in which they get it.
func (s *stores) holders(m *flow.Value) []*holder {
	if holders, ok := s.known[m]; ok {
		return holders
	}
	t := &tracker{Func: s.Func, m: m}
	if origin := s.originOf(m); origin != nil {
		t.holders = append(t.holders, &holder{place: origin})
	}
	direct := s.direct[m]
	for _, e := range s.structs {
		for ; len(direct) > 0 && direct[0].event.Time <= e.Time; direct = direct[1:] {
			t.store(direct[0].place, direct[0].event)
		}
		t.copyStruct(e)
	}
	for _, h := range direct {
		t.store(h.place, h.event)
	}
	for _, h := range t.holders {
		h.selects = s.selectorOwner(h.place)
	}
	s.known[m] = t.holders
	return t.holders
}

// selectorOwner returns the outermost struct that has the place as its selector, or nil.
func (s *stores) selectorOwner(place *flow.Value) *flow.Value {
	switch field, pointers := place.Field(), s.pointers[place.Object()]; {
	case field.Name == kube.SelectorField:
		return place.Root()
	case !field.Owner.Named(kube.LabelSelector):
		return nil
	case len(pointers) > 0:
		return pointers[0].place.Root()
	}
	return place.Root()
}

// A tracker follows one map through a function.
type tracker struct {
	*flow.Func
	m       *flow.Value
	holders []*holder
}

// store returns the holder at a place that an event gives the map.
func (t *tracker) store(place *flow.Value, e *flow.Event) *holder {
	i := slices.IndexFunc(t.holders, func(h *holder) bool { return h.place == place })
	if i < 0 && len(t.holders) > 0 && t.holders[0].event == nil && e.Kind == flow.Write && holding(t.Func, place, t.m, e.Time, e.Cond) != bdd.False {
		i = 0 // it was there from the start
	}
	if i >= 0 {
		t.holders[i].restored = true
		return t.holders[i]
	}
	h := &holder{place: place, event: e, pos: ssautil.Pos(e.Instr)}
	h.copied = e.Kind == flow.Write && e.Args[0] == h.variable()
	t.holders = append(t.holders, h)
	return h
}

// copyStruct adds the holders that an assignment of a whole struct makes.
func (t *tracker) copyStruct(e *flow.Event) {
	name := e.Args[1].Type.Name
	for _, source := range slices.Clone(t.holders) {
		path := source.place.Path()
		i := slices.IndexFunc(path, func(field *flow.Field) bool { return name != "" && field.Owner.Named(name) })
		if i < 0 {
			continue
		}
		place := t.Address(e.Args[0], path[i:]...)
		if place == source.place || holding(t.Func, place, t.m, e.Time+1, e.Cond) == bdd.False {
			continue
		}
		if made := t.store(place, e); source.isCopiedBy(e) {
			source.copies = append(source.copies, made)
			if literal, ok := source.variable().Source.(*ssa.Alloc); ok && literal.Comment == "complit" && made.event == e {
				made.pos = source.pos
			}
			made.literal = made.literal || !source.copied || source.literal
		}
	}
}

// originOf returns the field of the object in which a map came into the function, or nil.
func (s *stores) originOf(m *flow.Value) *flow.Value {
	switch {
	case model.InObject(m.Field()):
		return m
	case m.Home == nil || !model.InObject(m.Home.Field()):
	case m.Kind == summary.Echo || m.Kind == summary.Blur:
		return m.Home
	// A deep copy may have been made only to take its parts.
	case m.Kind == summary.Copy && slices.ContainsFunc(s.direct[m], func(h holder) bool { return outermost(h.place) == outermost(m.Home) }):
		return m.Home
	}
	return nil
}

func outermost(place *flow.Value) *flow.Value {
	for outer := range query.Outwards(place) {
		place = outer
	}
	return place
}

// isDropped reports whether a holder lies in a struct that fields have pointed to, and none does any more at a write.
func (s *stores) isDropped(h *holder, write *flow.Event) bool {
	object := h.place.Object()
	return len(s.pointers[object]) > 0 && !slices.ContainsFunc(s.pointers[object], func(field holder) bool {
		return field.event.Time > write.Time || holding(s.Func, field.place, object, write.Time, write.Cond) != bdd.False
	})
}

// holding returns the part of under on which m is at place, just before the given time.
func holding(f *flow.Func, place, m *flow.Value, time int, under flow.Cond) flow.Cond {
	for _, c := range f.Cases(f.Load(place, time), under) {
		if c.Value == m {
			return c.Cond
		}
	}
	return bdd.False
}
