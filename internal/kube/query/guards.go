package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// maxCallerDepth bounds how far up the call chains a guard is looked for.
const maxCallerDepth = 6

// CallersRuleOutNil reports whether v is part of an input, and every chain of calls has found it set.
func (p *Package) CallersRuleOutNil(f *flow.Func, v *flow.Value) bool {
	var isSet guard
	isSet = func(at Site, v *flow.Value, depth int) bool {
		f := at.Func
		isNil := f.And(at.Cond, f.Nil(v))
		for _, e := range flow.During(f.Events, 0, at.Time) {
			if e.Kind == flow.Deref && e.Args[0] == v {
				isNil = f.And(isNil, e.Cond.Not())
			}
		}
		return f.Every(v, isNil, func(c flow.Case) bool { return p.everyCaller(f, c.Value, depth, isSet) })
	}
	return p.everyCaller(f, v, 0, isSet)
}

// CallersRuleOut reports whether the nil of a witness needs a map or list of an input to have entries, and every caller has found it empty.
func (p *Package) CallersRuleOut(f *flow.Func, w Witness) bool {
	var isEmpty guard
	isEmpty = func(at Site, v *flow.Value, depth int) bool {
		return at.Func.Implies(at.Cond, at.Func.Empty(v, at.Time)) || p.everyCaller(at.Func, v, depth, isEmpty)
	}
	return w.Literal() && slices.ContainsFunc(f.Premises(w.Cond), func(premise flow.Premise) bool {
		if premise.Test != summary.Nil {
			return false
		}
		v := premise.Operands[0]
		return (v.Type.Is(summary.Map) || v.Type.Is(summary.Slice)) && !f.Overlap(w.Cond, f.Empty(v, 0)) && p.everyCaller(f, v, 0, isEmpty)
	})
}

// A guard is a question about a value at a call.
type guard func(at Site, v *flow.Value, depth int) bool

// everyCaller reports whether v is part of an input, all callers are in sight, and a guard holds for what each passes.
func (p *Package) everyCaller(f *flow.Func, v *flow.Value, depth int, holds guard) bool {
	root := v.Root()
	if root.Kind != summary.Input || depth >= maxCallerDepth {
		return false
	}
	sites, operands := p.passed(f, int(root.Int))
	for i, at := range sites {
		held := false
		if at.Func != f {
			at.Func.Reset()
		}
		at.Func.Try(at.Func.Left()/2, func() { held = holds(at, at.Func.Rebase(v, operands[i], at.Time), depth+1) })
		if !held {
			return false
		}
	}
	return len(sites) > 0
}

// passed lists the calls that give f an input, and what each gives. It lists none if some may be out of sight.
func (p *Package) passed(f *flow.Func, input int) (sites []Site, operands []*flow.Value) {
	if captured := input - len(f.SSA.Params); captured >= 0 {
		parent := p.Record(f.SSA.Parent())
		if parent == nil {
			return nil, nil
		}
		for e := range parent.All(flow.Called) {
			for _, operand := range append([]*flow.Value{e.Call.Target}, e.Args...) {
				if operand != nil && operand.Func() == f.SSA && captured < len(operand.Args) && !e.Repeat {
					sites, operands = append(sites, Site{parent, e}), append(operands, operand.Args[captured])
				}
			}
		}
		return sites, operands
	}
	stored, given := p.Calls.Escapes(f.SSA)
	if object := f.SSA.Object(); f.Open() || stored || given != nil || object != nil && object.Exported() || f.SSA.Signature.Recv() != nil && p.Calls.Implements(f.SSA) {
		return nil, nil
	}
	for _, at := range p.CallsOf(f.SSA) {
		if len(at.Args) != len(f.SSA.Params) {
			return nil, nil
		}
		sites, operands = append(sites, at), append(operands, at.Args[input])
	}
	return sites, operands
}

// Feasible reports whether c holds on some path that takes no map to be empty which the server always fills.
func Feasible(f *flow.Func, c flow.Cond) bool {
	for _, m := range nilTested(f, c) {
		if model.ServerFills(m) {
			c = f.And(c, f.Empty(m, 0).Not())
		}
	}
	return c != bdd.False
}

// nilTested lists the maps in fields on whose being nil c depends.
func nilTested(f *flow.Func, c flow.Cond) (maps []*flow.Value) {
	for _, premise := range f.Premises(c) {
		if premise.Test == summary.Nil && len(premise.Operands) == 1 {
			if m := premise.Operands[0]; m.Kind == summary.Part && m.Field() != nil && m.Type.Is(summary.Map) {
				maps = append(maps, m)
			}
		}
	}
	return maps
}

// nilForNil reports whether a callee has left a map nil only because the one that it copies is.
// Nothing says that the original, in a struct of the program, ever is.
func nilForNil(f *flow.Func, e *flow.Event, w Witness) bool {
	if !w.Literal() || !e.Args[0].Type.Is(summary.Map) || w.Origin.Innermost() == w.Origin {
		return false
	}
	return slices.ContainsFunc(nilTested(f, w.Cond), func(original *flow.Value) bool {
		copied := w.Value.Home == nil || w.Value.Home.Field() == nil || w.Value.Home.Field().Name == original.Field().Name || w.Value.Text == original.Field().Name
		return copied && !model.OfAPI(original.Field()) && f.And(w.Cond, f.Nil(original).Not()) == bdd.False
	})
}

// Handovers restates a literal's dereference of what it has captured, in the function that hands the literal
// to code which was not seen to call it. The literal's own conditions are lost, so each event is Loose.
func (p *Package) Handovers(f *flow.Func, deref *flow.Event, ask func(parent *flow.Func, e *flow.Event)) {
	v, root := deref.Args[0], deref.Args[0].Root()
	if root.Kind != summary.Input || int(root.Int) < len(f.SSA.Params) || !model.IsOptional(v) || v.Indexed() || f.Specialised() ||
		f.Surely(f.And(deref.Cond, f.Nil(v)), deref.Cond) == bdd.False {
		return
	}
	sites, operands := p.passed(f, int(root.Int))
	for i, at := range sites {
		parent := at.Func
		wasCalled := parent.Any(flow.Deref, func(e *flow.Event) bool {
			return e.Instr == at.Instr && !e.Own() && f.SSA.Syntax().Pos() <= e.Stand && e.Stand < f.SSA.Syntax().End()
		})
		if wasCalled || at.Call.Target != nil && at.Call.Target.Func() == f.SSA {
			continue
		}
		parent.Reset()
		parent.Try(parent.Left()/2, func() {
			captured := parent.Rebase(v, operands[i], at.Time)
			// The literal may run after a later write.
			if captured.Home != nil && len(captured.Home.Writes()) > 0 {
				return
			}
			ask(parent, &flow.Event{
				Kind: flow.Deref, Args: []*flow.Value{captured}, Cond: at.Cond, Time: at.Time, Instr: at.Instr, Loose: true, Stand: deref.Stand, Entry: at.Entry,
				Trail: deref.Steps().Within(summary.Site{Pos: at.Entry}, "a function that has captured it is passed to %s here", at.Call.Name()),
			})
		})
	}
}
