package sharing

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A source is the object in which a map came into a function: a parameter, or the answer to a request.
type source struct {
	f    *flow.Func
	root *flow.Value
	// path leads from root to the map.
	path []*flow.Field
}

func sourceOf(f *flow.Func, m *flow.Value) source { return source{f, m.Root(), m.Path()} }

// arrival returns the time from which a pointer leads to the source, if it ever does.
func (s source) arrival(pointer *flow.Value) (time int, ok bool) {
	if pointer == s.root {
		return 0, true
	}
	if pointer.Kind != summary.Fresh || !pointer.Type.Is(summary.Pointer) {
		return 0, false
	}
	for _, e := range pointer.Writes() {
		if e.Args[0] == pointer && s.is(e.Args[1]) {
			return e.Time, true
		}
	}
	return pointer.Time, s.is(pointer.Args[0])
}

func (s source) is(content *flow.Value) bool {
	switch content.Kind {
	case summary.Record:
		return s.is(content.Args[0])
	case summary.Choice:
		return slices.ContainsFunc(s.f.Cases(content, bdd.True), func(c flow.Case) bool {
			return c.Value.Kind != summary.Choice && s.is(c.Value)
		})
	}
	return content == s.root
}

// below returns the way to the map from v, if v is the source or a part of it, or points to one.
func (s source) below(v *flow.Value) (rest []*flow.Field, ok bool) {
	path := v.Path()
	if _, ok := s.arrival(v.Root()); !ok || len(path) > len(s.path) {
		return nil, false
	}
	return s.path[len(path):], slices.EqualFunc(path, s.path[:len(path)], func(a, b *flow.Field) bool { return a.Name == b.Name })
}

// keeps returns the part of under on which no answer of the server has given the source new maps before a time.
func (s source) keeps(time int, under flow.Cond) flow.Cond {
	for _, e := range flow.During(s.f.Events, 0, time) {
		if e.Kind != model.Requested {
			continue
		}
		r := model.RequestOf(s.f, e)
		if since, ok := s.arrival(r.Object); ok && since <= r.Time && r.Verb != model.CreateOrUpdate {
			under = s.f.And(under, r.Replaces.Not())
		}
	}
	return under
}

// isTemplateMetadata reports whether the map is the labels or annotations that the source has for its children.
func (s source) isTemplateMetadata() bool {
	name := s.path[len(s.path)-1].Name
	return (name == kube.LabelsField || name == kube.AnnotationsField) &&
		slices.ContainsFunc(s.path, func(field *flow.Field) bool { return field.Name == kube.TemplateField })
}
