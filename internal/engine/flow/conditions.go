package flow

import (
	"slices"
	"sort"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// literalTest only keys a memo; it is no atom's test.
const literalTest = summary.Less + 1

// An atom says what a variable of the conditions stands for.
type atom testKey

type testKey struct {
	test summary.Test
	a, b *Value
}

func (f *Func) test(key testKey, decide func() Cond) Cond {
	c, ok := f.tests[key]
	if !ok {
		c = decide()
		f.tests[key] = c
	}
	if standIn, ok := f.standIns[c&^1]; ok {
		return standIn ^ c&1
	}
	return c
}

func (f *Func) variable(a atom) Cond {
	f.atoms = append(f.atoms, a)
	return f.NewVar()
}

// Maybe returns a new condition that depends on nothing.
func (f *Func) Maybe() Cond { return f.variable(atom{}) }

func truth(holds bool) Cond {
	if holds {
		return bdd.True
	}
	return bdd.False
}

// Holds returns the condition under which the boolean v is true.
func (f *Func) Holds(v *Value) Cond {
	switch v.Kind {
	case summary.Truth:
		return v.Cond
	case summary.Zero:
		return bdd.False
	}
	key := testKey{test: summary.Holds, a: v}
	return f.test(key, func() Cond {
		if v.Kind == summary.Choice {
			return f.If(v.Cond, f.Holds(v.Args[0]), f.Holds(v.Args[1]))
		}
		return f.variable(atom(key))
	})
}

// Nil returns the condition under which v is nil.
func (f *Func) Nil(v *Value) Cond {
	if v.NonNil || !v.Type.Nilable() {
		return bdd.False
	}
	switch v.Kind {
	case summary.Zero:
		return bdd.True
	case summary.Fresh, summary.Address, summary.Global, summary.Closure, summary.Record, summary.Snapshot:
		return bdd.False
	}
	key := testKey{test: summary.Nil, a: v}
	return f.test(key, func() Cond {
		switch {
		case v.Kind == summary.Choice:
			return f.If(v.Cond, f.Nil(v.Args[0]), f.Nil(v.Args[1]))
		case v.Kind == summary.Copy:
			return f.Nil(v.Args[0])
		case v.Kind == summary.Echo && (v.Type.Is(summary.Map) || v.Type.Is(summary.Slice)):
			return f.Empty(v.Args[0], v.Time)
		case v.Kind == summary.Echo || v.Kind == summary.Blur:
			if literal := f.literal(v.Args[0]); literal != bdd.False {
				return f.And(f.Nil(v.Args[0]), f.And(literal, f.Maybe()).Not())
			}
			return f.Nil(v.Args[0])
		case v.Kind == summary.Derived && v.Tag == Append:
			return f.And(f.Nil(v.Args[0]), f.Empty(v.Args[1], v.Time))
		}
		return f.variable(atom(key))
	})
}

// Empty returns the condition under which the map, slice or string v has length 0 at the given time.
func (f *Func) Empty(v *Value, time int) Cond {
	switch {
	case v.Kind == summary.Zero:
		return bdd.True
	case v.Type.Is(summary.String):
		return f.Equal(v, f.String(""))
	case v.Type.Is(summary.Map):
		return f.Or(f.Nil(v), f.Holds(f.Load(f.Address(v, filled), time)).Not())
	}
	key := testKey{test: summary.Empty, a: v}
	return f.test(key, func() Cond {
		switch {
		case v.Kind == summary.Choice:
			return f.If(v.Cond, f.Empty(v.Args[0], time), f.Empty(v.Args[1], time))
		case v.Kind == summary.Fresh && len(v.Args) > 1:
			return f.Less(v.Args[1], f.Int(1))
		case v.Tag == Sliced && v.Kind == summary.Derived:
			return f.Or(f.Empty(v.Args[0], v.Time), f.variable(atom(key)))
		case v.Kind == summary.Copy || v.Kind == summary.Echo:
			return f.Empty(v.Args[0], v.Time)
		case v.Kind == summary.Blur:
			return f.If(f.literal(v.Args[0]), f.Or(f.Nil(v), f.Maybe()), f.Empty(v.Args[0], v.Time))
		case v.Kind == summary.Derived && v.Tag == Append:
			return f.And(f.Empty(v.Args[0], time), f.Empty(v.Args[1], time))
		}
		return f.Or(f.Nil(v), f.variable(atom(key)))
	})
}

// Len returns the length of v now.
func (f *Func) Len(v *Value) *Value {
	switch {
	case v.Kind == summary.Fresh && len(v.Args) > 1:
		return v.Args[1]
	case v.Kind == summary.Const:
		return f.Int(int64(len(v.Text)))
	}
	if known := f.knownLength(v); known != nil {
		return known
	}
	length := f.share(sharedKey{kind: summary.Derived, text: Length, a: v}, func() *Value { return f.Derive(Length, intType, v) })
	return f.Choice(f.Empty(v, f.Now()), f.Int(0), length)
}

// noLength returns the condition under which v is 0, if it is what Len returns.
func (f *Func) noLength(v *Value) (zero Cond, ok bool) {
	switch {
	case v.Kind == summary.Const && v.Type == intType && v.Int >= 0:
		return truth(v.Int == 0), true
	case v.Kind == summary.Choice && v.Args[0] == f.Int(0) && v.Args[1].Tag == Length:
		return v.Cond, true
	}
	return bdd.False, v.Kind == summary.Derived && v.Tag == Length
}

// totalLength returns the sum of two lengths, or nil if a and b are something else.
func (f *Func) totalLength(a, b *Value) *Value {
	noA, aIsLength := f.noLength(a)
	noB, bIsLength := f.noLength(b)
	if !aIsLength || !bIsLength {
		return nil
	}
	total := f.share(sharedKey{kind: summary.Derived, text: Length, a: a, b: b}, func() *Value { return f.Derive(Length, intType) })
	return f.Choice(f.And(noA, noB), f.Int(0), total)
}

// constant spells a zero number or string as a constant.
func (f *Func) constant(v *Value) *Value {
	switch {
	case v.Kind == summary.Zero && v.Type.Is(summary.Int):
		return f.Int(0)
	case v.Kind == summary.Zero && v.Type.Is(summary.String):
		return f.String("")
	}
	return v
}

// distribute compares case by case, if a or b is a choice and both are small.
func (f *Func) distribute(compare func(a, b *Value) Cond, a, b *Value) (Cond, bool) {
	switch {
	case a.depth+b.depth > maxComparedDepth || min(a.depth, b.depth) > 2:
	case a.Kind == summary.Choice:
		return f.If(a.Cond, compare(a.Args[0], b), compare(a.Args[1], b)), true
	case b.Kind == summary.Choice:
		return f.If(b.Cond, compare(a, b.Args[0]), compare(a, b.Args[1])), true
	}
	return bdd.False, false
}

// Equal returns the condition under which a == b.
func (f *Func) Equal(a, b *Value) Cond {
	if a, b = f.constant(a), f.constant(b); a.Kind == summary.Const || b.Kind != summary.Const && a.id > b.id {
		a, b = b, a
	}
	switch {
	case a == b:
		return bdd.True
	case a.Kind == summary.Const:
		return bdd.False
	case a.Kind == summary.Zero && a.Type.Nilable():
		return f.Nil(b)
	case b.Kind == summary.Zero && b.Type.Nilable():
		return f.Nil(a)
	case a.Type.Is(summary.Bool) && b.Type.Is(summary.Bool):
		return f.If(f.Holds(a), f.Holds(b), f.Holds(b).Not())
	case b.Kind == summary.Const && b.Type == intType:
		return f.And(f.Less(a, f.Int(b.Int+1)), f.Less(a, b).Not())
	}
	key := testKey{summary.Equal, a, b}
	return f.test(key, func() Cond {
		if c, ok := f.distribute(f.Equal, a, b); ok {
			return c
		}
		if b.Kind == summary.Const {
			return f.equalString(key)
		}
		if a.IsSentinel() && b.IsMade() || b.IsSentinel() && a.IsMade() {
			return bdd.False
		}
		return f.If(f.Nil(a), f.Nil(b), f.And(f.Nil(b).Not(), f.variable(atom(key))))
	})
}

// bounds keeps the comparisons of one value with constants consistent with each other.
type bounds struct {
	taken  Cond    // it equals a string that it was compared with
	limits []int64 // ascending
	below  []Cond  // it is less than the limit
}

func (f *Func) equalString(key testKey) Cond {
	v := key.a
	if v.Kind == summary.Derived && key.b.Text == "" {
		if empty, known := f.emptyText(v); known {
			return empty
		}
	}
	if v.bounds == nil {
		v.bounds = new(bounds)
	}
	c := f.variable(atom(key))
	equal := f.And(c, v.bounds.taken.Not())
	v.bounds.taken = f.Or(c, v.bounds.taken)
	return equal
}

// emptyText returns the condition under which a computed string is empty, if its operands tell.
func (f *Func) emptyText(v *Value) (empty Cond, known bool) {
	switch {
	case v.Tag == Concat:
		empty = bdd.True
		for _, piece := range v.Args {
			empty = f.And(empty, f.Equal(piece, f.String("")))
		}
		return empty, true
	case v.IsConversion() && v.Args[0].Type.Is(summary.Slice):
		return f.Empty(v.Args[0], v.Time), true
	}
	return bdd.False, v.Tag == Formatted && hasPlainText(v.Args[0])
}

// hasPlainText reports whether a format is sure to print something of its own.
func hasPlainText(format *Value) bool {
	return format.Kind == summary.Const && format.Text != "" && (format.Text[0] != '%' || strings.Contains(format.Text, " "))
}

// Less returns the condition under which a < b.
func (f *Func) Less(a, b *Value) Cond {
	a, b = f.constant(a), f.constant(b)
	aConst, bConst := a.Kind == summary.Const && a.Type == intType, b.Kind == summary.Const && b.Type == intType
	switch {
	case a == b:
		return bdd.False
	case aConst && bConst:
		return truth(a.Int < b.Int)
	case aConst:
		return f.Less(b, f.Int(a.Int+1)).Not()
	case bConst && a.Kind == summary.Derived && a.Tag == Length && b.Int <= 1:
		return bdd.False
	case bConst && a.Kind == summary.Derived && a.Tag == Sum && a.Args[0].depth <= maxComparedDepth:
		return f.Less(a.Args[0], f.Int(b.Int-a.Int))
	}
	key := testKey{summary.Less, a, b}
	return f.test(key, func() Cond {
		if c, ok := f.distribute(f.Less, a, b); ok {
			return c
		}
		if bConst {
			return f.below(key)
		}
		return f.variable(atom(key))
	})
}

func (f *Func) below(key testKey) Cond {
	if key.a.bounds == nil {
		key.a.bounds = new(bounds)
	}
	b, limit := key.a.bounds, key.b.Int
	i := sort.Search(len(b.limits), func(i int) bool { return b.limits[i] >= limit })
	c := f.variable(atom(key))
	if i < len(b.limits) {
		c = f.And(c, b.below[i])
	}
	if i > 0 {
		c = f.Or(c, b.below[i-1])
	}
	b.limits, b.below = slices.Insert(b.limits, i, limit), slices.Insert(b.below, i, c)
	return c
}

// Plus returns v + n.
func (f *Func) Plus(v *Value, n int64) *Value {
	switch v = f.constant(v); {
	case v.Kind == summary.Const:
		return f.Int(v.Int + n)
	case v.Kind == summary.Derived && v.Tag == Sum:
		v, n = v.Args[0], n+v.Int
	}
	if n == 0 {
		return v
	}
	return f.share(sharedKey{kind: summary.Derived, text: Sum, n: n, a: v}, func() *Value {
		sum := f.Derive(Sum, intType, v)
		sum.Int, sum.depth = n, v.depth
		return sum
	})
}
