package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A summariser keeps what callers can see of an execution. Until abstractConditions runs,
// the conditions in its summary are still those of the Func.
type summariser struct {
	*Func
	s       *summary.Summary
	returns Cond
	end     int
	results []*Value
	// objects are the nodes of values with an identity, and plain those of values without.
	objects map[*Value]int
	plain   map[plainKey]int
	seenBy  map[*Value]Cond // the paths for which an object's content is exported
	// decisions are the nodes with a condition, outer ones first.
	decisions []int
}

func (f *Func) summarise() *summary.Summary {
	m := &summariser{
		Func: f, s: &summary.Summary{Params: len(f.SSA.Params), Acts: f.acts, Strays: len(f.strays) > 0}, end: f.Now(),
		objects: map[*Value]int{}, plain: map[plainKey]int{}, seenBy: map[*Value]Cond{},
	}
	for _, e := range slices.Backward(f.Events) {
		if e.Kind != Returned {
			continue
		}
		if m.returns = f.join(m.returns, e.Cond); m.results == nil {
			m.results = slices.Clone(e.Args)
		}
		for i, v := range e.Args {
			if v != m.results[i] {
				m.results[i] = f.Choice(f.simplified(e.Cond, m.returns), v, m.results[i])
			}
		}
	}
	if m.returns != bdd.False {
		// An error's few nodes must not fall to the budget.
		m.s.Results = make([]int, len(m.results))
		for i, v := range slices.Backward(m.results) {
			m.s.Results[i] = m.value(v, m.returns, 0)
		}
	}
	m.steps()
	for _, asked := range f.asks {
		m.s.Asks = append(m.s.Asks, m.leaf(asked, bdd.True, 0))
	}
	m.abstractConditions()
	return m.s
}

type needKey struct {
	kind  *EventKind
	note  string
	value *Value
}

type effectKey struct {
	kind  *EventKind
	instr ssa.Instruction
	place *family
}

// A stepList collects the steps of a summary within its bounds.
type stepList struct {
	*summariser
	needs     map[needKey]int
	needCount map[*EventKind]int
	effects   map[effectKey]bool
	perRoot   map[*Value]int
	total     int
	// landmarks counts the effects that are no writes.
	landmarks int
	// mergeable are the steps since the last that could tell two like them apart.
	mergeable map[needKey]int
	// overflown are the objects that have been given up since such a step.
	overflown []*Value
	// hiding is set if there has been none since a Hidden one.
	hiding bool
}

func (m *summariser) steps() {
	l := &stepList{
		summariser: m, needs: map[needKey]int{}, needCount: map[*EventKind]int{}, effects: map[effectKey]bool{},
		perRoot: map[*Value]int{}, mergeable: map[needKey]int{},
	}
	// What a callback is given must be exported before the writes to it can be.
	for _, e := range m.Events {
		if e.Kind == invoke && !e.Repeat && l.Overlap(e.Cond, l.returns) {
			for _, arg := range e.Args[2:] {
				l.value(arg, e.Cond, 1)
			}
		}
	}
	for _, e := range m.Events {
		switch e.Kind.reach {
		case Need, ValueNeed, HeldNeed:
			l.need(e)
		case Effect:
			l.effect(e)
		}
	}
}

func (l *stepList) add(e *Event, kind *EventKind, cond Cond, args ...int) int {
	step := summary.Step{Kind: kind.name, Note: e.Note, Effect: kind.reach == Effect, Loose: e.Loose, Async: e.Async, Cond: cond, Args: args, Stand: e.Stand, Entry: e.Entry}
	if e.inCallback {
		step.Stand = token.NoPos
	}
	if kind.text != "" {
		step.Trail = e.Steps()
	}
	l.s.Steps = append(l.s.Steps, step)
	return len(l.s.Steps) - 1
}

func (l *stepList) need(e *Event) {
	if l.needCount[e.Kind] >= l.bound(maxNeeds) {
		return
	}
	if e.Kind.reach == HeldNeed {
		for _, input := range l.carried(e.Args[0]) {
			if input.fromInput {
				l.forward(e, input, e.Cond)
			}
		}
		return
	}
	if i, ok := l.needs[needKey{e.Kind, e.Note, e.Args[0]}]; !e.Args[0].fromInput || ok && l.s.Steps[i].Cond == bdd.True {
		return
	}
	for _, c := range l.Witnesses(e.Args[0], e.Cond) {
		v := c.Value
		if !v.fromInput || c.Blur != nil {
			continue
		}
		forwarded := l.lib.Forwarded(l.Func, e, v)
		if forwarded == nil {
			continue
		}
		if c.Echo != nil {
			v = l.share(sharedKey{kind: summary.Echo, a: v}, func() *Value { return l.Echo(v, c.Echo.Trail) })
		}
		if e.Kind == Deref || e.Kind == MapWrite {
			// Callers test for nil themselves.
			c.Cond = l.simplified(l.Surely(l.meet(c.Cond, l.NilIn(e.Args[0], c)), e.Cond), l.Nil(v))
		}
		l.forward(forwarded, v, c.Cond)
	}
}

func (l *stepList) forward(e *Event, v *Value, cond Cond) {
	const maxHops = 5
	key := needKey{e.Kind, e.Note, v}
	if i, ok := l.needs[key]; ok {
		l.s.Steps[i].Cond, l.s.Steps[i].Loose = l.join(l.s.Steps[i].Cond, cond), l.s.Steps[i].Loose || e.Loose
	} else if cond != bdd.False && v.Hops() <= maxHops && !(e.Repeat && v.indexed) {
		l.needCount[e.Kind]++
		l.needs[key] = l.add(e, e.Kind, cond, l.leaf(v, cond, 0))
	}
}

// visible reports whether callers can reach v, and so must hear of what happens to it.
func (m *summariser) visible(v *Value) bool {
	root := v.Root()
	for root.Kind == summary.Copy || root.Kind == summary.Echo {
		if _, exported := m.objects[root]; exported {
			return true
		}
		root = root.Args[0].Root()
	}
	_, exported := m.objects[root]
	return root.Kind == summary.Input || exported && root.Kind == summary.Mark
}

func (l *stepList) effect(e *Event) {
	if !l.Overlap(e.Cond, l.returns) {
		return
	}
	if e.Kind == Hidden {
		l.hide()
		return
	}
	if e.Kind != Write && e.Kind != Quiet && e.Kind != Foreign && e.Kind != Havoc {
		if e.Args[0].fromInput && !e.Repeat && l.admit(nil) {
			args := make([]int, len(e.Args))
			for i, arg := range e.Args {
				args[i] = l.value(arg, e.Cond, 1)
			}
			l.add(e, e.Kind, e.Cond, args...)
			l.barrier()
		} else if e.Kind == Overwritten && !e.Repeat {
			l.s.Strays = true
		}
		return
	}
	place := e.Args[0]
	root := place.Root()
	if _, exported := l.objects[root]; root.Kind != summary.Input && (!exported || !l.visible(root) || root.Kind == summary.Fresh) && !l.insideExportedCopy(root) {
		if !isMadeHere(place.Object()) {
			l.hide()
		}
		return
	}
	again := effectKey{e.Kind, e.Instr, place.kin()}
	if e.Repeat && place.indexed && l.effects[again] {
		return
	}
	l.effects[again] = true
	l.write(e, place)
}

// barrier follows an effect for which it matters whether a write comes before or after.
func (l *stepList) barrier() {
	clear(l.mergeable)
	l.overflown, l.hiding = nil, false
}

// hide keeps the place, in the order of the steps, of a write that callers can't name.
func (l *stepList) hide() {
	if l.s.Strays = true; !l.hiding && l.total > 0 {
		l.hiding = true
		l.s.Steps = append(l.s.Steps, summary.Step{Kind: Hidden.name, Effect: true, Cond: bdd.True, Args: []int{l.unknownNode(nil, false)}})
	}
}

// insideExportedCopy reports whether v is a reference within a copy that callers get.
func (m *summariser) insideExportedCopy(v *Value) bool {
	if v.Kind != summary.Copy && v.Kind != summary.Echo || v.Home == nil {
		return false
	}
	owner := v.Home.Root()
	_, exported := m.objects[owner]
	return owner.Kind == summary.Input || exported && owner.Kind != summary.Fresh || m.insideExportedCopy(owner)
}

// eachElement is the note of a write to one element that stands for those of all passes of a loop.
const eachElement = "each"

func (l *stepList) write(e *Event, place *Value) {
	kind := e.Kind
	if kind == Write && place.Root().Kind != summary.Input && !l.insideInput(place) {
		kind = Foreign
	}
	key := needKey{kind: kind, value: place}
	mergeable := kind == Havoc || place.Field() == filled
	if i, ok := l.mergeable[key]; ok && mergeable {
		l.s.Steps[i].Cond = l.Or(l.s.Steps[i].Cond, e.Cond)
		return
	}
	if !l.admit(place) {
		return
	}
	args := []int{l.leaf(place, e.Cond, 0)}
	if kind != Havoc {
		args = append(args, l.value(e.Args[1], l.And(e.Cond, l.returns), 1))
	}
	if e.Loop != nil && place.indexed && kind != Havoc && e.Note == "" {
		e = new(*e)
		e.Note = eachElement
	}
	// A write that is given up later must not seem to come before this one.
	l.overflown = slices.DeleteFunc(l.overflown, func(object *Value) bool { return place.Within(object) })
	if i := l.add(e, kind, e.Cond, args...); mergeable {
		l.mergeable[key] = i
	} else if !place.indexed {
		clear(l.mergeable)
	}
}

func (m *summariser) insideInput(place *Value) bool {
	home := place.Root().Home
	return place.Root().Kind == summary.Echo && home != nil && (home.Root().Kind == summary.Input || m.insideInput(home))
}

// admit counts an effect. Past the bounds, callers only learn that the object is unknown.
func (l *stepList) admit(place *Value) bool {
	if place == nil {
		l.total++
		l.landmarks++
		return l.landmarks <= maxLandmarks
	}
	root := place.Root()
	// A controller's own state must not use up the room for the objects, nor for the error that a deferred function sets.
	matters := root.Type.Has(^summary.Traits(0)) || root.Type.Element().Named("error")
	if l.perRoot[root] < l.bound(maxEffectsPerRoot) && (l.total < l.bound(maxEffects) || matters && l.perRoot[root] < maxEffectsPerRoot/4) {
		l.perRoot[root]++
		l.total++
		return true
	}
	object := place.Object()
	if len(l.overflown) >= maxEffectsPerRoot/4 {
		object = root
	}
	if !slices.Contains(l.overflown, object) {
		l.overflown = append(l.overflown, object)
		l.s.Steps = append(l.s.Steps, summary.Step{Kind: Havoc.name, Note: TooManyWrites, Effect: true, Cond: bdd.True, Args: []int{l.leaf(object, l.returns, 0)}})
	}
	return false
}
