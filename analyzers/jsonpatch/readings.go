package jsonpatch

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A reading is an optional field of the patched object that the function looks at.
type reading struct {
	value *flow.Value
	// path is the field's JSON pointer.
	path string
	time int
	// test and pos are of the comparison, if there is one.
	test *ssa.BinOp
	pos  token.Pos
}

func readings(f *flow.Func, p patch, o op, under flow.Cond) (found []reading) {
	objects := p.targets(f, o)
	add := func(r reading) {
		if r.value = f.Only(r.value, under); r.value != nil && model.OfAPI(r.value.Field()) && r.value.Field().Traits&model.Optional != 0 {
			if r.path = wirePath(r.value); r.path != "" && belongs(r.value, objects) {
				found = append(found, r)
			}
		}
	}
	for _, e := range f.Events {
		if test, ok := e.Instr.(*ssa.BinOp); ok && e.Kind == flow.Compared {
			add(reading{value: measured(e.Args[0]), time: e.Time, test: test, pos: e.Stand})
		}
	}
	// Tests by < and > leave no event, so look at the maps that most patches are about.
	for _, object := range objects {
		for _, field := range model.MetaMaps {
			add(reading{value: f.Load(f.Address(object, model.Meta, field), o.time), time: o.time})
		}
	}
	return found
}

// targets returns the objects that an op may be for, or nil for any.
func (p patch) targets(f *flow.Func, o op) []*flow.Value {
	inSight, patched := objectsAmong(nil, f.Inputs), objectsAmong(nil, p.use.Args)
	for _, e := range f.Events {
		if e.Kind != flow.Called {
			continue
		}
		if inSight = objectsAmong(inSight, e.Args); strings.Contains(e.Call.Name(), "Patch") {
			patched = objectsAmong(patched, e.Args)
		}
	}
	if len(inSight) <= 1 {
		return inSight
	}
	if len(patched) > 0 {
		return patched
	}
	// One object may be the model for another of its type, and for any in what metadata to drop.
	dropsMetadata := o.name == "remove" && strings.HasPrefix(o.path.text, "/metadata/")
	return slices.DeleteFunc(slices.Clone(inSight), func(v *flow.Value) bool {
		return dropsMetadata || slices.ContainsFunc(inSight, func(other *flow.Value) bool { return other != v && other.Type.Name == v.Type.Name })
	})
}

func objectsAmong(objects, values []*flow.Value) []*flow.Value {
	for _, v := range values {
		if v.Type.Has(model.Object) && v.Type.Nilable() && (v.Kind == summary.Input || v.Kind == summary.Fresh) && !slices.Contains(objects, v) {
			objects = append(objects, v)
		}
	}
	return objects
}

func belongs(field *flow.Value, objects []*flow.Value) bool {
	return objects == nil || slices.ContainsFunc(objects, func(object *flow.Value) bool {
		return field.Within(object) || field.Home != nil && field.Home.Within(object)
	})
}

// measured returns what v is the length of, or else v.
func measured(v *flow.Value) *flow.Value {
	length := v
	if v.Kind == summary.Choice {
		length = v.Args[1]
	}
	if length.Kind == summary.Derived && length.Tag == flow.Length && len(length.Args) == 1 {
		return length.Args[0]
	}
	return v
}

// wirePath returns the JSON pointer of a field within its object, or "" if v is none.
func wirePath(v *flow.Value) string {
	var pointer string
	for ; v != nil; v = v.Parent() {
		switch field := v.Field(); {
		case field == nil:
			return "" // an element, whose index is not known
		case field.Ghost():
		case field.JSON != "":
			pointer = "/" + field.JSON + pointer
			fallthrough
		default:
			if field.Owner.Has(model.Object) {
				return pointer
			}
		}
	}
	return ""
}

func (r reading) absent(f *flow.Func) flow.Cond {
	if r.value.Type.Is(summary.Pointer) {
		return f.Nil(r.value)
	}
	return f.Empty(r.value, r.time)
}
