// Package loopvars follows the addresses of loop variables that all iterations share.
package loopvars

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// An escape is an event after which an address within a loop variable is still held when the loop goes on.
type escape struct {
	*flow.Event
	variable *Variable
	address  *flow.Value
}

func escapes(f *flow.Func, shared Variables) (found []escape) {
	for _, e := range f.Events {
		if e.Loop == nil || e.Later {
			continue
		}
		for _, address := range addressesIn(f, kept(f, e), e, shared) {
			if candidate := (escape{e, shared.at(address.Value), address.Value}); candidate.outlives(f, address.Cond) {
				found = append(found, candidate)
			}
		}
	}
	return found
}

// kept returns what an event keeps beyond its statement.
func kept(f *flow.Func, e *flow.Event) []*flow.Value {
	switch e.Kind {
	case flow.Write:
		if place := e.Args[0]; place.Kind == summary.Address && place.Field() == nil {
			return []*flow.Value{f.Stored(e), place.Args[1]} // a map keeps its keys too
		}
		return []*flow.Value{f.Stored(e)}
	case flow.Carried, flow.Keep, flow.Deferred:
		return e.Args
	}
	return nil
}

// addressesIn lists the addresses within loop variables that the values hold at an event.
func addressesIn(f *flow.Func, values []*flow.Value, e *flow.Event, shared Variables) (found []flow.Case) {
	seen := map[*flow.Value]bool{}
	var search func(v *flow.Value, under flow.Cond)
	search = func(v *flow.Value, under flow.Cond) {
		f.Walk(v, e.Time, func(v *flow.Value) bool {
			if seen[v] || v.Type.Scalar() {
				return false
			}
			if shared.at(v) != nil {
				found = append(found, flow.Case{Value: v, Cond: under})
				return false
			}
			switch seen[v] = true; {
			case v.Kind == summary.Choice:
				for _, c := range f.Cases(v, under) {
					search(c.Value, c.Cond)
				}
			case v.Kind == summary.Derived && v.Tag == flow.Append:
				// Of the second slice, only the elements are kept.
				search(v.Args[0], under)
				if search(f.Load(v.Args[1], v.Time), under); shared.at(v.Args[1]) == nil && v.Args[1].Kind != summary.Fresh {
					search(v.Args[1], under)
				}
			case v.Kind == summary.Derived:
				return v.Tag == flow.Holds || v.Tag == flow.Sliced
			default:
				return v.Kind != summary.Copy && v.Kind != summary.Echo
			}
			return false
		})
	}
	for _, v := range values {
		if !v.Type.Scalar() {
			search(v, e.Cond)
		}
	}
	return found
}

// outlives reports whether the address, which is kept where under holds, is still there when the loop assigns its variable again.
func (e escape) outlives(f *flow.Func, under flow.Cond) bool {
	cell, loop := e.address.Object(), e.Loop
	for loop.Parent != nil && loop.Parent.Start > cell.Time {
		loop = loop.Parent
	}
	switch {
	case loop.Start < cell.Time || !f.Overlap(under, loop.Again):
		return false
	case e.Kind == flow.Carried:
		phi := e.Instr.(*ssa.Phi)
		for inner := e.Loop; inner != loop && phi != nil; inner = inner.Parent {
			phi = outerPhi(phi)
		}
		return phi != nil && e.survives(phi)
	case !e.variable.encloses(ssautil.Pos(e.Instr)):
		return false
	case e.Kind == flow.Write:
		// What was made in this iteration escapes, if at all, by an event of its own.
		root := e.Args[0].Root()
		return root != cell && root.Time < loop.Start && !e.isScratch(f, loop)
	}
	return true
}

// outerPhi returns the phi that takes the value of an inner loop straight into the next pass of the outer one, or nil.
func outerPhi(inner *ssa.Phi) *ssa.Phi {
	for _, user := range *inner.Referrers() {
		if outer, ok := user.(*ssa.Phi); ok && outer.Block() != inner.Block() && outer.Block().Dominates(inner.Block()) {
			return outer
		}
	}
	return nil
}

// survives reports whether a later iteration can read the variable that carries the address, or leave it as it is.
func (e escape) survives(phi *ssa.Phi) bool {
	return slices.ContainsFunc(*phi.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Phi:
			return slices.Contains(phi.Edges, ssa.Value(user)) || phi.Block().Succs[0].Dominates(user.Block())
		case *ssa.Slice:
			if high, ok := user.High.(*ssa.Const); ok && high.Int64() == 0 {
				return false
			}
		}
		return e.variable.encloses(ssautil.Pos(user))
	})
}

// isScratch reports whether a store only serves its own iteration, or else leaves the last value on purpose.
func (e escape) isScratch(f *flow.Func, loop *flow.Loop) bool {
	place := e.Args[0]
	repeats := slices.ContainsFunc(place.Writes(), func(again *flow.Event) bool { return again.Later && again.Cond != bdd.False })
	if !repeats || slices.Contains(place.Args, e.address) || f.Stored(e.Event).Type.Is(summary.Slice) || e.readsBeforeStoring() {
		return false
	}
	return f.Implies(loop.Again, e.Cond) || slices.ContainsFunc(f.Events, func(use *flow.Event) bool {
		return use.Kind == flow.Called && use.Time > e.Time && !use.Later && e.variable.encloses(use.Stand) &&
			f.Implies(use.Cond, e.Cond) && slices.Contains(use.Args, place.Object())
	})
}

// readsBeforeStoring reports whether an iteration looks at what the one before has stored.
func (e escape) readsBeforeStoring() bool {
	store, ok := e.Instr.(*ssa.Store)
	if !ok {
		return false
	}
	for _, block := range store.Parent().Blocks {
		for _, instr := range block.Instrs {
			load, ok := instr.(*ssa.UnOp)
			if ok && load.Op == token.MUL && ssautil.Alike(load.X, store.Addr) && e.variable.encloses(load.Pos()) && load.Pos() < store.Pos() {
				return true
			}
		}
	}
	return false
}

// A Leak is an expression that lets loop variables outlive their iteration. A function literal may leak several.
type Leak struct {
	Reference ast.Expr
	// Event is the first that keeps it.
	Event     *flow.Event
	Variables []*Variable
}

// Leaks lists those of a function.
func (shared Variables) Leaks(p *query.Package, f *flow.Func) (leaks []*Leak) {
	for _, e := range escapes(f, shared) {
		for _, reference := range e.references(p) {
			if e.Kind == flow.Keep && e.variable.awaits(reference) {
				continue
			}
			i := slices.IndexFunc(leaks, func(l *Leak) bool { return l.Reference == reference })
			if i < 0 {
				leaks = append(leaks, &Leak{reference, e.Event, []*Variable{e.variable}})
			} else if !slices.Contains(leaks[i].Variables, e.variable) {
				leaks[i].Variables = append(leaks[i].Variables, e.variable)
			}
		}
	}
	return leaks
}
