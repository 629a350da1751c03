package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// keepsStoredOrder reports whether a write sets a field only while it is empty, or adds to it only what it lacks.
func (p *Package) keepsStoredOrder(f *flow.Func, write *flow.Event) bool {
	start := write.Time
	for loop := write.Loop; loop != nil; loop = loop.Parent {
		start = loop.Start
	}
	stored := f.Narrow(f.Load(write.Args[0], start), write.Cond)
	if !slices.ContainsFunc(f.Sources(stored, write.Cond), func(c flow.Case) bool { return mayBeStored(c.Value) }) {
		return false
	}
	if f.Implies(write.Cond, f.Empty(stored, start)) || stored.Type.Nilable() && f.Implies(write.Cond, f.Nil(stored)) {
		return true
	}
	if stored.Type.Is(summary.Slice) && (appendsAfterSearch(f, write, stored, start) || addsThroughHelper(f, write)) {
		return true
	}
	// A summary drops the tests of a search, so ask the function that writes.
	site := write.Steps().Innermost().Site
	if write.Own() || site.Remote != nil {
		return false
	}
	writer := p.FuncAt(site.Pos)
	return writer != nil && writer.Any(flow.Write, func(e *flow.Event) bool {
		return e.Own() && !e.Later && e.Stand == site.Pos && p.keepsStoredOrder(writer, e)
	})
}

// mayBeStored reports whether v is a field of an object that the function has not built.
func mayBeStored(v *flow.Value) bool {
	root := v.Root().Kind
	return v.Kind == summary.Part && (root == summary.Input || root == summary.Mark)
}

// addsThroughHelper reports whether a write stores the result of a call that gets the field's list and others,
// and that returns the first, at most with more elements. It may add none, though the others have some.
func addsThroughHelper(f *flow.Func, write *flow.Event) bool {
	store, ok := write.Instr.(*ssa.Store)
	return ok && f.Any(flow.Called, func(e *flow.Event) bool {
		if result, ok := e.Instr.(ssa.Value); !ok || result != store.Val || e.Call.Summary == nil {
			return false
		}
		stored, adds := f.Narrow(f.Load(write.Args[0], e.Time), e.Cond), bdd.False
		for _, arg := range e.Args {
			if arg != stored && (arg.Type.Is(summary.Slice) || arg.Type.Is(summary.Map)) {
				adds = f.Or(adds, f.Empty(arg, e.Time).Not())
			}
		}
		results := f.Cases(e.Call.Result, f.And(f.And(e.Cond, adds), f.Empty(stored, e.Time).Not()))
		return slices.ContainsFunc(results, func(c flow.Case) bool { return c.Value == stored }) &&
			!slices.ContainsFunc(results, func(c flow.Case) bool {
				return c.Value.Kind != summary.Unknown && !isMadeOf(f, c.Value, stored, write.Time)
			})
	})
}

// isMadeOf reports whether v has a list, or an element of it, among its parts.
func isMadeOf(f *flow.Func, v, list *flow.Value, time int) (found bool) {
	f.Walk(v, time, func(part *flow.Value) bool {
		found = found || part.Within(list)
		return !found
	})
	return found
}

// appendsAfterSearch reports whether a write, in a loop that begins at start, appends what a search did not find in the stored list.
func appendsAfterSearch(f *flow.Func, write *flow.Event, stored *flow.Value, start int) bool {
	isStored := func(v *flow.Value) bool { return isMadeOf(f, v, stored, write.Time) }
	if write.Loop == nil || !isStored(write.Args[1]) {
		return false
	}
	inSet := f.Any(flow.MapWrite, func(e *flow.Event) bool {
		insert, ok := e.Instr.(*ssa.MapUpdate)
		return ok && f.ValueOf(insert.Key) != nil && isStored(f.ValueOf(insert.Key)) && decideAny(lookupsIn(insert.Map), write.Instr)
	})
	return inSet || slices.ContainsFunc(flow.During(f.Events, start, write.Time), func(e *flow.Event) bool {
		result, ok := e.Instr.(ssa.Value)
		if !ok || e.Kind != flow.Called && e.Kind != flow.Compared || !slices.ContainsFunc(e.Args, isStored) {
			return false
		}
		// The result of a search that is written out reaches the branch through a flag.
		test, written := result.(*ssa.BinOp)
		return written && test.Op == token.EQL && e.Loop != write.Loop || decideAny([]ssa.Value{result}, write.Instr)
	})
}

func lookupsIn(m ssa.Value) (lookups []ssa.Value) {
	if made, ok := m.(*ssa.MakeMap); ok {
		for _, user := range *made.Referrers() {
			if lookup, ok := user.(*ssa.Lookup); ok {
				lookups = append(lookups, lookup)
			}
		}
	}
	return lookups
}
