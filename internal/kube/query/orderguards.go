package query

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A regard is what a comparison makes of the order of lists. Later ones outweigh earlier ones.
type regard int

const (
	comparesNothing regard = iota
	ignoresOrder
	regardsOrder
)

// regardOf returns that of a library's comparison, or of one of the package's functions with a boolean result.
func regardOf(call *flow.Call) regard {
	if call.Callee != nil && kube.ComparesInOrder(call.Callee) {
		return regardsOrder
	}
	return regardIn(call.Code, map[*ssa.Function]bool{})
}

func regardIn(fn *ssa.Function, seen map[*ssa.Function]bool) (found regard) {
	if fn == nil || seen[fn] || fn.Signature.Results().Len() == 0 || !types.Identical(fn.Signature.Results().At(0).Type(), types.Typ[types.Bool]) {
		return comparesNothing
	}
	seen[fn] = true
	indexed := map[ssa.Value]ssa.Value{}
	for _, block := range ssautil.Generic(fn).Blocks {
		for _, instr := range block.Instrs {
			switch instr := instr.(type) {
			case *ssa.IndexAddr:
				if _, constant := instr.Index.(*ssa.Const); constant {
					continue
				}
				// One index into two lists pairs their elements by position.
				if other := indexed[instr.Index]; other != nil && !isSameOperand(other, instr.X) {
					found = regardsOrder
				}
				indexed[instr.Index], found = instr.X, max(found, ignoresOrder)
			case *ssa.Call:
				switch callee := ssautil.Callee(instr.Common()); {
				case callee == nil:
				case kube.SortsList(callee):
					return ignoresOrder
				case kube.OpOf(callee) == kube.EqualSets:
					found = max(found, ignoresOrder)
				case kube.ComparesInOrder(callee):
					// In a loop it compares elements, and a map has no order.
					if !leadsTo(block.Succs, block) && !slices.ContainsFunc(instr.Call.Args, isMap) {
						found = regardsOrder
					}
					found = max(found, ignoresOrder)
				default:
					found = max(found, regardIn(instr.Call.StaticCallee(), seen))
				}
			}
		}
	}
	return found
}

func isMap(v ssa.Value) bool {
	if boxed, ok := v.(*ssa.MakeInterface); ok {
		v = boxed.X
	}
	_, ok := v.Type().Underlying().(*types.Map)
	return ok
}

// isSameOperand reports whether two values are read from one variable or field.
func isSameOperand(a, b ssa.Value) bool {
	switch a := a.(type) {
	case *ssa.UnOp:
		other, ok := b.(*ssa.UnOp)
		return ok && isSameOperand(a.X, other.X)
	case *ssa.FieldAddr:
		other, ok := b.(*ssa.FieldAddr)
		return ok && a.Field == other.Field && isSameOperand(a.X, other.X)
	}
	return a == b
}

// decideAny reports whether one of the results is tested by a branch of which only one arm goes on to an instruction.
func decideAny(results []ssa.Value, instr ssa.Instruction) bool {
	results = slices.Clone(results)
	for i := 0; i < len(results); i++ {
		for _, user := range *results[i].Referrers() {
			switch user := user.(type) {
			case *ssa.If:
				// An arm that gets there only by another pass of a loop does not count.
				branch := user.Block()
				if leadsTo(branch.Succs[:1], instr.Block(), branch) != leadsTo(branch.Succs[1:], instr.Block(), branch) {
					return true
				}
			case *ssa.Phi, *ssa.UnOp, *ssa.BinOp, *ssa.Extract:
				if derived := user.(ssa.Value); !slices.Contains(results, derived) {
					results = append(results, derived)
				}
			}
		}
	}
	return false
}

// leadsTo reports whether a path leads from one of the blocks to the goal, and through none of those to avoid.
func leadsTo(from []*ssa.BasicBlock, goal *ssa.BasicBlock, avoid ...*ssa.BasicBlock) bool {
	seen := map[*ssa.BasicBlock]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if block := queue[0]; !seen[block] && !slices.Contains(avoid, block) {
			if block == goal {
				return true
			}
			seen[block], queue = true, append(queue, block.Succs...)
		}
	}
	return false
}

// isForNewObject reports whether an event only happens after a test has found an object to lack what the server gives it on creation.
func isForNewObject(f *flow.Func, e *flow.Event) bool {
	return slices.ContainsFunc(flow.During(f.Events, 0, e.Time), func(test *flow.Event) bool {
		if test.Kind != flow.Called && test.Kind != flow.Compared || len(test.Args) == 0 {
			return false
		}
		place := test.Args[0]
		if test.Kind == flow.Compared {
			cases := f.Cases(place, test.Cond)
			i := slices.IndexFunc(cases, func(c flow.Case) bool { return c.Value.Field() != nil })
			if i < 0 {
				return false
			}
			place = cases[i].Value
		}
		if field := place.Field(); field == nil || !field.Owner.Named(kube.ObjectMeta) || !kube.IsSetOnCreation(field.Name) {
			return false
		}
		if test.Kind == flow.Compared {
			return f.Implies(e.Cond, f.Empty(test.Args[0], test.Time))
		}
		return test.Call.Callee != nil && kube.OpOf(test.Call.Callee) == kube.IsZero && f.Implies(e.Cond, f.Holds(test.Call.Result))
	})
}

// isStamped reports whether a store goes to a part of the status that, on all its paths to a request, also gets the current time.
// A condition's time does not count, since that is mostly kept while the condition holds.
func isStamped(f *flow.Func, r model.Request, store *flow.Event) bool {
	change, ok := changeTo(r.Object, store)
	if !ok || store.Kind != flow.Write || !change.In(kube.StatusField) || slices.ContainsFunc(change.Path, isConditions) {
		return false
	}
	under := f.And(r.Cond, store.Cond)
	return slices.ContainsFunc(flow.During(f.Events, 0, r.Time), func(e *flow.Event) bool {
		if e.Kind != flow.Write {
			return false
		}
		stamp, ok := changeTo(r.Object, e)
		return ok && stamp.In(kube.StatusField) && !slices.ContainsFunc(stamp.Path, isConditions) &&
			slices.ContainsFunc(model.Novelties(f, f.Stored(e), r.Time, e.Cond), func(n model.Novelty) bool { return f.Implies(under, n.Cond) })
	})
}

func isConditions(field *flow.Field) bool { return strings.HasSuffix(field.Name, "Conditions") }
