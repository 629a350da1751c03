package model

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// InHash is the note of an Exposed event for what is hashed.
const InHash = "a hash"

// InObject reports whether the field belongs to an object, or to a struct that may be inside one.
func InObject(field *flow.Field) bool {
	return field != nil && field.Owner.Has(API|Configuration) && !field.Owner.Has(List|Standalone)
}

// expose notes a slice or text that is stored in an API object.
func expose(f *flow.Func, place, v *flow.Value) {
	field := place.Field()
	if home := place.Object().Home; field == nil && home != nil {
		field = home.Field()
	}
	if !InObject(field) || field.JSON == "-" || slices.ContainsFunc(place.Path(), func(outer *flow.Field) bool { return OfAPI(outer) && outer.JSON == "-" }) {
		return
	}
	for _, shown := range append(hiddenIn(f, v), v) {
		if mayHaveOrder(shown) {
			f.EmitNote(Exposed, ExposedAs(field), shown)
		}
	}
}

// ExposedAs returns the note of an Exposed event for a field.
func ExposedAs(field *flow.Field) string { return ShortName(field.Owner) + "." + field.Name }

// ComparedAsSet is a slice of which a set is made and compared with another.
var ComparedAsSet = flow.NewEventKind("as set", flow.Need, "")

func (m modelled) equalSets() *flow.Value {
	for _, set := range m.Args {
		// The call that makes a set is the last event before it.
		made := flow.During(m.Events, set.Time-1, set.Time)
		if len(made) == 1 && made[0].Kind == flow.Called && made[0].Call.Result == set && made[0].Call.Callee != nil && m.lib.callee(made[0].Call.Callee).op == kube.NewSet {
			m.Emit(ComparedAsSet, made[0].Args[0])
		}
	}
	return m.Compute(flow.Opaque, m.Call, m.Args...)
}

// hiddenIn lists what shows in v, but is not found by following what v is made of.
func hiddenIn(f *flow.Func, v *flow.Value) (hidden []*flow.Value) {
	switch root := v.Root(); {
	case v.Type.Is(summary.String) && root.Kind == summary.Input && root.Type.Is(summary.Map) && root.Type.Element().Is(summary.String):
		// Any entry of a parameter may be the one that is copied.
		return []*flow.Value{root}
	case v.Type.Is(summary.String):
		// A summary does not follow an error into a text.
		return slices.DeleteFunc(quoted([]*flow.Value{v}), func(err *flow.Value) bool { return err.Kind != summary.Input })
	case v.Type.Is(summary.Map) && slices.ContainsFunc(v.Written(), hasUnknownKey):
		// Such an entry hides the earlier ones from a read, but hardly replaces them.
		for _, entry := range v.Written() {
			if writes := entry.Writes(); entry.Field() == nil && len(writes) == 1 {
				hidden = append(hidden, f.Stored(writes[0]))
			}
		}
	}
	return hidden
}

func hasUnknownKey(entry *flow.Value) bool {
	return entry.Field() == nil && entry.Args[1].Kind != summary.Const
}

func mayHaveOrder(v *flow.Value) bool {
	switch {
	case v.Kind == summary.Const || v.Kind == summary.Zero:
		return false
	case v.Type.Is(summary.String):
		return v.Kind != summary.Part
	case v.Type.Is(summary.Pointer):
		return v.Kind == summary.Fresh && v.Type.Element().Is(summary.String)
	}
	return v.Type.Is(summary.Slice) || v.Type.Is(summary.Map) || v.Type.Named("error")
}

// noteExposure gives each Unordered mark, as its Text, the package in which it first shows.
func noteExposure(f *flow.Func, e *flow.Event) {
	for _, mark := range Disorder(f, e.Args[0], e.Time) {
		if mark.Text == "" && f.SSA.Pkg != nil {
			mark.Text = f.SSA.Pkg.Pkg.Path()
		}
	}
}
