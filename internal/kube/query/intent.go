package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// IsMeant reports whether the program makes a change that is pending at r for the server, and not for its own reading.
func (h *History) IsMeant(change Change, r model.Request) bool {
	return !model.WrittenThroughOther(change.Event, change.Path[len(change.Path)-1]) && !h.buildsLiteral(change) && !h.buildsResult(change) && !h.isToInnerObject(change) && !h.carriesOver(change, r) &&
		(change.In(kube.StatusField) || !h.fillsDefault(change))
}

// IsIncidental reports whether another package's function changes a map of the spec on its way to
// a result, and was given only a part of the object. It takes that for its own input.
func (p *Package) IsIncidental(change Change) bool {
	steps := change.Steps()
	if !change.In(kube.SpecField) || WrittenMap(change.Event) == nil || steps.Innermost().Site.Remote == nil {
		return false
	}
	pos := steps.LastLocal().Site.Pos
	caller := p.FuncAt(pos)
	return caller != nil && caller.Any(flow.Called, func(e *flow.Event) bool {
		results := e.Call.Signature.Results()
		return e.Instr.Pos() == pos && results.Len() > 0 && caller.ResultType(e.Call, 0).Nilable() && !caller.ResultType(e.Call, 0).Named("error") &&
			!caller.ResultType(e.Call, 0).Is(summary.Map) && !slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return arg.Type.Named(change.Object.Type.Name) })
	})
}

// carriesOver reports whether a change takes its field from the version of the object that r sends,
// or its status from a live one, so that the server has it already.
func (h *History) carriesOver(change Change, r model.Request) bool {
	under := h.And(change.Cond, r.Cond)
	versions := h.Sources(h.Load(h.Address(change.Object, model.Meta, model.VersionField), r.Time), under)
	return slices.ContainsFunc(h.Sources(change.Args[1], under), func(source flow.Case) bool {
		owner := source.Value
		for _, field := range slices.Backward(change.Path) {
			if owner.Field() == nil || owner.Field().Name != field.Name {
				return false
			}
			owner = owner.Parent()
		}
		return owner.Root().Marked(model.Fetched) && change.In(kube.StatusField) && !r.WritesStatus() && h.fetchesItself(change) || slices.ContainsFunc(versions, func(version flow.Case) bool { return version.Value.Within(owner) })
	})
}

// fetchesItself reports whether an earlier Get reads the changed object's name into another variable.
func (h *History) fetchesItself(change Change) bool {
	names := func(object *flow.Value) []flow.Case {
		return h.Sources(h.Load(h.Address(object, model.Meta, model.NameField), change.Time), change.Cond)
	}
	return slices.ContainsFunc(flow.During(h.Events, 0, change.Time), func(e *flow.Event) bool {
		return e.Kind == model.Requested && e.Note == model.Get && e.Args[0] != change.Object && slices.ContainsFunc(names(e.Args[0]), func(theirs flow.Case) bool {
			return slices.ContainsFunc(names(change.Object), func(ours flow.Case) bool { return ours.Value == theirs.Value })
		})
	})
}

// buildsLiteral reports whether the change only helps to build an object that was never fetched.
func (h *History) buildsLiteral(change Change) bool {
	versions := h.Cases(h.Load(h.Address(change.Object, model.Meta, model.VersionField), change.Time), change.Cond)
	return change.Object.Kind == summary.Fresh && !slices.ContainsFunc(versions, func(version flow.Case) bool { return version.Value.Kind != summary.Zero })
}

// buildsResult reports whether a callee changes one of the object's maps only because what it returns shares that map.
func (h *History) buildsResult(change Change) (shared bool) {
	m := WrittenMap(change.Event)
	call := CallOf(h.Func, change.Event)
	if m == nil || call == nil || call.Result == nil {
		return false
	}
	h.Walk(call.Result, change.Time, func(v *flow.Value) bool {
		shared = shared || v == m
		return v.Kind != summary.Derived && v != change.Object
	})
	return shared && call.Result != m
}

// isToInnerObject reports whether the change goes through a pointer to an object inside the other,
// which programs fill in and send on its own.
func (h *History) isToInnerObject(change Change) bool {
	for place := range Outwards(change.Args[0]) {
		if place == change.Object {
			break
		}
		if place.Kind != summary.Address && place.Type.Has(model.Object) && !kube.IsTemplateSpec(place.Type.Name) {
			return true
		}
	}
	return false
}

// fillsDefault reports whether a change only fills in a field that was unset, or a part of such a field.
func (h *History) fillsDefault(change Change) bool {
	for place := range Outwards(change.Args[0]) {
		if place == change.Object || change.In(model.Meta.Name) {
			break
		}
		if place.Field() != nil && h.wasUnset(h.Load(place, change.Time), change.Cond) {
			return true
		}
	}
	return false
}

func (h *History) wasUnset(old *flow.Value, under flow.Cond) bool {
	switch {
	case old.Type.Is(summary.Pointer):
		return old.Kind == summary.Fresh || h.Implies(under, h.Nil(old))
	case old.Type.Is(summary.Slice):
		return old.Kind == summary.Fresh || h.Implies(under, h.Empty(old, h.Now()))
	case old.Type.Is(summary.Map):
		return h.Implies(under, h.Nil(old))
	case old.Type.Is(summary.String) || old.Type.Is(summary.Int):
		return h.Implies(under, h.Equal(old, h.Zero(old.Type, nil)))
	}
	return false
}
