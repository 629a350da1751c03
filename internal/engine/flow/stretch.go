package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Stretch is all that a function does in one part of its source, on any path.
//
// A finding needs one path on which something happens. A fix needs the opposite, that something
// happens on none. So here whatever is unknown may happen, and two inputs may be one.
type Stretch struct {
	f      *Func
	Events []*Event
	strays bool
}

// Stretch returns what happens between two positions, in callees too.
func (f *Func) Stretch(from, to token.Pos) Stretch {
	within := func(instr ssa.Instruction) bool { return from <= ssautil.Pos(instr) && ssautil.Pos(instr) < to }
	s := Stretch{f: f, strays: slices.ContainsFunc(f.strays, within)}
	for _, e := range f.Events {
		if within(e.Instr) {
			s.Events = append(s.Events, e)
		}
	}
	return s
}

// Idle reports whether the stretch surely changes nothing but the function's own variables.
func (s Stretch) Idle() bool {
	return s.sparing(func(written *Value) bool { return written.Object().Kind == summary.Fresh })
}

// Keeps reports whether the stretch surely leaves alone what a pointer, map or slice refers to.
func (s Stretch) Keeps(reference ssa.Value) bool {
	r := s.f.registers[reference]
	if global, ok := reference.(*ssa.Global); ok {
		r = &register{value: s.f.global(global.RelString(nil), s.f.lib.Type(global.Type()))}
	}
	for ; r != nil; r = r.earlier {
		if !s.f.Every(r.value, bdd.True, func(c Case) bool {
			return c.Value.Kind == summary.Zero || s.sparing(func(written *Value) bool { return !mayOverlap(written, c.Value) })
		}) {
			return false
		}
	}
	return true
}

// KeepsOperand reports whether the stretch surely leaves alone all the memory that an operand is read from.
func (s Stretch) KeepsOperand(operand ssa.Value) bool {
	switch operand := operand.(type) {
	case *ssa.UnOp:
		if operand.Op == token.MUL && !s.Keeps(operand.X) {
			return false
		}
	case *ssa.Lookup:
		if !s.Keeps(operand.X) {
			return false
		}
	case *ssa.FieldAddr, *ssa.Field, *ssa.IndexAddr, *ssa.Index, *ssa.Slice, *ssa.BinOp, *ssa.ChangeType, *ssa.TypeAssert:
	default:
		return true
	}
	return !slices.ContainsFunc(operand.(ssa.Instruction).Operands(nil), func(inner *ssa.Value) bool { return !s.KeepsOperand(*inner) })
}

func (s Stretch) sparing(harmless func(written *Value) bool) bool {
	return !s.strays && !slices.ContainsFunc(s.Events, func(e *Event) bool {
		return e.Kind == Havoc || (e.Kind == Write || e.Kind == Quiet || e.Kind == Foreign || e.Kind == Overwritten) && !harmless(e.Args[0])
	})
}

// Covers reports whether a write to one place may replace what is at another in the same object.
func Covers(written, place *Value) bool {
	outer, inner := fieldsWithin(written), fieldsWithin(place)
	return written.Object() == place.Object() && len(outer) <= len(inner) && slices.Equal(outer, inner[:len(outer)])
}

// mayOverlap reports whether a write to one place can change what is at another.
func mayOverlap(written, watched *Value) bool {
	a, b := written.Object(), watched.Object()
	switch {
	case a == b:
		return Covers(written, watched) || Covers(watched, written)
	case areApart(a, b) || areApart(b, a):
		return false
	case a.Type == nil || b.Type == nil:
		return true
	case a.Type.Is(summary.Map) || b.Type.Is(summary.Map):
		return a.Type.Shape == b.Type.Shape && mayBeOneType(a.Type.Elem, b.Type.Elem)
	case written.Field() != nil && written.Field().Ghost():
		return false
	case watched.Type.Is(summary.Slice):
		// Any pointer may be to an element, but for one that the slice is reached from.
		return !b.Within(a)
	}
	t := written.Type.Element()
	return t == nil || t.Is(summary.Struct) || t.Is(summary.Array) || watched.Type.Element().Is(summary.Struct) ||
		mayBeOneType(t, watched.Type.Element()) && (written.Field() == nil || watched.Field() == nil || written.Field().Name == watched.Field().Name)
}

func mayBeOneType(a, b *Type) bool {
	return a == nil || b == nil || a.Shape == b.Shape || a.Is(summary.Interface) || b.Is(summary.Interface)
}

// fieldsWithin names the way from an object to a place in it. All elements have one name.
func fieldsWithin(place *Value) (names []string) {
	for ; place.Kind == summary.Address; place = place.Parent() {
		if field := place.Field(); field != nil {
			names = append(names, field.Name)
		} else {
			names = append(names, "[]")
		}
	}
	slices.Reverse(names)
	return names
}

// areApart reports whether one object was made here, and the other can't be it under another name.
func areApart(made, other *Value) bool {
	root := other.Root()
	return isMadeHere(made) && (isMadeHere(other) || root.Kind == summary.Mark || root.Kind == summary.Input || root.Time < made.Time)
}

// isMadeHere leaves out the references within a copy, since that may be a shallow one.
func isMadeHere(object *Value) bool {
	return object.Kind == summary.Fresh || object.Kind == summary.Copy && object.Home == nil
}

// RanAll reports whether the passes that stand for each loop have run all its blocks.
func (f *Func) RanAll() bool { return !f.unreached }

// ValueOf returns what an SSA value is when its instruction first runs, or nil if that never does.
func (f *Func) ValueOf(v ssa.Value) *Value {
	r := f.registers[v]
	if r == nil {
		return nil
	}
	for r.earlier != nil {
		r = r.earlier
	}
	return r.value
}
