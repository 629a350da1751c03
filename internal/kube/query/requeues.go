package query

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
)

// An IgnoredDelay is a return of a delay beside an error, both of which reach controller-runtime.
type IgnoredDelay struct {
	Pos token.Pos
	// Returned is where Reconcile returns them.
	Returned token.Pos
}

// IgnoredDelays lists those of a Reconcile, and of the package's helpers whose results it returns.
func (p *Package) IgnoredDelays(f *flow.Func, index *decls.Index) []IgnoredDelay {
	if !p.IsReconcile(f) {
		return nil
	}
	return (&delaySearch{p, index, map[*flow.Func][]IgnoredDelay{}}).in(f)
}

type delaySearch struct {
	*Package
	index *decls.Index
	done  map[*flow.Func][]IgnoredDelay
}

var delayField = &flow.Field{Name: kube.DelayField, Type: &flow.Type{Shape: summary.Int}}

func returnsResult(signature *types.Signature) bool {
	return signature.Results().Len() == 2 && kube.ReturnsError(signature) && kube.TypeName(signature.Results().At(0).Type()) == kube.Result
}

func (s *delaySearch) in(f *flow.Func) (found []IgnoredDelay) {
	if found, done := s.done[f]; done {
		return found
	}
	s.done[f] = nil
	f.Reset()
	sources := map[*flow.Value]*flow.Event{}
	for e := range f.All(flow.Called) {
		if model.ErrorOf(f, e.Call) != nil && returnsResult(e.Call.Signature) {
			for _, c := range f.Cases(resultOf(f, e.Call, 0), e.Cond) {
				if c.Value.Time > e.Time {
					sources[c.Value] = e
				}
			}
		}
	}
	for ret := range f.All(flow.Returned) {
		fails := f.Nil(ret.Args[1]).Not()
		for _, result := range f.Cases(ret.Args[0], f.And(ret.Cond, fails)) {
			delay := f.Part(result.Value, delayField)
			both := f.Surely(f.And(result.Cond, f.Less(f.Int(0), delay)), ret.Cond)
			if both == bdd.False {
				continue
			}
			var places []IgnoredDelay
			if call := sources[result.Value]; call != nil {
				places = s.behind(f, call, both)
			} else if (hasDelay(f, delay, both) || s.isDelayedVariable(result.Value)) && !mayAlsoSucceed(f, ret) {
				places = []IgnoredDelay{{Pos: ret.Stand}}
			}
			for _, place := range places {
				if !slices.ContainsFunc(found, func(other IgnoredDelay) bool { return other.Pos == place.Pos }) {
					found = append(found, IgnoredDelay{place.Pos, ret.Stand})
				}
			}
		}
	}
	s.done[f] = found
	return found
}

// mayAlsoSucceed reports whether a return can have a delay and a nil error, in any pass of a loop.
func mayAlsoSucceed(f *flow.Func, ret *flow.Event) bool {
	return f.Any(flow.Returned, func(e *flow.Event) bool {
		return e.Instr == ret.Instr && f.Overlap(f.And(e.Cond, f.Less(f.Int(0), f.Part(e.Args[0], delayField))), f.Nil(e.Args[1]))
	})
}

// isDelayedVariable reports whether a Result is that in a variable of the package, which only a literal with a delay sets.
func (s *delaySearch) isDelayedVariable(result *flow.Value) bool {
	name, own := strings.CutPrefix(result.Root().Text, s.pass.Pkg.Path()+".")
	values, only := s.index.Assigned(s.pass.Pkg.Scope().Lookup(name))
	if result.Root().Kind != summary.Global || !own || !only || len(values) != 1 || len(result.Path()) > 0 {
		return false
	}
	literal, ok := values[0].(*ast.CompositeLit)
	return ok && slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
		pair, ok := element.(*ast.KeyValueExpr)
		return ok && kube.IsDelayField(s.index.Named(pair.Key)) && types.ExprString(pair.Value) != "0"
	})
}

// behind looks into a call whose Result is returned with an error on the given paths.
func (s *delaySearch) behind(f *flow.Func, call *flow.Event, paths flow.Cond) []IgnoredDelay {
	fails := f.Nil(model.ErrorOf(f, call.Call)).Not()
	if !f.Overlap(paths, fails) {
		return nil
	}
	if step := s.stepOf(call.Call); step != nil {
		if found := s.in(step); found != nil {
			return found
		}
	}
	// The callee is elsewhere, or only this call knows of the error.
	for _, delay := range f.Cases(f.Part(resultOf(f, call.Call, 0), delayField), call.Cond) {
		if f.Implies(delay.Cond, fails) && (hasDelay(f, delay.Value, f.And(delay.Cond, paths)) || isGiven(delay.Value, call.Call)) {
			return []IgnoredDelay{{Pos: ssautil.Pos(call.Instr)}}
		}
	}
	return nil
}

func isGiven(delay *flow.Value, call *flow.Call) bool {
	return delay.Kind != summary.Const && delay.Kind != summary.Zero && slices.Contains(call.Args, delay)
}

// hasDelay reports whether the program is seen to ask for a delay, and does not just pass on an unknown one.
func hasDelay(f *flow.Func, delay *flow.Value, paths flow.Cond) bool {
	return slices.ContainsFunc(f.Cases(delay, paths), func(c flow.Case) bool {
		if c.Value.Kind == summary.Const || c.Value.Kind == summary.Zero {
			return c.Value.Int > 0
		}
		return !isDelay(c.Value) && f.Any(flow.Write, func(e *flow.Event) bool { return e.Own() && isDelay(e.Args[0]) && e.Args[1] == c.Value })
	})
}

func isDelay(v *flow.Value) bool { return v.Field() != nil && v.Field().Name == kube.DelayField }
