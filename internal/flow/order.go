package flow

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// Order returns the Unordered mark in v that has not been settled, or nil.
func (f *Func) Order(v *Value, time int) (mark *Value) {
	if f.unordered {
		f.Walk(v, time, func(v *Value) bool {
			if mark == nil && v.Marked(Unordered) && !v.Settled {
				mark = v
			}
			return mark == nil && KeepsOrder(v)
		})
	}
	return mark
}

// KeepsOrder reports whether the order of what v is made of shows in v.
func KeepsOrder(v *Value) bool {
	return v.Kind != summary.Closure && (v.Kind != summary.Derived || v.Tag != Opaque && v.Tag != Length)
}

// Unorder returns a new Unordered mark.
func (f *Func) Unorder(trail *Trail) *Value {
	f.unordered = true
	return f.Mark(Unordered, nil, trail)
}

// accumulated marks v if storing it makes what is at place grow in the order of a map.
func (f *Func) accumulated(place, v *Value) *Value {
	if place.indexed {
		return v
	}
	for loop := f.loop; loop != nil; loop = loop.Parent {
		if loop.order != nil && place.Root().Time < loop.Start {
			v = f.grown(v, f.Read(place), loop)
		}
	}
	return v
}

// grown marks v with the loop's order if v is old with something added.
func (f *Func) grown(v, old *Value, loop *Loop) *Value {
	if loop.order == nil || !v.Type.Is(summary.Slice) && !v.Type.Is(summary.String) {
		return v
	}
	var adds func(v *Value, depth int) bool
	seen := map[*Value]bool{}
	adds = func(v *Value, depth int) bool {
		if v == old || seen[v] {
			return v == old && depth > 0
		}
		if v.Kind == summary.Derived && KeepsOrder(v) {
			depth++
		} else if v.Kind != summary.Choice {
			return false
		}
		seen[v] = true
		return len(seen) < maxWalk && slices.ContainsFunc(v.Args, func(arg *Value) bool { return adds(arg, depth) })
	}
	if !adds(v, 0) {
		return v
	}
	return f.Ordered(v, loop.order)
}

// Ordered returns the slice or string v with an Unordered mark in it, and otherwise the same.
func (f *Func) Ordered(v, mark *Value) *Value {
	if v.Type.Is(summary.String) {
		return f.Derive(Mixed, v.Type, v, mark)
	}
	nothing := f.Fresh(v.Type, f.Record(f.Unknown(nil), []*Field{heldField}, mark))
	nothing.Args = append(nothing.Args, f.Int(0))
	return f.Derive(Append, v.Type, v, nothing)
}

// HasUnordered reports whether any value of the function has an Unordered mark.
func (f *Func) HasUnordered() bool { return f.unordered }
