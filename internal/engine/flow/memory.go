package flow

import (
	"slices"
	"sort"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Memory is a log of writes, each under the condition of its path. A read folds the
// log into a Choice, so nothing is merged where paths join, and the past stays readable.

// A cell is the log of one place.
type cell struct {
	writes     []*Event
	firstBelow int      // the time of the first write to a part of the place
	written    []*Value // the parts that have been written
}

// A family is the places that differ only in their indices, and so may be one.
type family struct {
	writes, loose []*Event // loose ones have an index that may equal any other
	firstBelow    int
	members       map[string]*family
}

func (v *Value) kin() *family {
	if v.family != nil {
		return v.family
	}
	if v.Parent() == nil {
		v.family = new(family)
		return v.family
	}
	parent, name := v.Parent().kin(), "[]"
	if v.Field() != nil {
		name = v.Field().Name
	}
	if v.Kind == summary.Address {
		name = "&" + name
	}
	if v.family = parent.members[name]; v.family == nil {
		if v.family = new(family); parent.members == nil {
			parent.members = map[string]*family{}
		}
		parent.members[name] = v.family
	}
	return v.family
}

// exact reports whether the place differs from every other exact one. Integer indices of
// an unknown slice are not exact: the two passes of a loop stand for all its elements.
func (v *Value) exact() bool {
	literal := v.Root().Kind == summary.Fresh && len(v.Root().Args) > 1 && v.Root().Args[1].Kind == summary.Const
	for ; v.indexed; v = v.Args[0] {
		if len(v.Args) > 1 && (v.Args[1].Kind != summary.Const || v.Args[1].Type == intType && !literal) {
			return false
		}
	}
	return true
}

func (v *Value) log() *cell {
	if v.cell == nil {
		v.cell = new(cell)
		if v.Kind == summary.Address {
			parent := v.Args[0].log()
			parent.written = append(parent.written, v)
		}
	}
	return v.cell
}

// Store writes v to place, as the program does.
func (f *Func) Store(place, v *Value) { f.write(Write, place, v) }

// Set writes v to place on a model's behalf. It is no change that the program made.
func (f *Func) Set(place, v *Value) { f.write(Quiet, place, v) }

func (f *Func) write(kind *EventKind, place, v *Value) {
	f.writeAs(Event{Kind: kind}, place, v)
}

func (f *Func) writeAs(model Event, place, v *Value) {
	for _, target := range f.Cases(f.notNil(place), f.path) {
		if target.Value.Kind == summary.Zero {
			continue
		}
		e := model
		e.Args, e.Cond = []*Value{target.Value, v}, target.Cond
		if f.loop != nil {
			e.Args[1] = f.accumulated(target.Value, v)
		}
		f.record(&e)
		f.log(&e)
		f.lib.Observe(f, &e)
	}
}

// notNil returns a place without its nil cases. No path goes on after those, and
// reads and writes must agree on that, or such a path would read what a write has replaced.
func (f *Func) notNil(place *Value) *Value {
	if place.Kind != summary.Choice || place.Crowded() {
		return place
	}
	return f.share(sharedKey{kind: summary.Choice, a: place}, func() *Value {
		switch then, otherwise := f.notNil(place.Args[0]), f.notNil(place.Args[1]); {
		case then.Kind == summary.Zero:
			return otherwise
		case otherwise.Kind == summary.Zero:
			return then
		case then != place.Args[0] || otherwise != place.Args[1]:
			return f.Choice(place.Cond, then, otherwise)
		}
		return place
	})
}

func (f *Func) log(e *Event) {
	place := e.Args[0]
	place.log().writes = append(place.log().writes, e)
	if place.indexed {
		kin := place.kin()
		if kin.writes = append(kin.writes, e); !place.exact() {
			kin.loose = append(kin.loose, e)
		}
	}
	for p := place; p.Kind == summary.Address; {
		p = p.Args[0]
		if p.log().firstBelow == 0 {
			p.cell.firstBelow = e.Time
		}
		if p.indexed && p.kin().firstBelow == 0 {
			p.family.firstBelow = e.Time
		}
	}
}

// Read returns what is at place on the current path.
func (f *Func) Read(place *Value) *Value { return f.narrow(f.Load(place, f.Now())) }

// Load returns what was at place just before the given time, on any path.
func (f *Func) Load(place *Value, time int) *Value {
	if place.Kind == summary.Choice {
		return f.loadChoice(place, time)
	}
	before := func(t int) bool { return t != 0 && t < time }
	if place.cell != nil && before(place.cell.firstBelow) || place.indexed && before(place.kin().firstBelow) {
		t := selector{field: Content}.typeIn(place.Type)
		snapshot := f.add(&Value{Kind: summary.Snapshot, Type: t, Args: []*Value{place}})
		snapshot.Time = time
		return snapshot
	}
	return f.whole(place, time)
}

func (f *Func) loadChoice(place *Value, time int) *Value {
	if place.Crowded() {
		return f.Unknown(place.Type.Element())
	}
	if place = f.notNil(place); place.Kind != summary.Choice {
		return f.Load(place, time)
	}
	return f.share(sharedKey{kind: summary.Snapshot, a: place, n: int64(time)}, func() *Value {
		return f.Choice(place.Cond, f.Load(place.Args[0], time), f.Load(place.Args[1], time))
	})
}

// whole is Load without the writes to parts of the place.
func (f *Func) whole(place *Value, time int) *Value {
	last, outer := lastWrite(place, time)
	if last == nil {
		return housed(f.Part(place, Content), place)
	}
	return f.share(sharedKey{kind: summary.Address, a: place, n: int64(last.Time)}, func() *Value {
		if outer != last.Args[0] {
			return f.aliased(last, outer, place)
		}
		v := housed(f.project(last.Args[1], outer, place), place)
		if object := place.Object(); last.Cond == bdd.True || object.Kind == summary.Fresh && last.Cond == object.Cond {
			return v
		}
		return f.Choice(last.Cond, v, f.whole(place, last.Time))
	})
}

// aliased returns what is at place after a write whose index may or may not be that of outer.
func (f *Func) aliased(write *Event, outer, place *Value) *Value {
	otherwise := f.Unknown(place.Type.Element())
	m, written := outer.Parent(), write.Args[0]
	if m == written.Parent() && outer.Field() == nil {
		if entry := f.entryOf(write, outer); entry != nil {
			return f.project(entry, outer, place)
		}
	}
	// One pass of a loop may come back to the entry that another has made.
	if outer != place || m != written.Parent() || m.Kind != summary.Fresh || !m.Type.Is(summary.Map) || !f.repeat || write.Repeat || outer.exact() || written.exact() {
		return otherwise
	}
	if earlier, _ := lastWrite(place, write.Time); earlier != nil && earlier.Loop == write.Loop {
		otherwise = f.whole(place, write.Time)
	}
	return f.Choice(f.meet(write.Cond, f.Maybe()), f.foundBy(outer.Args[1], write), otherwise)
}

// housed notes where a reference lives, so that writes through it can be traced to their object.
func housed(v, place *Value) *Value {
	if v.Kind == summary.Choice && place.Kind == summary.Choice && v.Cond == place.Cond {
		housed(v.Args[0], place.Args[0])
		housed(v.Args[1], place.Args[1])
	}
	if v.Home == nil && v.Type.Nilable() && place.Kind == summary.Address && v.Kind != summary.Input && v.Kind != summary.Mark {
		v.Home = place
		if v.Kind == summary.Choice {
			housed(v.Args[0], place)
			housed(v.Args[1], place)
		}
	}
	return v
}

// lastWrite finds the last write before time that may cover place, and the place or
// ancestor that it covers. That differs from the written place if only an index may be equal.
func lastWrite(place *Value, time int) (last *Event, outer *Value) {
	consider := func(writes []*Event, p *Value) {
		i := sort.Search(len(writes), func(i int) bool { return writes[i].Time >= time })
		if i > 0 && (last == nil || writes[i-1].Time > last.Time) {
			last, outer = writes[i-1], p
		}
	}
	for p := place; ; p = p.Args[0] {
		if p.cell != nil {
			consider(p.cell.writes, p)
		}
		if p.indexed && p.exact() {
			consider(p.kin().loose, p)
		} else if p.indexed {
			consider(p.kin().writes, p)
		}
		if p.Kind != summary.Address {
			return last, outer
		}
	}
}

// project returns the part of v that lands at place when v is written to outer.
func (f *Func) project(v, outer, place *Value) *Value {
	if place == outer {
		return v
	}
	return f.part(f.project(v, outer, place.Args[0]), place.selector())
}

// Writes returns the writes to exactly this place, oldest first.
func (v *Value) Writes() []*Event {
	if v.cell == nil {
		return nil
	}
	return v.cell.writes
}

// Written returns the direct parts of the place that have been written to or below.
func (v *Value) Written() []*Value {
	if v.cell == nil {
		return nil
	}
	return v.cell.written
}

func (v *Value) blurredAt(time int) bool {
	return slices.ContainsFunc(v.Writes(), func(e *Event) bool { return e.Kind == Havoc && e.Args[1].Time == time })
}

// narrow drops the outer choices of v that the current path decides.
func (f *Func) narrow(v *Value) *Value { return f.Narrow(v, f.path) }

// Narrow drops the outer choices of v that a path decides.
func (f *Func) Narrow(v *Value, path Cond) *Value {
	if v.Kind != summary.Choice {
		return v
	}
	f.Try(2*maxOperation, func() {
		for i := 0; v.Kind == summary.Choice && i < maxNarrowing; i++ {
			switch {
			case f.Implies(path, v.Cond):
				v = v.Args[0]
			case !f.Overlap(path, v.Cond):
				v = v.Args[1]
			default:
				return
			}
		}
	})
	return v
}
