package pointers

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// hasIdentity reports whether an operand may be the address of a variable or an element, or a sentinel.
func (c comparison) hasIdentity(v *flow.Value, operand ssa.Value, other *flow.Value) bool {
	// An address that was put in an API struct is that field's value.
	if _, isRead := operand.(*ssa.UnOp); isRead && c.apiField(v, operand) != "" && v.Kind != summary.Address {
		return false
	}
	return slices.ContainsFunc(c.f.Sources(v, c.Cond), func(source flow.Case) bool {
		switch value := source.Value; {
		case source.Copy != nil:
			return false
		case value.Kind == summary.Fresh:
			return isVariable(value) || c.mayHaveReached(value, other)
		default:
			return value.Kind == summary.Address || isGlobal(value)
		}
	})
}

// isReplacementTest reports whether the operands are one field before and after it may have been given another pointer.
func (c comparison) isReplacementTest() bool {
	before := c.f.Cases(c.a, c.Cond)
	return slices.ContainsFunc(c.f.Cases(c.b, c.Cond), func(after flow.Case) bool {
		return after.Value.Kind == summary.Part && slices.ContainsFunc(before, func(same flow.Case) bool { return same.Value == after.Value && c.f.Overlap(same.Cond, after.Cond) })
	})
}

// isHandle reports whether a pointer type has a name of its own, as one does whose target doesn't matter.
func isHandle(pointer types.Type) bool {
	_, named := types.Unalias(pointer).(*types.Named)
	return named
}

func isVariable(v *flow.Value) bool {
	alloc, ok := v.Source.(*ssa.Alloc)
	return ok && alloc.Comment != "complit" && alloc.Comment != "new"
}

func isGlobal(v *flow.Value) bool { return v.Root().Kind == summary.Global && len(v.Path()) == 0 }

// mayHaveReached reports whether other may be the new pointer v, in sight or by way of an unknown call.
func (c comparison) mayHaveReached(v, other *flow.Value) bool {
	lost := slices.ContainsFunc(v.Writes(), func(e *flow.Event) bool { return e.Kind == flow.Havoc && e.Time < c.Time })
	return slices.ContainsFunc(c.f.Sources(other, c.Cond), func(source flow.Case) bool {
		root := source.Value.Root()
		return source.Value == v && source.Copy == nil || slices.Contains(root.Args, v) ||
			lost && (source.Blur != nil || root.Kind == summary.Unknown || root.Kind == summary.Derived || root.Kind == summary.Outcome)
	})
}

// isNew reports whether v has just been made, so that nothing else can be equal to it.
// The links of lists and trees are beyond the execution, so it must not have been put anywhere.
func (c comparison) isNew(v *flow.Value) bool {
	return v.Kind == summary.Fresh && !isVariable(v) && !slices.ContainsFunc(c.f.Events, func(e *flow.Event) bool {
		if e.Time < v.Time || e.Time >= c.Time {
			return false
		}
		switch e.Kind {
		case flow.Write, flow.Foreign:
			return c.f.Stored(e) == v
		case flow.Called, flow.Keep, flow.Carried:
			return slices.Contains(e.Args, v)
		}
		return false
	})
}
