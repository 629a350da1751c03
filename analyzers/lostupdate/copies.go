package lostupdate

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// checkCopies reports writes to a map that only stands in for an object's labels or annotations.
func checkCopies(s *finding.Set, f *flow.Func) {
	for _, e := range f.Events {
		write, ok := e.Instr.(*ssa.MapUpdate)
		if e.Kind != flow.MapWrite || !ok {
			continue
		}
		if trace := standIn(f, e); trace != nil && !leaves(write.Map, map[ssa.Value]bool{}) {
			index, ok := s.NodeAt(e.Stand).(*ast.IndexExpr)
			if !ok {
				continue
			}
			s.Add(finding.Finding{
				Pos: e.Stand, Category: copied, Cause: write.Map, Trace: trace,
				Message: fmt.Sprintf("%s may not be the object's own map and is never set back, so this write is lost; pass it to the setter", finding.Text(index.X)),
			})
		}
	}
}

// standIn returns how the written map comes to stand in for an object's, or nil if it doesn't.
func standIn(f *flow.Func, e *flow.Event) finding.Trace {
	cases := f.Cases(e.Args[0], e.Cond)
	for _, c := range cases {
		if c.Value.Kind == summary.Copy && c.Value.Tag == model.Detached {
			return finding.From(c.Value.Trail)
		}
	}
	phi, ok := e.Instr.(*ssa.MapUpdate).Map.(*ssa.Phi)
	if !ok || len(cases) != 2 {
		return nil
	}
	for i, made := range cases {
		if own := cases[1-i].Value; made.Value.Kind == summary.Fresh && model.OfAPI(own.Field()) && f.Implies(made.Cond, f.Empty(own, made.Value.Time)) {
			for _, edge := range phi.Edges {
				if _, ok := edge.(*ssa.MakeMap); ok {
					return finding.Trace(nil).At(edge.Pos(), "this map is made for an object that has none, and the object does not get it")
				}
			}
		}
	}
	return nil
}

// leaves reports whether a map is used for more than lookups and writes.
func leaves(m ssa.Value, seen map[ssa.Value]bool) bool {
	if seen[m] {
		return false
	}
	seen[m] = true
	switch m := m.(type) {
	case *ssa.Phi:
		if slices.ContainsFunc(m.Edges, func(edge ssa.Value) bool { return leaves(edge, seen) }) {
			return true
		}
	case *ssa.UnOp:
		if _, isField := m.X.(*ssa.FieldAddr); !isField {
			return true // a variable that a function literal captures
		}
	}
	return m.Referrers() != nil && slices.ContainsFunc(*m.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.MapUpdate:
			return user.Map != m
		case *ssa.Lookup, *ssa.BinOp:
			return false
		case *ssa.Phi:
			return leaves(user, seen)
		case *ssa.Call:
			_, builtin := user.Call.Value.(*ssa.Builtin)
			return !builtin
		}
		return true
	})
}
