// Package loopaddr reports addresses of shared loop variables that outlive their iteration.
package loopaddr

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the loopaddr analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "loopaddr",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	if variables := sharedVariables(pass); len(variables) > 0 {
		finding.Check(pass, func(s *finding.Set, f *flow.Func) { check(s, f, variables) })
	}
}

func check(s *finding.Set, f *flow.Func, variables map[token.Pos]*variable) {
	for _, e := range f.Events {
		held, how := escaping(f, e)
		if held == nil || e.Loop == nil || e.Repeat || held.Type.Scalar() {
			continue
		}
		f.Walk(held, e.Time, func(v *flow.Value) bool {
			for _, address := range addressesIn(v) {
				alloc, _ := address.Object().Source.(*ssa.Alloc)
				if alloc == nil || variables[alloc.Pos()] == nil {
					continue
				}
				if shared := variables[alloc.Pos()]; outlives(f, e, address.Object(), shared) {
					report(s, shared, shared.reference(s, v, e), e, how)
				}
				return false
			}
			return keepsAddresses(v)
		})
	}
}

// escaping returns what an event keeps beyond its statement, and how.
func escaping(f *flow.Func, e *flow.Event) (*flow.Value, string) {
	switch e.Kind {
	case flow.Write:
		return f.Stored(e), "it is stored here"
	case flow.Carried:
		return e.Args[0], ""
	case flow.Keep:
		return e.Args[0], "it is kept here"
	case flow.Deferred:
		return f.Derive(flow.Holds, nil, e.Args...), "it is used when the function returns"
	}
	return nil, ""
}

// addressesIn returns the addresses that v is, or that it captures.
func addressesIn(v *flow.Value) []*flow.Value {
	switch v.Kind {
	case summary.Fresh, summary.Address:
		return []*flow.Value{v}
	case summary.Closure:
		return v.Args
	}
	return nil
}

func keepsAddresses(v *flow.Value) bool {
	switch v.Kind {
	case summary.Derived:
		return v.Tag == flow.Append || v.Tag == flow.Holds
	case summary.Copy, summary.Echo:
		return false
	}
	return true
}

// outlives reports whether what e keeps is still there when the loop assigns its variable again.
func outlives(f *flow.Func, e *flow.Event, cell *flow.Value, shared *variable) bool {
	loop := e.Loop
	for loop.Parent != nil && loop.Parent.Start > cell.Time {
		loop = loop.Parent
	}
	if loop.Start < cell.Time || !f.Overlap(e.Cond, loop.Again) || e.Kind != flow.Carried && !shared.encloses(flow.Pos(e.Instr)) {
		return false
	}
	switch e.Kind {
	case flow.Write:
		place := e.Args[0]
		if root := place.Root(); root == cell || root.Time >= loop.Start && (root.Kind == summary.Fresh || root.Kind == summary.Copy || root.Kind == summary.Mark) {
			return false
		}
		return f.Stored(e).Type.Is(summary.Slice) || !replacedEachTime(f, e, loop)
	case flow.Carried:
		return loop == e.Loop && (e.Args[0].Kind == summary.Derived || survives(e.Instr.(*ssa.Phi), shared))
	}
	return true
}

// replacedEachTime reports whether each later iteration stores to the same place again.
func replacedEachTime(f *flow.Func, e *flow.Event, loop *flow.Loop) bool {
	replaced := bdd.False
	for _, again := range e.Args[0].Writes() {
		if again.Repeat && again.Time > e.Time {
			replaced = f.Or(replaced, again.Cond)
		}
	}
	// A loop's condition ends it before its body, so compare with a whole pass.
	if e.Instr.Block().Index != 0 && replaced != bdd.False {
		return f.Implies(loop.Again, e.Cond)
	}
	return false
}

// survives reports whether a later iteration can read a variable, or leave it as it is.
func survives(phi *ssa.Phi, shared *variable) bool {
	return slices.ContainsFunc(*phi.Referrers(), func(user ssa.Instruction) bool {
		_, merged := user.(*ssa.Phi)
		return merged && phi.Block().Dominates(user.Block()) || shared.encloses(user.Pos())
	}) || slices.Contains(phi.Edges, ssa.Value(phi))
}

func report(s *finding.Set, shared *variable, reference ast.Expr, e *flow.Event, how string) {
	if reference == nil {
		return
	}
	subject := finding.Text(reference) + " points into"
	if _, ok := reference.(*ast.FuncLit); ok {
		subject = "this function literal captures"
	}
	trace := finding.Trace(nil).At(shared.name.Pos(), "before Go 1.22, all iterations share this one "+shared.name.Name)
	if e.Trail == nil && how != "" {
		trace = trace.At(e.Stand, how)
	}
	s.Add(finding.Finding{
		Node: reference, Trace: trace.Into(e.Trail), Fix: shared.copyFirst(s), Cause: shared,
		Message: fmt.Sprintf("%s the loop variable %s and outlives the iteration, so it will see later values; copy %[2]s first", subject, shared.name.Name),
	})
}
