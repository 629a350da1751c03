package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A storedMap is a map in an object that a request has returned.
type storedMap struct {
	// kind names the object's type, and path leads from the object to the map.
	kind string
	path []*flow.Field
	// object points to where the answer is kept. It is nil if that is not known.
	object *flow.Value
}

// storedMapOf returns the map of a witness for e, if a request has returned it.
func storedMapOf(f *flow.Func, e *flow.Event, w Witness) (m storedMap, ok bool) {
	if w.Literal() || w.Value.Root().Kind != summary.Mark {
		return m, false
	}
	for v := w.Value; m.kind == ""; v = v.Parent() {
		field := v.Field()
		if field == nil {
			return m, false
		}
		if !field.Ghost() {
			m.path = slices.Insert(m.path, 0, field)
		}
		// An accessor's field does not say whose it is, nor does a helper's answer have a type.
		for _, t := range []*flow.Type{field.Owner, v.Parent().Type} {
			if t.Has(model.Object) && t.Name != "" && t.Name != kube.ObjectMeta {
				m.kind = t.Name
			}
		}
	}
	for _, c := range append(f.Cases(e.Args[0], w.Cond), flow.Case{Value: w.Value}) {
		place, steps := c.Value.Home, 0
		for ; place != nil && place.Kind == summary.Address && steps < len(m.path); steps++ {
			place = place.Parent()
		}
		if steps == len(m.path) {
			m.object = place
		}
	}
	return m, true
}

// IsUsuallyFilled reports whether a witness is metadata that an object lacks only in an unusual cluster.
func (s Scope) IsUsuallyFilled(e *flow.Event, w Witness) bool {
	m, ok := storedMapOf(s.Func, e, w)
	return ok && kube.UsuallyHasMetadata(m.kind) && m.path[0].Name == model.Meta.Name
}

// IsStoredEvenEmpty reports whether a witness is a map without omitempty. Whoever makes such an object mostly gives it one.
func IsStoredEvenEmpty(w Witness) bool {
	return !w.Literal() && w.Value.Field() != nil && w.Value.Field().Traits&model.KeepsEmpty != 0
}

// SeenWithEntries reports whether the object of a witness was fetched by the key of an earlier
// version of itself, in which the program has found that map to have entries.
func (s Scope) SeenWithEntries(e *flow.Event, w Witness) bool {
	f := s.Func
	m, ok := storedMapOf(f, e, w)
	if !ok || m.object == nil {
		return false
	}
	var hasEntries guard
	hasEntries = func(at Site, v *flow.Value, depth int) bool {
		f := at.Func
		sources := f.Sources(v, at.Cond)
		// Entries that the program has added itself need not be stored, so it is the map as it came that counts.
		return len(sources) > 0 && !slices.ContainsFunc(sources, func(c flow.Case) bool {
			root := c.Value.Root()
			if c.Value.Kind != summary.Part || c.Echo != nil || root.Kind != summary.Mark && root.Kind != summary.Input {
				return true
			}
			return f.Overlap(c.Cond, f.Empty(c.Value, 0)) && !model.ServerFills(c.Value) && !s.everyCaller(f, c.Value, depth, hasEntries)
		})
	}
	return f.Every(f.Load(f.Address(m.object, model.Meta, model.NameField), e.Time), w.Cond, func(name flow.Case) bool {
		meta := name.Value.Parent()
		if meta == nil || meta.Field() == nil || meta.Field().Name != model.Meta.Name || name.Value.Field().Name != model.NameField.Name {
			return false
		}
		earlier := meta.Parent()
		return earlier != w.Value.Root() && earlier.Type.Named(m.kind) && inNamespaceOf(f, m.object, meta, e.Time, name.Cond) &&
			hasEntries(Site{f, &flow.Event{Cond: name.Cond, Time: e.Time}}, f.Part(earlier, m.path...), 0)
	})
}

// inNamespaceOf reports whether nothing says that an object is in another namespace than that of meta.
func inNamespaceOf(f *flow.Func, object, meta *flow.Value, time int, under flow.Cond) bool {
	return f.Every(f.Load(f.Address(object, model.Meta, model.NamespaceField), time), under, func(c flow.Case) bool {
		return c.Value.Parent() == meta || c.Value.Kind == summary.Zero || c.Value.Kind == summary.Unknown
	})
}
