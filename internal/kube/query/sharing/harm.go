package sharing

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Harm says what follows from a write to a shared map.
type Harm int

const (
	// Seen is a change to a holder that is, or may be, used afterwards.
	Seen Harm = iota
	// Unseen is a change to the first holder's object that nothing in the package looks at again.
	Unseen
	// Repeated is a write of the entries that an earlier call has written.
	Repeated
	// ExtraMetadata is a write to a template that also reaches the metadata of objects that are being built.
	ExtraMetadata
	// OneRun is a write that only reaches the metadata of a Job and its pods, which are never updated.
	OneRun
	// StoredBack is a write to the copy of a struct that then goes back to where it was taken from.
	StoredBack
)

func (w write) harm(p *query.Package, stores *stores, holders []*holder) Harm {
	switch {
	case w.repeatsCall():
		return Repeated
	case slices.ContainsFunc(holders, func(h *holder) bool { return h.selects != nil }):
		return Seen
	case w.isStoredBack(holders):
		return StoredBack
	case len(holders) == 2 && holders[0].event == nil && !w.isMeantForSource() && w.isUnseen(p, stores, 0):
		return Unseen
	case w.onlyAddsMetadata(holders):
		return ExtraMetadata
	case areOfOneJob(holders):
		return OneRun
	}
	return Seen
}

// isStoredBack reports whether the holders are a struct that an unknown getter has returned, and its copy,
// which then goes only into the getter's receiver.
func (w write) isStoredBack(holders []*holder) bool {
	got := w.m.Root()
	if len(holders) != 2 || holders[0].event != nil || !holders[1].copied || got.Tag != flow.Opaque || !got.Type.Is(summary.Struct) || len(got.Args) != 1 {
		return false
	}
	receivers := w.f.Cases(got.Args[0], bdd.True)
	return len(holders[1].copies) > 0 && !slices.ContainsFunc(holders[1].reach(), func(h *holder) bool {
		return !h.copied && !slices.ContainsFunc(receivers, func(c flow.Case) bool { return isSameObject(h.place.Root(), c.Value.Root()) })
	})
}

// isSameObject takes two results of an unknown getter with one receiver for the same.
func isSameObject(a, b *flow.Value) bool {
	return a == b || a.Tag == flow.Opaque && b.Tag == flow.Opaque && a.Text == b.Text && len(a.Args) == 1 && slices.Equal(a.Args, b.Args)
}

// areOfOneJob reports whether the holders are the metadata of a Job that is being built, and that of its template.
func areOfOneJob(holders []*holder) bool {
	first := holders[0].last().place
	return slices.ContainsFunc(holders, func(h *holder) bool { return !h.isMetadata() }) && !slices.ContainsFunc(holders, func(h *holder) bool {
		place := h.last().place
		return h.event == nil || !h.inMetadata() || !kube.HasFixedSpec(place.Path()[0].Owner.Name) || place.Root() != first.Root()
	})
}

// repeatsCall reports whether the call that writes has surely been made before, with the same arguments in the same state.
func (w write) repeatsCall() bool {
	call := query.CallOf(w.f, w.Event)
	if call == nil || call.Summary == nil || call.Summary.Acts || call.Code == nil {
		return false
	}
	return w.f.Any(flow.Called, func(first *flow.Event) bool {
		if first.Time > w.Time || first.Instr == w.Instr || first.Call.Code != call.Code || !slices.Equal(first.Args, call.Args) || !w.f.Implies(w.Cond, first.Cond) {
			return false
		}
		return !slices.ContainsFunc(flow.During(w.f.Events, first.Time, w.Time), func(e *flow.Event) bool {
			changes := e.Kind == flow.Write || e.Kind == flow.Quiet || e.Kind == flow.Havoc
			return changes && (e.Kind != flow.Write || e.Steps().Innermost().Site != w.Steps().Innermost().Site) && e.Instr != first.Instr && e.Instr != w.Instr &&
				slices.ContainsFunc(call.Args, func(arg *flow.Value) bool { return e.Args[0].Root() == arg.Root() })
		})
	})
}

// field returns the place from which the write takes the map, or nil if it names a variable or an object.
func (w write) field() *flow.Value {
	for _, operand := range w.Instr.Operands(nil) {
		if load, ok := (*operand).(*ssa.UnOp); ok && isField(load) && w.f.ValueOf(load) != nil &&
			slices.ContainsFunc(w.f.Cases(w.f.ValueOf(load), w.Cond), func(c flow.Case) bool { return c.Value == w.m }) && len(*load.Referrers()) == 1 {
			return w.f.ValueOf(load.X)
		}
	}
	return nil
}

// passedField returns the place of the one holder that the call which writes is given an address for, or nil.
func (w write) passedField(holders []*holder) *flow.Value {
	call := query.CallOf(w.f, w.Event)
	if call == nil {
		return nil
	}
	passed := slices.DeleteFunc(slices.Clone(holders), func(h *holder) bool { return !slices.ContainsFunc(call.Args, h.place.Within) })
	if len(passed) != 1 {
		return nil
	}
	return passed[0].place
}

// isMeantForSource reports whether the write names the object that the map came in, so that the other holder is the one to suffer.
func (w write) isMeantForSource() bool {
	s := sourceOf(w.f, w.m)
	if field := w.field(); field != nil {
		_, ok := s.below(field)
		return ok
	}
	call := query.CallOf(w.f, w.Event)
	return call != nil && slices.ContainsFunc(call.Args, func(arg *flow.Value) bool { return s.isIn(arg, w.Time) })
}

func (w write) onlyAddsMetadata(holders []*holder) bool {
	field := cmp.Or(w.field(), w.passedField(holders))
	return field != nil && !slices.ContainsFunc(holders, func(h *holder) bool {
		inTemplate := slices.ContainsFunc(h.last().place.Path(), func(field *flow.Field) bool { return kube.IsTemplate(model.ShortName(field.Owner)) })
		if h.place == field {
			return !inTemplate
		}
		return inTemplate || !h.inMetadata() || h.event == nil && h.inObject()
	}) && slices.ContainsFunc(holders, func(h *holder) bool { return h.place == field })
}
