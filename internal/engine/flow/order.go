package flow

import (
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A slice or string that is built in the order of a map holds an Unordered mark of its own.
// The mark travels with what is made of it, and a sort at any time settles it.

// Unorder returns a new Unordered mark.
func (f *Func) Unorder(trail *Trail) *Value {
	f.unordered = true
	return f.Mark(Unordered, nil, trail)
}

// HasUnordered reports whether any value of the function has an Unordered mark.
func (f *Func) HasUnordered() bool { return f.unordered }

// KeepsOrder reports whether the order of what v is made of shows in v.
func KeepsOrder(v *Value) bool {
	return v.Kind != summary.Closure && (v.Kind != summary.Derived || v.Tag != Opaque && v.Tag != Length)
}

// Disorder lists the Unordered marks anywhere in v, settled or not.
func (f *Func) Disorder(v *Value, time int) []*Value { return f.marksIn(v, time, KeepsOrder) }

// DisorderWhere is Disorder without what v is made of only on other paths than under.
func (f *Func) DisorderWhere(v *Value, time int, under Cond) (marks []*Value) {
	if len(f.Disorder(v, time)) == 0 {
		return nil // spares the work on conditions
	}
	roots := []*Value{v}
	for i := 0; i < len(roots) && i < maxWalk/8; i++ {
		marks = append(marks, f.marksIn(roots[i], time, func(part *Value) bool {
			narrowed := f.narrowTo(part, under)
			if narrowed != part && !slices.Contains(roots, narrowed) {
				roots = append(roots, narrowed)
			}
			return narrowed == part && KeepsOrder(part)
		})...)
	}
	return marks
}

// OwnDisorder is Disorder without the lists in the fields of a slice's elements.
func (f *Func) OwnDisorder(v *Value, time int) []*Value {
	if !v.Type.Is(summary.Slice) {
		return f.Disorder(v, time)
	}
	return f.marksIn(v, time, func(v *Value) bool { return KeepsOrder(v) && !v.Type.Is(summary.Struct) })
}

func (f *Func) marksIn(v *Value, time int, enter func(*Value) bool) (marks []*Value) {
	if f.unordered {
		f.Walk(v, time, func(v *Value) bool {
			if v.Marked(Unordered) {
				marks = append(marks, v)
			}
			return enter(v)
		})
	}
	return marks
}

// Order returns the mark that makes the order of v's elements random, or nil.
func (f *Func) Order(v *Value, time int) *Value {
	for _, mark := range f.OwnDisorder(v, time) {
		if !mark.Settled {
			return mark
		}
	}
	return nil
}

// Sortable lists the marks that a sort of v may settle. A list that is read
// through an index is often unknown, and may then be any that an element was given.
func (f *Func) Sortable(v *Value, time int) []*Value {
	marks := f.OwnDisorder(v, time)
	if !f.unordered || !v.Type.Is(summary.Slice) || v.Type.Element() == nil ||
		!slices.ContainsFunc(f.Cases(v, bdd.True), func(c Case) bool { return c.Value.Kind == summary.Unknown }) {
		return marks
	}
	element := v.Type.Element()
	for _, e := range During(f.Events, 0, time) {
		if e.Kind != Write || !e.Args[0].indexed || e.Args[0].Field() == nil {
			continue
		}
		if t := e.Args[0].Field().Type; t.Is(summary.Slice) && t.Element().Is(element.Shape) && t.Element().Name == element.Name {
			marks = append(marks, f.OwnDisorder(e.Args[1], time)...)
		}
	}
	return marks
}

// Settle records that v is, or may be, put in order.
func (f *Func) Settle(v *Value) {
	for _, mark := range f.Sortable(v, f.Now()) {
		mark.Settled = true
	}
	if v.Kind != summary.Mark {
		v.Settled = true
	}
}

// orderFrom returns what a list that is built in the loop must hold to have the loop's order.
func (f *Func) orderFrom(loop *Loop) *Value {
	if !loop.order.Marked(Unordered) {
		return loop.order
	}
	trail := *loop.order.Trail
	mark := f.Unorder(&trail)
	mark.Text = loop.order.Text
	return mark
}

// walked returns an indexed slice. A loop that walks it inherits its lack of order.
func (x *executor) walked(slice, index ssa.Value) *Value {
	v := x.value(slice)
	if x.loop == nil || x.loop.order != nil || !x.countsPasses(index) {
		return v
	}
	// The library checks the fields of its own types when they are set.
	plain := v.Field() == nil || v.Field().Ghost() || !v.Field().Owner.Has(^summary.Traits(0))
	if x.loop.order = x.Order(v, x.Now()); x.loop.order == nil && v.Root().Kind == summary.Input && v.Type.Is(summary.Slice) && plain && !v.indexed {
		x.loop.order = v // only the callers know
	}
	return v
}

// countsPasses reports whether index is a counter of the innermost loop.
func (x *executor) countsPasses(index ssa.Value) bool {
	switch index := index.(type) {
	case *ssa.Phi:
		return x.regionOf[index.Block().Index] == x.regionOf[x.block.Index]
	case *ssa.BinOp:
		return index.Block().Comment == "rangeindex.loop" && x.regionOf[index.Block().Index] == x.regionOf[x.block.Index]
	}
	return false
}

// fillInOrder marks a slice of which each pass of a loop without order sets the next element.
func (x *executor) fillInOrder(address ssa.Value, place *Value) {
	if x.loop == nil || x.loop.order == nil || place.Root().Time >= x.loop.Start {
		return
	}
	if field, ok := address.(*ssa.FieldAddr); ok {
		address = field.X
	}
	// Only a slice that was made empty takes its order from the loop.
	if element, ok := address.(*ssa.IndexAddr); ok && x.countsPasses(element.Index) && place.Object().Kind == summary.Fresh {
		if held := x.Address(place.Object(), heldField); len(held.Writes()) == 0 && x.Order(place.Object(), x.Now()) == nil {
			x.Set(held, x.orderFrom(x.loop))
		}
	}
}

// accumulated marks v if storing it makes what is at place grow in the order of a map.
func (f *Func) accumulated(place, v *Value) *Value {
	for loop := f.loop; loop != nil; loop = loop.Parent {
		switch {
		case loop.order == nil || !place.fixedBefore(loop.Start):
		case v.Kind == summary.Record && len(v.Fields) > 0 && v.Fields[0].Name == entryValue.Name:
			entry := f.Read(place)
			if value := f.grown(v.Args[1], loop, writesTo(place), entry, f.Part(entry, entryValue)); value != v.Args[1] {
				v = f.Record(v, v.Fields[:1], value)
			}
		case v.Type.Is(summary.Slice) || v.Type.Is(summary.String):
			v = f.grown(v, loop, writesTo(place), f.Read(place))
		}
	}
	return v
}

// fixedBefore reports whether nothing that was computed from the given time on decides where the place is.
func (v *Value) fixedBefore(time int) bool {
	for ; v.Parent() != nil; v = v.Parent() {
		if len(v.Args) > 1 && v.Args[1].Kind != summary.Const && v.Args[1].Time >= time {
			return false
		}
	}
	return v.Time < time
}

// nextPass returns v as the variable phi takes it along the current edge, which may lead into a loop's next pass.
func (x *executor) nextPass(phi *ssa.Phi, v *Value) *Value {
	loop := x.loop
	for r := x.regionOf[x.block.Index]; r != x.whole; r, loop = r.parent, loop.Parent {
		if r.header == phi.Block() {
			return x.grown(v, loop, x.changesOf(phi), x.value(phi))
		}
	}
	return v
}

// A changeList gives the conditions under which a loop's pass, begun at the given time, has already changed a list.
type changeList func(since int) []Cond

func writesTo(place *Value) changeList {
	return func(since int) (conds []Cond) {
		for _, e := range During(place.Writes(), since, math.MaxInt) {
			conds = append(conds, e.Cond)
		}
		return conds
	}
}

func (x *executor) changesOf(phi *ssa.Phi) changeList {
	return func(since int) (conds []Cond) {
		i := slices.Index(phi.Block().Instrs, ssa.Instruction(phi))
		for _, e := range x.arriving[phi.Block().Index] {
			for _, c := range x.Cases(e.phis[i], e.cond) {
				if c.Value.Time > since {
					conds = append(conds, c.Cond)
				}
			}
		}
		return conds
	}
}

// grown marks v with the loop's order if v is one of old with something added.
func (f *Func) grown(v *Value, loop *Loop, changes changeList, old ...*Value) *Value {
	if loop.order == nil || !v.Type.Is(summary.Slice) && !v.Type.Is(summary.String) || !f.extends(v, old, loop, changes) {
		return v
	}
	if slices.ContainsFunc(f.OwnDisorder(v, f.Now()), func(mark *Value) bool {
		return loop.order.Marked(Unordered) && mark.Time >= loop.Start && !mark.Settled && mark.Trail.Site == loop.order.Trail.Site
	}) {
		return v
	}
	order := f.orderFrom(loop)
	if v.Type.Is(summary.String) {
		return f.Derive(Mixed, v.Type, v, order)
	}
	nothing := f.Fresh(v.Type, f.Record(f.Unknown(nil), []*Field{heldField}, order))
	nothing.Args = append(nothing.Args, f.Int(0))
	return f.Derive(Append, v.Type, v, nothing)
}

// extends reports whether, on some path, v is one of old with more in it, and has not been sorted since.
func (f *Func) extends(v *Value, old []*Value, loop *Loop, changes changeList) bool {
	seen, oneKey := map[*Value]bool{}, bdd.False
	// What grows under only one key grows once, and so in no order.
	once := func(c Cond) bool {
		if oneKey == bdd.False {
			oneKey = f.oneKey(loop, c, changes)
		}
		return f.Implies(c, oneKey)
	}
	var reaches func(part *Value, added bool) bool
	reaches = func(part *Value, added bool) bool {
		switch {
		case part.Settled || seen[part] || len(seen) > maxWalk:
			return false
		case slices.Contains(old, part):
			// What a filter returns is empty if its argument is.
			if added || part == v || !v.Type.Is(summary.Slice) {
				return added
			}
			fills := f.And(f.Empty(part, f.Now()), f.Empty(v, f.Now()).Not())
			return f.Overlap(f.path, fills) && !once(f.And(f.path, fills))
		}
		seen[part] = true
		sources, adds := f.sourcesOf(part)
		adds = adds && !once(part.Cond)
		return slices.ContainsFunc(sources, func(source *Value) bool { return reaches(source, added || adds) })
	}
	return reaches(v, false)
}

// oneKey returns the test of this pass's key against a constant that holds under c.
// It returns false if there is none, or if the list also changes for other keys.
func (f *Func) oneKey(loop *Loop, c Cond, changes changeList) Cond {
	var key *Value
	for _, e := range slices.Backward(During(f.Events, loop.Start, f.Now())) {
		if e.Kind != Compared || e.Loop != loop || !e.Args[0].Marked(MapKey) || e.Args[1].Kind != summary.Const {
			continue
		}
		if key != nil && key != e.Args[0] {
			break
		}
		key = e.Args[0]
		if test := f.Equal(key, e.Args[1]); f.Implies(c, test) {
			elsewhere := slices.ContainsFunc(changes(key.Time), func(change Cond) bool { return !f.Overlap(change, test) })
			return f.And(test, truth(!elsewhere))
		}
	}
	return bdd.False
}

// sourcesOf returns the lists or texts that v is made of, and whether it is surely longer than each.
func (f *Func) sourcesOf(v *Value) (sources []*Value, adds bool) {
	switch {
	case v.Kind == summary.Choice:
		return v.Args, false
	case v.Kind == summary.Derived && v.Tag == Mixed:
		// A function may as well replace or trim, unless it stores the result where it found the text.
		_, call := f.instr.(ssa.CallInstruction)
		return v.Args, len(v.Args) > 1 && (v.Text == "" || call)
	case v.Kind == summary.Derived && v.Tag != Holds && KeepsOrder(v):
		return v.Args, true
	case v.Kind == summary.Fresh && v.Args[0].Kind == summary.Record:
		// A summary says only what a slice holds.
		if held := f.Part(v.Args[0], heldField); held.Tag == Holds {
			return held.Args, len(held.Args) > 1
		}
	}
	return nil, false
}
