package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A steadyState tells which paths a reconcile can take again and again: all that it does works, its
// finalizers and children are in place, and the path rests on nothing that is unknown or that it changes itself.
type steadyState struct {
	*flow.Func
	// written has the fields that the reconcile changes, in any object.
	written map[fieldName]bool
	// assumed is worked out when it is first needed.
	assumed flow.Cond
}

type fieldName struct{ owner, name string }

// anyField is written if unknown code has had an object.
var anyField = fieldName{}

func nameOf(field *flow.Field) fieldName {
	if field.Owner == nil || field.Owner.Has(model.Object) {
		return fieldName{name: field.Name}
	}
	return fieldName{field.Owner.Name, field.Name}
}

// newSteadyState adds what f writes to written.
func newSteadyState(f *flow.Func, written map[fieldName]bool) *steadyState {
	for e := range f.All(flow.Write, flow.Foreign, flow.Havoc) {
		if field := fieldAround(e.Args[0]); field != nil {
			written[nameOf(field)] = true
		} else if e.Kind == flow.Havoc && e.Args[0].Type.Has(model.Object) && FetchedOrigin(f, versionOf(f, e.Args[0], e.Time), e.Cond) != nil {
			written[anyField] = true
		}
	}
	return &steadyState{Func: f, written: written}
}

func versionOf(f *flow.Func, object *flow.Value, time int) *flow.Value {
	return f.Load(f.Address(object, model.Meta, model.VersionField), time)
}

// fieldAround returns the innermost field in which a place lies, or nil.
func fieldAround(place *flow.Value) *flow.Field {
	for place := range Outwards(place) {
		if field := place.Field(); field != nil && !field.Ghost() {
			return field
		}
	}
	return nil
}

func (s *steadyState) assumptions() flow.Cond {
	if s.assumed != bdd.False {
		return s.assumed
	}
	s.assumed = bdd.True
	for _, e := range s.Events {
		wanted := bdd.True
		switch {
		case e.Kind == flow.Called && model.ErrorOf(s.Func, e.Call) != nil:
			wanted = s.Nil(model.ErrorOf(s.Func, e.Call))
		case e.Kind == model.Requested && e.Note == model.CreateOrUpdate:
			wanted = s.Holds(e.Args[1])
		case e.Kind == flow.Write && e.Args[0].Field() != nil && e.Args[0].Field().Name == kube.FinalizersField:
			wanted = bdd.False
		}
		s.assumed = s.assuming(s.assumed, s.Or(e.Cond.Not(), wanted))
	}
	return s.assumed
}

// assuming leaves out an assumption that can't hold.
func (s *steadyState) assuming(assumed, more flow.Cond) flow.Cond {
	if both := s.And(assumed, more); both != bdd.False {
		return both
	}
	return assumed
}

// recurs reports whether each reconcile can take one of the paths.
func (s *steadyState) recurs(paths flow.Cond) bool { return s.recursWith(paths, Change{}) }

// recursWith is recurs, given that a change stores a novel value.
func (s *steadyState) recursWith(paths flow.Cond, novel Change) bool {
	assumed := s.assumptions()
	if !s.Overlap(paths, assumed) {
		return false
	}
	for _, premise := range s.Premises(paths) {
		assumed = s.assuming(assumed, s.outcome(premise, novel))
	}
	lasting := func(p flow.Premise) bool {
		return len(p.Operands) > 0 && !slices.ContainsFunc(p.Operands, func(v *flow.Value) bool { return !s.lasts(v) })
	}
	avoided := s.Possibly(s.And(assumed, paths.Not()), func(p flow.Premise) bool { return !lasting(p) })
	return s.Overlap(s.And(paths, assumed), avoided.Not())
}

// outcome returns what is known of a premise in the steady state.
func (s *steadyState) outcome(p flow.Premise, novel Change) flow.Cond {
	if len(p.Operands) == 0 {
		return bdd.True
	}
	switch v := p.Operands[0]; {
	case p.Test == summary.Nil && v.Field() != nil && v.Field().Name == kube.DeletionField:
		return s.Nil(v)
	case novel.Event == nil:
	case p.Test == summary.Holds && v.Tag == flow.Opaque && s.comparesNovel(v, novel):
		return s.Holds(v).Not()
	case p.Test == summary.Equal && (v == s.Stored(novel.Event) || p.Operands[1] == s.Stored(novel.Event)) && v.Kind != summary.Const && p.Operands[1].Kind != summary.Const:
		return s.Equal(v, p.Operands[1]).Not()
	case p.Test == summary.Equal && s.isNeverGiven(v, p.Operands[1]):
		return s.Equal(v, p.Operands[1]).Not()
	}
	return bdd.True
}

// comparesNovel reports whether v is the result of a test for equality, of which just one side has the change.
func (s *steadyState) comparesNovel(v *flow.Value, novel Change) bool {
	asked := s.Before(v.Time)
	if asked == nil || asked.Kind != flow.Called || asked.Call.Callee == nil || !kube.Compares(asked.Call.Callee) {
		return false
	}
	around, sides := slices.Collect(Outwards(novel.Args[0])), 0
	for _, arg := range asked.Args {
		isNovel := slices.ContainsFunc(model.Novelties(s.Func, arg, asked.Time, asked.Cond), func(n model.Novelty) bool { return n.Cond == asked.Cond })
		if arg.Kind == summary.Snapshot && arg.Time > novel.Time {
			arg = arg.Args[0]
		}
		if isNovel || asked.Time > novel.Time && slices.Contains(around, arg) {
			sides++
		}
	}
	return sides == 1
}

// isNeverGiven reports whether the function sets the field v, and only ever to other constants than c.
func (s *steadyState) isNeverGiven(v, c *flow.Value) (set bool) {
	if c.Kind != summary.Const || c.Text == "" || v.Field() == nil || v.Field().Ghost() || s.written[anyField] || s.Callers == flow.Known && s.SSA.Name() != kube.ReconcileMethod {
		return false
	}
	for e := range s.All(flow.Write, flow.Foreign, flow.Havoc) {
		field := fieldAround(e.Args[0])
		if field == nil || !slices.ContainsFunc(v.Path(), func(outer *flow.Field) bool { return nameOf(outer) == nameOf(field) }) {
			continue
		}
		if set = e.Args[1].Kind == summary.Const && e.Args[1] != c; !set {
			return false
		}
	}
	return set
}

// lasts reports whether the next reconcile finds v as this one did, unless someone else changes it.
func (s *steadyState) lasts(v *flow.Value) bool {
	path := v.Path()
	in := func(name string) bool {
		return slices.ContainsFunc(path, func(field *flow.Field) bool { return field.Name == name })
	}
	switch root := v.Root(); {
	case root.Kind == summary.Const || root.Kind == summary.Zero || in(kube.FinalizersField):
		return true
	case v.Kind == summary.Derived && (v.Tag == flow.Length || v.Tag == flow.Opaque && len(v.Args) == 2 && v.Args[0].Field() != nil && v.Args[0].Field().Name == kube.FinalizersField):
		return len(v.Args) > 0 && s.lasts(v.Args[0])
	case root.Kind != summary.Input && !root.Marked(model.Fetched) && !root.Marked(model.Cached):
		return false
	case len(path) == 0 || slices.ContainsFunc(path, func(field *flow.Field) bool { return s.written[nameOf(field)] }):
		return false
	case root.Kind == summary.Input && !model.OfAPI(path[0]):
		// The settings of a reconciler last, but not what it remembers.
		return v.Type.Scalar() && !v.Indexed() && root.Int == 0 && s.SSA.Signature.Recv() != nil
	case path[0].Name == kube.SpecField:
		return !kube.IsBuiltIn(ownerName(path[0])) // a child's spec is what the reconcile brings about
	}
	return !s.written[anyField] && (path[0].Name == kube.StatusField || path[0].Name == model.Meta.Name && !in(kube.GenerationField) && !in(kube.VersionField)) &&
		!kube.IsBuiltIn(ownerName(path[0]))
}

func ownerName(field *flow.Field) string {
	if field.Owner == nil {
		return ""
	}
	return field.Owner.Name
}
