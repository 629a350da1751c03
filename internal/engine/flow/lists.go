package flow

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A list that is spelled out is known element by element. One that a loop builds is known by its
// first elements, of which the first that the loop adds stands for all, wherever the index is unknown.

// typical selects, from the content of a slice or a map, that element or entry.
var typical = &Field{Name: "#typical"}

// Append returns head followed by the elements of tail.
func (f *Func) Append(t *Type, head, tail *Value) *Value {
	v := f.Derive(Append, t, head, tail)
	for loop := f.loop; loop != nil; loop = loop.Parent {
		if !loop.counted {
			v.Int = inLoop
		}
	}
	return v
}

// inLoop is the Int of an Append that stands for any number of them.
const inLoop = 1

// Slice returns what is left of a slice from the index low on, which may be nil for an unknown one.
func (f *Func) Slice(t *Type, v, low *Value) *Value {
	if low == nil || low.Kind != summary.Const {
		low = f.Unknown(intType)
	}
	return f.Derive(Sliced, t, v, low)
}

// isFollowed reports whether the elements of a container are worth telling apart: they have code or an identity.
func isFollowed(container *Type) bool {
	element := container.Element()
	return element.Is(summary.Func) || element.Is(summary.Interface) || element.Is(summary.Pointer) || element.Is(summary.Struct)
}

// count returns the length of a slice as a choice among constants, or nil. Unless it must be
// exact, a loop is taken to make no more passes than have run.
func (f *Func) count(v *Value, exact bool) *Value {
	const deepest = 8
	switch {
	case v.Kind == summary.Zero:
		return f.Int(0)
	case v.Kind == summary.Fresh && len(v.Args) > 1 && v.Args[1].Kind == summary.Const:
		return v.Args[1]
	case v.Kind != summary.Choice && (v.Tag != Append || exact && v.Int == inLoop) || v.depth > deepest:
		return nil
	}
	key := sharedKey{kind: summary.Const, text: Length, a: v, n: int64(truth(exact))}
	if n, known := f.shared[key]; known {
		return n
	}
	var n *Value
	if a, b := f.count(v.Args[0], exact), f.count(v.Args[1], exact); a != nil && b != nil && a.depth+b.depth < deepest {
		if v.Kind == summary.Choice {
			n = f.Choice(v.Cond, a, b)
		} else {
			n = f.byCount(a, func(k int64) *Value { return f.byCount(b, func(more int64) *Value { return f.Int(k + more) }) })
		}
	}
	f.shared[key] = n
	return n
}

func (f *Func) byCount(n *Value, each func(int64) *Value) *Value {
	if n.Kind == summary.Choice {
		return f.Choice(n.Cond, f.byCount(n.Args[0], each), f.byCount(n.Args[1], each))
	}
	return each(n.Int)
}

// knownLength returns the length of a slice that is a table, or nil.
func (f *Func) knownLength(v *Value) *Value {
	if !v.Type.Is(summary.Slice) || !isFollowed(v.Type) && v.Kind != summary.Fresh {
		return nil
	}
	if n := f.count(v, true); n != nil || v.Kind == summary.Choice || v.Type.Element().Has(^summary.Traits(0)) {
		return n
	}
	if s := f.shapeOf(v); s.sized {
		return f.Int(s.length)
	}
	return nil
}

// appended returns an element of the result of an append, or nil if nothing is known of it.
func (f *Func) appended(list, index *Value) *Value {
	head, tail := list.Args[0], list.Args[1]
	switch n := f.count(head, false); {
	case index == f.Int(0):
		return f.Choice(f.Empty(head, list.Time), f.Element(tail, 0, list.Time), f.Element(head, 0, list.Time))
	case !isFollowed(list.Type):
		return nil
	case index.Kind == summary.Const && n != nil:
		return f.byCount(n, func(k int64) *Value {
			if index.Int < k {
				return f.Element(head, int(index.Int), list.Time)
			}
			return f.Element(tail, int(index.Int-k), list.Time)
		})
	case index.Kind == summary.Const:
		return nil
	}
	return f.typicalOf(list, list.Time)
}

// typicalOf returns the element that stands for all of a slice.
func (f *Func) typicalOf(list *Value, time int) *Value {
	return f.share(sharedKey{kind: summary.Part, text: typical.Name, a: list}, func() *Value {
		switch {
		case list.Crowded() || list.Kind == summary.Zero:
		case list.Kind == summary.Choice:
			return f.Choice(list.Cond, f.typicalOf(list.Args[0], time), f.typicalOf(list.Args[1], time))
		case list.Tag == Append && (list.Int == inLoop || list.Args[1].Kind != summary.Fresh):
			return f.Choice(f.Empty(list.Args[0], list.Time), f.Element(list.Args[1], 0, list.Time), f.typicalOf(list.Args[0], list.Time))
		case list.Tag == Append || list.Tag == Sliced:
			return f.typicalOf(list.Args[0], list.Time)
		case list.Kind == summary.Fresh:
			if v := recorded(list.Args[0], typical.Name); v != nil {
				return v
			}
		default:
			return f.Element(list, 0, time)
		}
		return f.Unknown(list.Type.Element())
	})
}

// recorded returns a field that a Record has of its own, or nil.
func recorded(v *Value, name string) *Value {
	for i := 0; v.Kind == summary.Record && i < len(v.Fields); i++ {
		if v.Fields[i].Name == name {
			return v.Args[i+1]
		}
	}
	return nil
}

// slicedAddress returns the address of an element of a Sliced value, in the slice that it is cut from.
func (f *Func) slicedAddress(v, index *Value) *Value {
	low := v.Args[1]
	if low.Kind == summary.Const {
		return f.address(v.Args[0], selector{index: f.Plus(index, low.Int)})
	}
	return f.address(v.Args[0], selector{index: f.share(sharedKey{kind: summary.Derived, text: Sliced, a: low, b: index}, func() *Value { return f.Unknown(intType) })})
}

// entryOf returns what a lookup in a map finds, given a write under a key that may or may not be the same.
// It returns nil if that is not followed.
func (f *Func) entryOf(write *Event, place *Value) *Value {
	m, key, written := place.Parent(), place.Args[1], write.Args[0].Args[1]
	if !m.Type.Is(summary.Map) || !isFollowed(m.Type) || write.Kind != Write || m.Root().Kind != summary.Fresh || f.repeat || key.Kind == summary.Const && written.Kind == summary.Const {
		return nil
	}
	otherwise := f.Unknown(m.Type.Element())
	if earlier, _ := lastWrite(place, write.Time); earlier != nil {
		otherwise = f.whole(place, write.Time)
	}
	switch {
	case write.Repeat:
		return otherwise
	case written.Kind == summary.Const && key.Type.Scalar():
		return f.Choice(f.meet(write.Cond, f.Equal(key, written)), write.Args[1], otherwise)
	case write.Loop == nil || write.Loop.Within(f.loop):
		return nil
	}
	return f.Choice(write.Cond, f.foundBy(key, write), otherwise)
}

// foundBy returns the entry that a write has made. Under the key of a range, each pass finds another.
func (f *Func) foundBy(key *Value, write *Event) *Value {
	if key.Marked(MapKey) {
		for _, c := range f.Cases(f.Stored(write), write.Cond) {
			c.Value.Root().foundAt = max(c.Value.Root().foundAt, key.Time)
		}
	}
	return write.Args[1]
}

// Shallow tags the Copy of a slice or a map that shares what its elements refer to.
const Shallow = "shallow"

// Clone returns a shallow copy of a slice or a map as it is now.
func (f *Func) Clone(v *Value, trail *Trail) *Value {
	copied := f.Copy(v, trail)
	if copied.Kind == summary.Copy && copied != v {
		copied.Tag = Shallow
	}
	return copied
}

// AllElements lists what a slice holds at the given time, each with the condition under which it does.
// Of a list that is not spelled out, that is its first element.
func (f *Func) AllElements(list *Value, time int) (elements []Case) {
	n := f.count(list, false)
	if n == nil {
		return []Case{{Value: f.Element(list, 0, time), Cond: f.Empty(list, time).Not()}}
	}
	for i := range maxPasses {
		there := f.Less(f.Int(int64(i)), n)
		if there == bdd.False {
			break
		}
		elements = append(elements, Case{Value: f.Element(list, i, time), Cond: there})
	}
	return elements
}
