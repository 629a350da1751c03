package flow

import (
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Ghost fields that the engine keeps.
var (
	// Content selects what a pointer, map or slice first refers to.
	Content = &Field{Name: summary.ContentName}
	// Held selects what a container has somewhere in it.
	Held = &Field{Name: "#holds"}
	// TypeName selects the name of a value's dynamic type.
	TypeName = &Field{Name: "#type", Type: stringType}

	filled       = &Field{Name: "#filled", Type: boolType} // of a map's content: it has entries
	entryValue   = &Field{Name: "#value"}
	entryPresent = &Field{Name: "#present", Type: boolType}
	entryFields  = []*Field{entryValue, entryPresent}
)

// A selector is a field, or the index of an element.
type selector struct {
	field *Field
	index *Value
}

func (v *Value) selector() selector {
	if len(v.Fields) > 0 {
		return selector{field: v.Fields[0]}
	}
	return selector{index: v.Args[1]}
}

func (s selector) name() string {
	switch {
	case s.field != nil:
		return s.field.Name
	case s.index.Kind == summary.Const && s.index.Type == intType:
		return "#" + strconv.FormatInt(s.index.Int, 10)
	}
	return ""
}

// typeIn returns the type of what s selects from a value of type t.
func (s selector) typeIn(t *Type) *Type {
	switch {
	case s.field == Content && (t.Is(summary.Map) || t.Is(summary.Slice)):
		return &Type{Shape: summary.Array, Elem: t.Elem}
	case s.field == Content || s.field == nil:
		return t.Element()
	case s.field.Name == entryValue.Name:
		return t
	}
	return s.field.Type
}

// selectsItself lets a model name an embedded struct of any object, even of that struct itself.
func (s selector) selectsItself(t *Type) bool {
	return s.field != nil && s.field.Type.Is(summary.Struct) && t.Is(summary.Struct) && t.Name != "" && t.Name == s.field.Type.Name
}

type childKey struct {
	kind          summary.Kind
	parent, index *Value
	name          string
}

func (f *Func) child(kind summary.Kind, parent *Value, s selector, build func() *Value) *Value {
	key := childKey{kind: kind, parent: parent, index: s.index}
	if s.field != nil {
		key.name = s.field.Name
	}
	v := f.children[key]
	if v == nil {
		v = build()
		f.children[key] = v
	}
	return v
}

func (f *Func) selection(kind summary.Kind, parent *Value, s selector, t *Type) *Value {
	v := f.add(&Value{Kind: kind, Type: t, Args: []*Value{parent}, fromInput: parent.fromInput, indexed: parent.indexed})
	if s.field != nil {
		v.Fields = []*Field{s.field}
	} else {
		v.Args, v.indexed = append(v.Args, s.index), true
	}
	return v
}

// Part returns a field of v, or of that field in turn.
func (f *Func) Part(v *Value, path ...*Field) *Value {
	for _, field := range path {
		v = f.part(v, selector{field: field})
	}
	return v
}

func (f *Func) part(v *Value, s selector) *Value {
	switch {
	case s.selectsItself(v.Type):
		return v
	case s.field != nil && !s.field.Ghost() && v.Kind != summary.Zero && (v.Type.Scalar() && !v.Type.Is(summary.Struct) || v.Type.Is(summary.Slice) || v.Type.Is(summary.Map)):
		return f.Unknown(s.field.Type) // on a path that takes an interface to hold another type than it does
	case v.Kind == summary.Fresh && s.field == Content:
		return v.Args[0]
	case s.field == TypeName && v.Kind != summary.Choice && v.Type != nil && v.Type.Name != "" && !v.Type.Is(summary.Interface):
		return f.String(v.Type.Name)
	case v.Kind == summary.Record:
		if field := recorded(v, s.name()); field != nil {
			return field
		}
		if element := recorded(v, typical.Name); element != nil && s.index != nil && s.name() == "" && !f.repeat {
			return element
		}
		return f.part(v.Args[0], s)
	case v.Kind == summary.Closure && s.field != nil && strings.HasPrefix(s.field.Name, capturedPrefix):
		if i, _ := strconv.Atoi(s.field.Name[len(capturedPrefix):]); i < len(v.Args) {
			return v.Args[i]
		}
	}
	return f.child(summary.Part, v, s, func() *Value { return f.newPart(v, s) })
}

func (f *Func) newPart(v *Value, s selector) *Value {
	t := s.typeIn(v.Type)
	switch v.Kind {
	case summary.Choice:
		return f.Choice(v.Cond, f.part(v.Args[0], s), f.part(v.Args[1], s))
	case summary.Zero:
		if s.field == Content {
			return f.Unknown(t)
		}
		zero := f.Zero(t, v.Trail)
		if zero.Tag, zero.Text = v.Tag, v.Text; s.field != nil && !s.field.Ghost() {
			zero.Text = s.field.Name
		}
		return zero
	case summary.Snapshot:
		return f.Load(f.address(v.Args[0], s), v.Time)
	case summary.Address:
		if s.field == Content {
			return f.part(f.part(v.Args[0], s), v.selector())
		}
	case summary.Copy, summary.Echo, summary.Blur:
		if s.field == Content && v.Tag == Shallow {
			return f.Load(v.Args[0], v.Time)
		}
		if s.field == Content {
			return f.blame(f.wrap(v.Kind, f.Load(v.Args[0], v.Time), v.Time, v.Trail), v.Time, v.Text)
		}
		return f.blame(f.wrap(v.Kind, f.part(v.Args[0], s), v.Time, v.Trail), v.Time, v.Text)
	case summary.Part:
		switch list := v.Args[0]; {
		case list.Kind != summary.Derived || v.Field() != Content || s.index == nil:
		case list.Tag == Sliced:
			return f.Load(f.slicedAddress(list, s.index), v.Time)
		case list.Tag == Append:
			if element := f.appended(list, s.index); element != nil {
				return element
			}
		}
	}
	part := f.selection(summary.Part, v, s, t)
	// A package's error variable is a sentinel.
	part.NonNil = v.Kind == summary.Global && t.Named("error")
	return part
}

// Address returns the address of a field of what p points to, or of that field's field.
func (f *Func) Address(p *Value, path ...*Field) *Value {
	for _, field := range path {
		p = f.address(p, selector{field: field})
	}
	return p
}

// Taken returns the address of the named field of what p points to, or nil if the function never takes it.
func (f *Func) Taken(p *Value, field string) *Value {
	return f.children[childKey{kind: summary.Address, parent: p, name: field}]
}

func (f *Func) address(p *Value, s selector) *Value {
	content := selector{field: Content}.typeIn(p.Type)
	if p.Kind == summary.Zero || s.selectsItself(content) {
		return p
	}
	if p.Tag == Sliced && p.Kind == summary.Derived && s.index != nil {
		return f.slicedAddress(p, s.index)
	}
	return f.child(summary.Address, p, s, func() *Value {
		if p.Crowded() {
			p = f.share(sharedKey{kind: summary.Unknown, a: p}, func() *Value { return f.Unknown(p.Type) })
			return f.address(p, s)
		}
		if p.Kind == summary.Choice {
			return f.Choice(p.Cond, f.address(p.Args[0], s), f.address(p.Args[1], s))
		}
		t := &Type{Shape: summary.Pointer, Elem: s.typeIn(content)}
		if t.Elem.Is(summary.Struct) {
			t.Name, t.Traits = t.Elem.Name, t.Elem.Traits
		}
		return f.selection(summary.Address, p, s, t)
	})
}

// Rebase returns what is to root as v, which may be another function's, is to its own root. Indices become unknown.
func (f *Func) Rebase(v, root *Value, time int) *Value { return f.rebase(v, root, time, false) }

func (f *Func) rebase(v, root *Value, time int, keepIndices bool) *Value {
	if v.Parent() == nil {
		return root
	}
	parent, s := f.rebase(v.Parent(), root, time, keepIndices), v.selector()
	switch {
	case s.index == nil:
	case keepIndices && s.name() != "":
		s.index = f.Int(s.index.Int)
	default:
		s.index = f.Unknown(s.index.Type)
	}
	return f.selectFrom(parent, v.Kind, s, time)
}

// selectFrom applies a Part or an Address.
func (f *Func) selectFrom(parent *Value, kind summary.Kind, s selector, time int) *Value {
	switch {
	case kind == summary.Address:
		return f.address(parent, s)
	case s.field == Content:
		return f.Load(parent, time)
	}
	return f.part(parent, s)
}

// Element returns an element of a slice at the given time.
func (f *Func) Element(slice *Value, index, time int) *Value {
	return f.Load(f.address(slice, selector{index: f.Int(int64(index))}), time)
}

// Copy returns a deep copy of v as it is now.
func (f *Func) Copy(v *Value, trail *Trail) *Value {
	copied := f.wrap(summary.Copy, v, f.Now(), trail)
	if copied.Kind == summary.Copy {
		f.Emit(Copied, copied)
	}
	return copied
}

// Echo returns v after a round trip that drops empty maps and slices, and may fill in what is unset.
func (f *Func) Echo(v *Value, trail *Trail) *Value { return f.wrap(summary.Echo, v, f.Now(), trail) }

// wrap applies Copy, Echo or Blur. Scalars that came from outside stay as they were under
// all three: a witness must not rest on the guess that a call flipped a flag.
func (f *Func) wrap(kind summary.Kind, v *Value, time int, trail *Trail) *Value {
	switch {
	case kind == summary.Copy && (v.Kind == summary.Zero || v.Type.Scalar()):
		return v
	case v.Type.Scalar():
		if literal := f.literal(v); literal != bdd.False {
			return f.Choice(literal, f.Unknown(v.Type), v)
		}
		return v
	case kind == summary.Blur && (v.blurredAt(time) || v.Kind == summary.Part && v.Type != nil && v.Type.Shape >= summary.Func):
		return v
	}
	wrapped := f.add(&Value{Kind: kind, Type: v.Type, Args: []*Value{v}, Trail: trail, Cond: f.path})
	wrapped.Time, wrapped.fromInput = time, v.fromInput && kind != summary.Blur
	return wrapped
}

// literal returns the condition under which v is spelled out in the program.
func (f *Func) literal(v *Value) Cond {
	switch v.Kind {
	case summary.Zero, summary.Const, summary.Truth:
		return bdd.True
	case summary.Choice:
		return f.test(testKey{test: literalTest, a: v}, func() Cond {
			return f.If(v.Cond, f.literal(v.Args[0]), f.literal(v.Args[1]))
		})
	case summary.Copy:
		return f.literal(v.Args[0])
	}
	return bdd.False
}
