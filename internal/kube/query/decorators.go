package query

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// decorated lists the functions to which a closure hands its last argument as it is, on every path.
func decorated(f *flow.Func, closure *flow.Value, depth int) (inner []*ssa.Function) {
	if closure == nil || depth > reach || f.SummaryOf(closure) == nil {
		return nil
	}
	s := f.SummaryOf(closure)
	for _, step := range s.Steps {
		if !flow.KindOf(step).IsCallback() || step.Cond != bdd.True || len(step.Args) < 3 {
			continue
		}
		callee, argument := s.Nodes[step.Args[0]], s.Nodes[step.Args[len(step.Args)-1]]
		if callee.Kind != summary.Part || argument.Kind != summary.Input || int(argument.Int) != s.Params-1 {
			continue
		}
		if variable := s.Nodes[callee.Args[0]]; variable.Kind == summary.Input && int(variable.Int) >= s.Params && int(variable.Int)-s.Params < len(closure.Args) {
			if next := f.Only(f.Load(closure.Args[int(variable.Int)-s.Params], f.Now()), bdd.True); next != nil && next.Func() != nil {
				inner = slices.Concat(inner, []*ssa.Function{next.Func()}, decorated(f, next, depth+1))
			}
		}
	}
	return inner
}
