package patches

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Reading is an optional field of the patched object that the function looks at.
type Reading struct {
	value *flow.Value
	// Path is the field's JSON pointer.
	Path string
	time int
	// test and pos are of the comparison, if there is one.
	test *ssa.BinOp
	Pos  token.Pos
}

// Readings lists those that may bear on an op, on the paths of under.
func Readings(f *flow.Func, p Patch, o Op, under flow.Cond) (found []Reading) {
	objects := p.targets(f, o)
	add := func(r Reading) {
		if r.value = f.Only(r.value, under); r.value != nil && model.OfAPI(r.value.Field()) && r.value.Field().Traits&model.Optional != 0 {
			if r.Path = wirePath(r.value); r.Path != "" && belongs(r.value, objects) {
				found = append(found, r)
			}
		}
	}
	for _, e := range f.Events {
		if test, ok := e.Instr.(*ssa.BinOp); ok && e.Kind == flow.Compared {
			add(Reading{value: measured(e.Args[0]), time: e.Time, test: test, Pos: e.Stand})
		}
	}
	// Tests by < and > leave no event, so look at the maps that most patches are about.
	for _, object := range objects {
		for _, field := range model.MetaMaps {
			add(Reading{value: f.Load(f.Address(object, model.Meta, field), o.time), time: o.time})
		}
	}
	return found
}

// targets returns the objects that an op may be for, or nil for any.
func (p Patch) targets(f *flow.Func, o Op) []*flow.Value {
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
	dropsMetadata := o.Name == "remove" && strings.HasPrefix(o.Path.Text, "/metadata/")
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

// Absent returns the condition under which the stored object lacks the field.
func (r Reading) Absent(f *flow.Func) flow.Cond {
	if r.value.Type.Is(summary.Pointer) {
		return f.Nil(r.value)
	}
	return f.Empty(r.value, r.time)
}

// NotAddedBefore returns where the i-th op runs with no earlier one that may have made its way.
func (p Patch) NotAddedBefore(f *flow.Func, i int) flow.Cond {
	o, under := p.Ops[i], p.Ops[i].Cond
	for j, other := range p.Ops {
		above := strings.HasPrefix(o.Path.Text+"/", other.Path.Text+"/") || strings.HasPrefix(other.Path.Text, Hole)
		if (j < i || j > i && p.Reordered) && above && other.Name != "remove" && (other.Pos != o.Pos || other.Path.Text != o.Path.Text) {
			under = f.And(under, other.Cond.Not())
		}
	}
	return under
}

var unescaper = strings.NewReplacer("~1", "/", "~0", "~")

// LacksKey reports whether the function looks up the op's key in the map, and goes on to the op without a hit.
func (r Reading) LacksKey(f *flow.Func, o Op, under flow.Cond) bool {
	text := o.Path.Text[len(r.Path)+1:]
	key := f.String(unescaper.Replace(text))
	if text == Hole {
		key = beforeEscaping(f, o.Path.LastValue())
	}
	if !r.value.Type.Is(summary.Map) || key.Marked(flow.MapKey) && key.Args[0] == r.value {
		return false
	}
	_, present := f.Lookup(r.value, key)
	return !f.Overlap(under, present) || slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Compared && e.Time < o.time && e.Args[0].Kind == summary.Choice && e.Args[0].Cond == present &&
			!f.Overlap(f.And(under, e.Cond), f.Equal(e.Args[0], e.Args[1])) && f.Overlap(f.And(under, e.Cond), present.Not())
	})
}

// beforeEscaping returns the string that calls have made a key of.
func beforeEscaping(f *flow.Func, key *flow.Value) *flow.Value {
	for _, e := range slices.Backward(f.Events) {
		if e.Kind != flow.Called || e.Call.Result != key {
			continue
		}
		if i := slices.IndexFunc(e.Args, func(arg *flow.Value) bool { return arg.Type.Is(summary.String) }); i >= 0 {
			key = e.Args[i]
		}
	}
	return key
}

// StandsInFor reports whether the test that guards the removal of this field is all that guards that of its sibling in o.
func (r Reading) StandsInFor(s query.Scope, p Patch, o Op, under flow.Cond) bool {
	f := s.Func
	name, isSibling := strings.CutPrefix(o.Path.Text, r.Path[:strings.LastIndexByte(r.Path, '/')+1])
	if !isSibling || o.Path.Text == r.Path || r.test == nil || f.Overlap(under, r.Absent(f)) ||
		!slices.ContainsFunc(p.Ops, func(other Op) bool {
			return other.Name == "remove" && other.Path.Text == r.Path && other.Cond == o.Cond
		}) {
		return false
	}
	owner := ownerOf(r.test.X)
	if owner == nil {
		return false
	}
	// Code that tests a field with a default, as a webhook does, can't count on the sibling's.
	ignored := model.KeepsEmpty | r.value.Field().Traits&model.ServerDefault
	for i := range owner.Underlying().(*types.Struct).NumFields() {
		if field := s.Field(owner, i); field.JSON == name && field.Traits&^ignored == model.Optional {
			sibling := Reading{value: f.Part(r.value.Parent(), field), time: r.time}
			return f.Overlap(under, sibling.Absent(f))
		}
	}
	return false
}

// ownerOf returns the struct type that v is a field of, or nil.
func ownerOf(v ssa.Value) *types.Named {
	if load, ok := v.(*ssa.UnOp); ok {
		if address, ok := load.X.(*ssa.FieldAddr); ok {
			return kube.Named(address.X.Type())
		}
	}
	return nil
}
