package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/summary"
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

// Settle records that v is, or may be, put in order.
func (f *Func) Settle(v *Value) {
	for _, mark := range f.OwnDisorder(v, f.Now()) {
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
			if value := f.grown(v.Args[1], loop, entry, f.Part(entry, entryValue)); value != v.Args[1] {
				v = f.Record(v, v.Fields[:1], value)
			}
		case v.Type.Is(summary.Slice) || v.Type.Is(summary.String):
			v = f.grown(v, loop, f.Read(place))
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
			return x.grown(v, loop, x.value(phi))
		}
	}
	return v
}

// grown marks v with the loop's order if v is one of old with something added.
func (f *Func) grown(v *Value, loop *Loop, old ...*Value) *Value {
	if loop.order == nil || !v.Type.Is(summary.Slice) && !v.Type.Is(summary.String) || !f.extends(v, old, loop) {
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
func (f *Func) extends(v *Value, old []*Value, loop *Loop) bool {
	seen, oneKey := map[*Value]bool{}, f.oneKey(loop)
	var reaches func(part *Value, added bool) bool
	reaches = func(part *Value, added bool) bool {
		switch {
		case part.Settled || seen[part] || len(seen) > maxWalk:
			return false
		case slices.Contains(old, part):
			// What a filter returns is empty if its argument is.
			return added || part != v && v.Type.Is(summary.Slice) && f.Overlap(f.And(f.path, oneKey.Not()), f.And(f.Empty(part, f.Now()), f.Empty(v, f.Now()).Not()))
		}
		seen[part] = true
		sources, adds := f.sourcesOf(part)
		adds = adds && !f.Implies(part.Cond, oneKey)
		return slices.ContainsFunc(sources, func(source *Value) bool { return reaches(source, added || adds) })
	}
	return reaches(v, false)
}

// oneKey returns the condition under which this pass has the only key that the loop looks for.
// What happens under it happens once, and so in no order.
func (f *Func) oneKey(loop *Loop) Cond {
	var test *Event
	for _, e := range slices.Backward(f.Events) {
		switch {
		case e.Time < loop.Start:
		case e.Kind != Compared || e.Loop != loop || !e.Args[0].Marked(MapKey) || e.Args[1].Kind != summary.Const:
			continue
		case test == nil:
			test = e
			continue
		case test.Args[0] == e.Args[0]:
			return bdd.False
		}
		break
	}
	if test == nil {
		return bdd.False
	}
	return f.Equal(test.Args[0], test.Args[1])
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
