package model

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Tags of nil pointers.
const (
	// Absent is what a function returns for "none".
	Absent = "absent"
	// Failed is what a function returns with an error. It also tags the Mark in an object whose Get failed.
	Failed = "failed"
)

// Held reports whether v is in an object that the project's own code has handed over out of sight:
// in the field of an ordinary struct, or through an interface.
func Held(f *flow.Func, v *flow.Value) bool {
	root := v.Root()
	return root.Kind != summary.Mark && HolderOf(v) != nil || root.Kind == summary.Input && f.Callers == flow.Dispatched
}

// IsFetched reports whether v is a field of an object as the server sent it, or of one that
// a function with unknown callers is given.
func IsFetched(f *flow.Func, v *flow.Value) bool {
	if v.Kind != summary.Part || !OfAPI(v.Field()) {
		return false
	}
	switch root := v.Root(); {
	case root.Marked(Fetched) || root.Marked(Cached):
		return true
	case root.Kind == summary.Input && f.Callers == flow.Dispatched && !v.Type.Is(summary.Map):
		// A project picks an implementation by which of the object's pointers are set.
	case root.Kind == summary.Input && f.Open() && int(root.Int) < len(f.SSA.Params):
		// The maps of a status are the controller's own, which it has often made before the call.
		path := v.Path()
		return (OfAPI(path[0]) || kube.IsInformerEvent(root.Type.Name) || HolderOf(v) != nil) && (path[0].Name != kube.StatusField || !v.Type.Is(summary.Map))
	case root.Kind == summary.Unknown || root.Kind == summary.Derived:
		return HolderOf(v) != nil
	}
	return false
}

// Contradiction returns the function's own nil test of v that a dereference of v ignores, or nil.
func Contradiction(f *flow.Func, deref *flow.Event, v *flow.Value) *flow.Event {
	tests := f.NilTests(v)
	if len(tests) == 0 || v.Kind == summary.Zero && v.Tag != Absent || v.Field() != nil && v.Field().Traits&(Filled|ServerDefault) != 0 {
		return nil
	}
	isNil := func(e *flow.Event) flow.Cond {
		for _, c := range f.Cases(e.Args[0], f.And(e.Cond, f.Nil(e.Args[0]))) {
			if c.Value == v {
				return f.And(c.Cond, f.Nil(v))
			}
		}
		return bdd.False
	}
	panics := f.Surely(isNil(deref), deref.Cond)
	// Only the first dereference on a path can panic.
	for _, e := range f.Events {
		if panics != bdd.False && e.Kind == flow.Deref && e.Time < deref.Time && e.Args[0] == v {
			panics = f.And(panics, e.Cond.Not())
		}
	}
	for _, test := range tests {
		// A test of one of several values says little about each, and another pass or loop tests another element.
		late := test.Time > deref.Time
		if panics == bdd.False || test.Args[0] != deref.Args[0] && f.Only(test.Args[0], test.Cond) != v || test.Later != deref.Later || test.Loop != nil && !deref.Loop.Within(test.Loop) ||
			late && (!deref.Own() || v.Kind != summary.Input && v.Kind != summary.Zero && !OfAPI(v.Field())) {
			continue
		}
		if f.Overlap(panics, isNil(test)) {
			return test
		}
	}
	return nil
}

// IsGeneric reports whether a type has no name, or only that of a type parameter.
func IsGeneric(t *flow.Type) bool { return t == nil || t.Name == "" || t.Name[0] == '$' }

// ShortName returns a type's name without its package.
func ShortName(t *flow.Type) string {
	if IsGeneric(t) {
		return "object"
	}
	return t.Name[strings.LastIndexByte(t.Name, '.')+1:]
}

// Proves reports whether a contradicting test shows that v can be nil. One that comes
// late, or of a pointer that is not optional, is more often a test too many.
func Proves(test, deref *flow.Event, v *flow.Value) bool {
	return test != nil && test.Time < deref.Time && deref.Own() && IsOptional(v)
}

// IsOptional reports whether v is a field that a stored object may lack.
func IsOptional(v *flow.Value) bool { return v.Field() != nil && v.Field().Traits&Optional != 0 }

// HolderOf returns the field of an ordinary struct that holds the stored object of which v is a part, or nil.
func HolderOf(v *flow.Value) *flow.Field {
	for _, field := range v.Path() {
		if field.Traits&Holder != 0 {
			return field
		}
	}
	return nil
}

// Spell returns a path of fields as a program would write it.
func Spell(path []*flow.Field) string {
	var names []string
	for i, field := range path {
		if field.Name != Meta.Name || i == len(path)-1 {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, ".")
}
