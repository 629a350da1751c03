package query

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// HandledObject returns the parameter in which a handler gets its object.
func HandledObject(handler *flow.Func) *flow.Value { return handler.Inputs[len(handler.SSA.Params)-1] }

// TombstoneAssertions lists the type assertions at which a handler that is given a tombstone panics.
func TombstoneAssertions(f *flow.Func) (panics []*flow.Event) {
	object := HandledObject(f)
	missed := whenMissed(f, object)
	for e := range f.All(flow.Assert) {
		if e.Note == kube.Tombstone {
			continue
		}
		cases := f.Cases(e.Args[0], f.And(e.Cond, missed))
		if i := slices.IndexFunc(cases, func(c flow.Case) bool { return c.Value == object }); i >= 0 && !hangsOnVerdict(f, object, cases[i].Cond) {
			missed, panics = f.And(missed, cases[i].Cond.Not()), append(panics, e)
		}
	}
	return panics
}

// whenMissed returns the condition under which a handler's object is a tombstone.
func whenMissed(f *flow.Func, object *flow.Value) flow.Cond {
	refused := bdd.True
	var byValue, byPointer bool
	for _, e := range f.Events {
		switch {
		case e.Kind == flow.Probed && e.Args[0] == object && e.Note == kube.Tombstone:
			byPointer, byValue = byPointer || assertsPointer(e), byValue || !assertsPointer(e)
		case e.Kind == flow.Probed && e.Args[0] == object:
			refused = f.And(refused, f.Holds(e.Args[1]).Not()) // a tombstone has no methods
		case e.Kind == flow.Called && e.Call.Callee != nil && slices.Contains(e.Args, object) && kube.RefusesTombstones(e.Call.Callee):
			refused = f.And(refused, f.And(e.Cond, f.Nil(f.Part(e.Call.Result, flow.Nth(1)))).Not())
		}
	}
	// The engine has one name for a type and a pointer to it, but informers pass no pointer.
	if byPointer && !byValue {
		return f.And(refused, f.Or(f.Nil(object), f.Is(object, kube.Tombstone)).Not())
	}
	return f.And(refused, f.Is(object, kube.Tombstone))
}

func assertsPointer(e *flow.Event) bool {
	assertion, ok := e.Instr.(*ssa.TypeAssert)
	if ok {
		_, ok = assertion.AssertedType.(*types.Pointer)
	}
	return ok
}

// hangsOnVerdict reports whether a condition needs one answer of a predicate on the
// object, whose answer for a tombstone is not known.
func hangsOnVerdict(f *flow.Func, object *flow.Value, c flow.Cond) bool {
	missed := whenMissed(f, object)
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if e.Kind != flow.Called || e.Call.Result == nil || !e.Call.Result.Type.Is(summary.Bool) || !slices.Contains(e.Args, object) {
			return false
		}
		yes := f.Holds(e.Call.Result)
		isOpen := func(under flow.Cond) bool { return f.Overlap(under, yes) && f.Overlap(under, yes.Not()) }
		return f.Implies(c, e.Cond) && isOpen(f.And(missed, e.Cond)) && !isOpen(c)
	})
}

// DeletedDereferences lists the dereferences at which a typed handler or filter panics if the informer has no copy of a deleted object.
func (p *Package) DeletedDereferences(f *flow.Func) (panics []*flow.Event) {
	role := p.roles[f.SSA]
	if role&kube.TypedDeleteHandler == 0 || len(f.SSA.Params) == 0 {
		return nil
	}
	object, missed := HandledObject(f), bdd.True
	if given := f.SSA.Params[len(f.SSA.Params)-1].Type(); kube.TypeName(given) == kube.DeletedObject {
		missed = f.Nil(f.Part(object, p.library.FieldNamed(given, kube.MissedField))).Not()
		object = f.Part(object, p.library.FieldNamed(given, kube.DeletedField))
	} else if role&kube.Filter == 0 {
		return nil
	}
	missed = f.And(missed, f.Nil(object))
	for e := range f.All(flow.Deref) {
		for _, c := range f.Cases(e.Args[0], f.And(e.Cond, missed)) {
			if c.Value == object && f.Surely(c.Cond, e.Cond) != bdd.False && vetted(f, e, object) == bdd.False {
				missed, panics = f.And(missed, c.Cond.Not()), append(panics, e)
			}
		}
	}
	return panics
}
