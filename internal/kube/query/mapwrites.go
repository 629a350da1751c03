package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// NilOperand returns which of the maps that the call at pos is given is written while it may be nil, or -1.
func NilOperand(f *flow.Func, pos token.Pos, maps int) int {
	var values []*flow.Value
	for _, e := range f.Events {
		switch {
		case e.Instr == nil || e.Instr.Pos() != pos:
		case e.Kind == flow.Called:
			values = slices.DeleteFunc(slices.Clone(e.Args), func(v *flow.Value) bool { return !v.Type.Is(summary.Map) })
		case e.Kind == flow.MapWrite && len(values) == maps && len(Nils(f, e)) > 0:
			return slices.Index(values, e.Args[0])
		}
	}
	return -1
}

// SurelyWritten returns the one map to which the instruction at pos writes whenever it is nil, and the
// instruction's first event. A call that may write nothing would turn a nil map into an empty one.
func SurelyWritten(f *flow.Func, pos token.Pos) (operand ssa.Value, first *flow.Event) {
	events := slices.DeleteFunc(f.Stretch(pos, pos+1).Events, func(e *flow.Event) bool { return e.Later })
	for _, e := range events {
		if update, ok := e.Instr.(*ssa.MapUpdate); ok {
			return update.Map, e
		}
		if e.Kind == flow.Called {
			first = e
		}
		if e.Kind != flow.MapWrite || first == nil || !f.Overlap(e.Cond, f.Nil(e.Args[0])) {
			continue
		}
		i := slices.Index(first.Args, e.Args[0])
		if i < 0 || operand != nil || first.Instr.(ssa.CallInstruction).Common().IsInvoke() || !e.Args[0].Type.Is(summary.Map) ||
			!f.Implies(f.And(first.Cond, f.Nil(e.Args[0])), e.Cond) || first.Call.Summary != nil && first.Call.Summary.Strays {
			return nil, nil
		}
		operand = first.Call.Instr.Common().Args[i]
	}
	return operand, first
}

// WrittenMap returns the map of which an event sets or deletes an entry, or nil.
func WrittenMap(e *flow.Event) *flow.Value {
	if e.Kind != flow.Write {
		return nil
	}
	if entry := e.Args[0]; entry.Kind == summary.Address && entry.Field() == nil && entry.Parent().Type.Is(summary.Map) {
		return entry.Parent()
	}
	return nil
}

// SetsBack reports whether, on the paths of under, an event gives a field the map that it holds already.
// Behind an interface may be an Unstructured, whose getters return copies.
func SetsBack(f *flow.Func, e *flow.Event, under flow.Cond) bool {
	if e.Kind != flow.Write {
		return false
	}
	place, v := e.Args[0], e.Args[1]
	if !v.Type.Is(summary.Map) || place.Field() == nil || !place.Object().Type.Is(summary.Pointer) {
		return false
	}
	under = f.And(e.Cond, under)
	v = f.Only(v, under)
	return v != nil && v == f.Only(f.Load(place, e.Time), under)
}
