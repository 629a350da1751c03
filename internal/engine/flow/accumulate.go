package flow

import (
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// walked returns an indexed slice, and tells the library if the innermost loop walks it.
func (x *executor) walked(slice, index ssa.Value) *Value {
	v := x.value(slice)
	if x.loop != nil && x.loop.Walks == nil && x.countsPasses(index) {
		x.loop.Walks, x.loop.slice = x.lib.Walks(x.Func, v, false), v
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

// fillInOrder tells the library of a new slice of which each pass of a loop sets the next element.
func (x *executor) fillInOrder(address ssa.Value, place *Value) {
	if x.loop == nil || x.loop.Walks == nil || place.Root().Time >= x.loop.Start {
		return
	}
	if field, ok := address.(*ssa.FieldAddr); ok {
		address = field.X
	}
	if element, ok := address.(*ssa.IndexAddr); ok && x.countsPasses(element.Index) && place.Object().Kind == summary.Fresh {
		x.lib.Fills(x.Func, place.Object())
	}
}

// accumulated returns what to store for v, if that may make what is at place grow in a loop.
func (f *Func) accumulated(place, v *Value) *Value {
	for loop := f.loop; loop != nil; loop = loop.Parent {
		switch {
		case loop.Walks == nil || !place.fixedBefore(loop.Start):
		case place.Indexed() && place.Within(loop.slice): // each pass has an element of its own
		case v.Kind == summary.Record && len(v.Fields) > 0 && v.Fields[0].Name == entryValue.Name:
			entry := f.Read(place)
			if value := f.lib.Accumulates(f, v.Args[1], loop, writesTo(place), entry, f.Part(entry, entryValue)); value != v.Args[1] {
				v = f.Record(v, v.Fields[:1], value)
			}
		case v.Type.Is(summary.Slice) || v.Type.Is(summary.String):
			v = f.lib.Accumulates(f, v, loop, writesTo(place), f.Read(place))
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
	return v.Time < time && v.foundAt < time
}

// nextPass returns v as the variable phi takes it along the current edge, which may lead into a loop's next pass.
func (x *executor) nextPass(phi *ssa.Phi, v *Value) *Value {
	loop := x.loop
	for r := x.regionOf[x.block.Index]; r != x.whole; r, loop = r.parent, loop.Parent {
		if r.header == phi.Block() && loop.Walks != nil {
			return x.lib.Accumulates(x.Func, v, loop, x.changesOf(phi), x.value(phi))
		}
	}
	return v
}

// A ChangeList gives the conditions under which a loop's pass, begun at the given time, has already changed a list.
type ChangeList func(since int) []Cond

func writesTo(place *Value) ChangeList {
	return func(since int) (conds []Cond) {
		for _, e := range During(place.Writes(), since, math.MaxInt) {
			conds = append(conds, e.Cond)
		}
		return conds
	}
}

func (x *executor) changesOf(phi *ssa.Phi) ChangeList {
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
