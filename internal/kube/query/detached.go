package query

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A DetachedWrite is a write to a map that only stands in for an object's labels or annotations, and goes nowhere.
type DetachedWrite struct {
	Pos    token.Pos
	Map    ssa.Value
	Origin *flow.Trail
}

// DetachedWrites lists those of a function.
func DetachedWrites(f *flow.Func) (detached []DetachedWrite) {
	writers := map[ssa.Instruction]bool{}
	byInstr := map[ssa.Instruction][]*flow.Event{}
	var writes []*flow.Event
	for e := range f.All(flow.Write) {
		if WrittenMap(e) == nil {
			continue
		}
		if byInstr[e.Instr] = append(byInstr[e.Instr], e); !e.Later && target(e.Instr) != nil {
			writers[e.Instr], writes = true, append(writes, e)
		}
	}
	for _, e := range writes {
		m := target(e.Instr)
		if origin := standIn(f, e, byInstr[e.Instr], m); origin != nil && !leaves(m, writers, map[ssa.Value]bool{}) {
			detached = append(detached, DetachedWrite{ssautil.Pos(e.Instr), m, origin})
		}
	}
	return detached
}

// target returns the map that an instruction writes to, if the instruction can do nothing else with it.
func target(instr ssa.Instruction) ssa.Value {
	switch instr := instr.(type) {
	case *ssa.MapUpdate:
		return instr.Map
	case *ssa.Call:
		args := instr.Call.Args
		_, closure := instr.Call.Value.(*ssa.MakeClosure)
		if len(args) > 0 && !closure && !instr.Call.IsInvoke() && len(*instr.Referrers()) == 0 && !slices.ContainsFunc(args, mayLeadToObject) {
			return args[0]
		}
	}
	return nil
}

func mayLeadToObject(v ssa.Value) bool {
	t := v.Type().Underlying()
	if m, ok := t.(*types.Map); ok {
		t = m.Elem().Underlying()
	}
	_, basic := t.(*types.Basic)
	return !basic
}

// standIn returns how the map that an event writes comes to stand in for an object's, or nil if it doesn't.
func standIn(f *flow.Func, write *flow.Event, siblings []*flow.Event, variable ssa.Value) *flow.Trail {
	m := WrittenMap(write)
	if m.Kind == summary.Copy && m.Tag == model.Detached {
		return m.Trail
	}
	phi, ok := variable.(*ssa.Phi)
	if !ok || m.Kind != summary.Fresh {
		return nil
	}
	// The same instruction writes to the object's map on the other paths.
	replaces := slices.ContainsFunc(siblings, func(other *flow.Event) bool {
		own := WrittenMap(other)
		return isOfObject(own) && f.Implies(write.Cond, f.Empty(own, m.Time))
	})
	for _, edge := range phi.Edges {
		if _, made := edge.(*ssa.MakeMap); made && replaces {
			return &flow.Trail{Site: summary.Site{Pos: edge.Pos()}, Text: "this map is made for an object that has none, and the object does not get it"}
		}
	}
	return nil
}

func isOfObject(m *flow.Value) bool {
	return model.OfAPI(m.Field()) || m.Kind != summary.Fresh && m.Home != nil && model.OfAPI(m.Home.Field())
}

// leaves reports whether a map is used for more than lookups and the given writes.
func leaves(m ssa.Value, writers map[ssa.Instruction]bool, seen map[ssa.Value]bool) bool {
	if seen[m] {
		return false
	}
	seen[m] = true
	switch m := m.(type) {
	case *ssa.Phi:
		if slices.ContainsFunc(m.Edges, func(edge ssa.Value) bool { return leaves(edge, writers, seen) }) {
			return true
		}
	case *ssa.UnOp:
		// A copy in a captured variable, or in a field that isn't the object's, is in others' reach.
		if field, ok := m.X.(*ssa.FieldAddr); !ok || kube.Named(field.X.Type()) == nil || !kube.HasDeepCopy(kube.Named(field.X.Type())) {
			return true
		}
	case *ssa.Call:
		// A helper that returns the copy may have kept it too.
		if callee := ssautil.Callee(&m.Call); callee == nil || kube.OpOf(callee) != kube.MetaGet {
			return true
		}
	case *ssa.MakeMap:
	default:
		return true
	}
	return slices.ContainsFunc(*m.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Lookup, *ssa.BinOp:
			return false
		case *ssa.Phi:
			return leaves(user, writers, seen)
		case *ssa.Call:
			// Its length says something about the writes that come before.
			if builtin, ok := user.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "len" {
				return slices.ContainsFunc(*m.Referrers(), func(write ssa.Instruction) bool { return writers[write] && write.Pos() < user.Pos() })
			}
		}
		return !writers[user] || target(user) != m
	})
}
