package query

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// FollowsExtract reports whether a write to a map only runs if a list or a map has elements that the program's
// own helper has read out of that map. An empty map gives none, whatever the helper's summary has lost.
func (s Scope) FollowsExtract(e *flow.Event) bool {
	f := s.FuncAt(e.Stand)
	return f != nil && f.Any(flow.MapWrite, func(write *flow.Event) bool {
		return write.Own() && write.Stand == e.Stand && slices.ContainsFunc(madeFrom(extractsOf(f, write), isCollectionOrTuple), func(v ssa.Value) bool {
			return slices.ContainsFunc(filledArms(v), func(arm *ssa.BasicBlock) bool { return isWithin(write.Instr, arm) })
		})
	})
}

// extractsOf lists the earlier calls of helpers that get nothing but the written map, or an entry of it, and constants.
func extractsOf(f *flow.Func, write *flow.Event) (extracts []ssa.Value) {
	maps := f.Sources(write.Args[0], write.Cond)
	isOfMap := func(arg *flow.Value, under flow.Cond) bool {
		return slices.ContainsFunc(f.Sources(arg, under), func(c flow.Case) bool {
			return slices.ContainsFunc(maps, func(m flow.Case) bool { return m.Value.Kind == summary.Part && c.Value.Within(m.Value) })
		})
	}
	for _, e := range flow.During(f.Events, 0, write.Time) {
		call, ok := e.Instr.(*ssa.Call)
		if !ok || e.Kind != flow.Called || e.Call.Summary == nil {
			continue
		}
		args := slices.DeleteFunc(slices.Clone(e.Args), func(arg *flow.Value) bool { return arg.Kind == summary.Const })
		if len(args) == 1 && isOfMap(args[0], e.Cond) {
			extracts = append(extracts, call)
		}
	}
	return extracts
}

func isCollectionOrTuple(v ssa.Value) bool {
	// What is appended may come from anywhere.
	if call, ok := v.(*ssa.Call); ok && isBuiltin(call, "append") {
		return false
	}
	switch v.Type().Underlying().(type) {
	case *types.Slice, *types.Map, *types.Tuple:
		return true
	}
	return false
}

func isBuiltin(call *ssa.Call, name string) bool {
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && builtin.Name() == name
}

// filledArms lists the arms that a comparison of a collection's length with 0 takes if it has elements.
func filledArms(collection ssa.Value) (arms []*ssa.BasicBlock) {
	for _, user := range *collection.Referrers() {
		length, ok := user.(*ssa.Call)
		if !ok || !isBuiltin(length, "len") {
			continue
		}
		for _, user := range *length.Referrers() {
			test, ok := user.(*ssa.BinOp)
			if !ok {
				continue
			}
			if limit, ok := test.Y.(*ssa.Const); ok && limit.Int64() == 0 && (test.Op == token.EQL || test.Op == token.NEQ || test.Op == token.GTR) {
				for _, b := range branchesOf(test) {
					arms = append(arms, b.set)
				}
			}
		}
	}
	return arms
}
