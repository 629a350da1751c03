package sharing

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// maxCalls is how far a source is followed, into callers and into callees. Past it, it counts as looked at.
const maxCalls = 4

// isUnseen reports whether the map came in a private copy of an object, goes to one other holder,
// and is not looked at in that copy after the write, here or in any caller.
func (w write) isUnseen(p *query.Package, stores *stores, depth int) bool {
	s := sourceOf(w.f, w.m)
	if len(s.path) == 0 || depth > maxCalls || w.Async || stores.borrowers(w.m) > 1 ||
		s.isRead(instrsAfter(w.Instr)) || s.isHandedOn(p, w.Time, w.Cond, 0) {
		return false
	}
	if s.root.Kind != summary.Input {
		return s.root.Marked(model.Fetched)
	}
	fn, calls := w.f.SSA.Object(), p.CallsOf(w.f.SSA)
	// Other callers may look. But a template's metadata is mostly given the same entries for each child.
	allInSight := fn != nil && !fn.Exported() && !w.f.Open() && len(calls) > 0
	return (allInSight || s.isTemplateMetadata()) &&
		!slices.ContainsFunc(calls, func(call query.Site) bool { return !w.isUnseenBy(p, call, depth+1) })
}

func (w write) isUnseenBy(p *query.Package, call query.Site, depth int) (unseen bool) {
	stores := storesOf(call.Func)
	for e := range call.Func.All(flow.Write) {
		m := query.WrittenMap(e)
		if e.Instr != call.Instr || m == nil || m.Kind == summary.Fresh && e.Time > call.Time && m.Time > call.Time ||
			e.Steps().Innermost().Site != w.Steps().Innermost().Site {
			continue
		}
		if unseen = (write{call.Func, e, m}).isUnseen(p, stores, depth); !unseen {
			return false
		}
	}
	return unseen
}

// borrowers counts the fields that are given a map, leaving out where their structs are then copied to.
func (s *stores) borrowers(m *flow.Value) (count int) {
	holders := s.holders(m)
	for _, h := range holders {
		if h.event != nil && !slices.ContainsFunc(holders, func(other *holder) bool { return slices.Contains(other.copies, h) }) {
			count++
		}
	}
	return count
}

// instrsAfter lists the instructions that can run after one.
func instrsAfter(instr ssa.Instruction) []ssa.Instruction {
	block := instr.Block()
	after := slices.Clone(block.Instrs[slices.Index(block.Instrs, instr)+1:])
	seen := map[*ssa.BasicBlock]bool{}
	for queue := slices.Clone(block.Succs); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next] = true
			after, queue = append(after, next.Instrs...), append(queue, next.Succs...)
		}
	}
	return after
}

// isRead reports whether one of the instructions takes the map, or a struct with it, out of the source, or stores the source.
func (s source) isRead(instrs []ssa.Instruction) bool {
	return slices.ContainsFunc(instrs, func(instr ssa.Instruction) bool {
		switch instr := instr.(type) {
		case *ssa.UnOp:
			_, isPointer := instr.Type().Underlying().(*types.Pointer)
			return !isPointer && s.leadsToMap(instr.X)
		case *ssa.Field:
			return s.leadsToMap(instr)
		case *ssa.Store:
			_, isArgument := instr.Addr.(*ssa.IndexAddr) // of a variadic call, which isHandedOn judges
			return !isArgument && !ssautil.IsMap(instr.Val.Type()) && s.leadsToMap(instr.Val)
		}
		return false
	})
}

func (s source) leadsToMap(operand ssa.Value) bool {
	v := s.f.ValueOf(operand)
	return v != nil && slices.ContainsFunc(s.f.Cases(v, bdd.True), func(c flow.Case) bool {
		_, ok := s.below(c.Value)
		return ok
	})
}

// isHandedOn reports whether the source is sent, returned, or given to code that may read the map, after a time.
func (s source) isHandedOn(p *query.Package, time int, under flow.Cond, depth int) bool {
	return slices.ContainsFunc(flow.During(s.f.Events, time+1, s.f.Now()), func(e *flow.Event) bool {
		if !s.f.Overlap(e.Cond, under) {
			return false
		}
		switch e.Kind {
		case model.Requested:
			r := model.RequestOf(s.f, e)
			return r.Verb != model.Get && r.Verb != model.Delete && r.WritesStatus() == (s.path[0].Name == kube.StatusField) && s.isIn(r.Object, e.Time)
		case flow.Returned, flow.Keep:
			return slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return s.isIn(arg, e.Time) })
		case flow.Called:
			for i, arg := range e.Args {
				if s.isIn(arg, e.Time) && s.mayBeReadBy(p, e, i, depth) {
					return true
				}
			}
			return e.Call.Target != nil && s.isIn(e.Call.Target, e.Time)
		}
		return false
	})
}

// isIn reports whether v is or holds the source, or a pointer into it that leads to the map.
func (s source) isIn(v *flow.Value, time int) (found bool) {
	s.f.Walk(v, time, func(part *flow.Value) bool {
		if _, ok := s.below(part); ok && (part == s.root || part.Type.Is(summary.Pointer) || part.Kind == summary.Address) {
			found = true
		}
		return !found && !part.Type.Scalar() && !part.Type.Named("error")
	})
	return found
}

// mayBeReadBy reports whether a call may read the map through its i-th argument.
func (s source) mayBeReadBy(p *query.Package, e *flow.Event, i, depth int) bool {
	call := e.Call
	if callee := p.Record(call.Code); callee != nil && i < len(callee.Inputs) {
		rest, ok := s.below(e.Args[i])
		inner := source{callee, callee.Inputs[i], rest}
		return !ok || len(rest) == 0 || depth >= maxCalls ||
			inner.isRead(slices.Collect(ssautil.Instrs(callee.SSA))) || inner.isHandedOn(p, 0, bdd.True, depth+1)
	}
	if call.Callee == nil || call.Summary != nil {
		return true
	}
	// A library that takes any object can only send it, which is an event of its own, or use its metadata.
	params := call.Signature.Params()
	i -= len(e.Args) - params.Len() // the receiver
	takesAnyObject := 0 <= i && i < params.Len() && isObjectInterface(params.At(i).Type())
	return !takesAnyObject && !kube.Reports(call.Callee)
}

func isObjectInterface(t types.Type) bool {
	_, isNamed := types.Unalias(t).(*types.Named)
	methods, isInterface := t.Underlying().(*types.Interface)
	return isNamed && isInterface && slices.ContainsFunc(slices.Collect(methods.Methods()), func(method *types.Func) bool { return method.Name() == "GetName" })
}
