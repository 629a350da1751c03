package flow

import (
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// The vocabulary that executions share with their summaries.
type (
	// Cond is a condition of one Func.
	Cond = bdd.Cond
	// Type describes a Go type.
	Type = summary.Type
	// Field is a struct field or a ghost.
	Field = summary.Field
	// Trail is a list of steps in the source.
	Trail = summary.Trail
)

// Tags of Derived values.
const (
	Append    = "append" // Args[0] followed by the elements of Args[1]
	Sliced    = "slice"  // the elements of Args[0] from the index Args[1] on, or the first of those
	Concat    = "concat" // the strings Args, joined
	Mixed     = "mixed"  // computed from Args, keeping their order but not their addresses
	Holds     = "holds"  // a container with Args somewhere in it
	Opaque    = "opaque" // computed from Args in an unknown way; Text names the function
	Length    = "length" // a length above 0: that of Args[0], if there is one
	Sum       = "sum"    // Args[0] plus Int
	Formatted = "format" // the string that the format Args[0] makes of the other Args
)

// MapKey tags the Mark that is a key from a range over the map Args[0].
const MapKey = "key"

// Missing tags the Zero that a map made in sight returns for a key that was never stored.
const Missing = "missing"

// A Value is a term. summary.Kind says what the fields mean for each kind.
type Value struct {
	Kind   summary.Kind
	NonNil bool
	// Settled is set on a Mark that the program has dealt with on all its paths. Callers don't see it.
	Settled   bool
	Type      *Type
	Tag, Text string
	Int       int64
	// Cond is that of a Truth or Choice, and for other values the path on which they were made.
	Cond   Cond
	Time   int
	Args   []*Value
	Fields []*Field
	Trail  *Trail
	// Source is the ssa.Alloc of a variable, or the parameter of an Input.
	Source ssa.Value
	// Home is the place that a pointer, map or slice was first read from.
	Home *Value

	id        int
	depth     int  // of nested choices
	fromInput bool // some case is an input or a part of one
	indexed   bool // the way here passes an element
	travels   bool // it is a taint
	cell      *cell
	family    *family
	target    *calls.Target // of a Closure
	bounds    *bounds
	settledOn Cond
	foundAt   int // when it was last read from a map by the key of a range
}

var (
	boolType   = &Type{Shape: summary.Bool}
	intType    = &Type{Shape: summary.Int}
	stringType = &Type{Shape: summary.String}
)

func (f *Func) add(v *Value) *Value {
	f.Spend(1)
	if f.plain && (v.Type.Has(^summary.Traits(0)) || v.Kind == summary.Mark && v.Tag != MapKey && v.Type != nil) {
		f.meetObject()
	}
	f.values++
	v.id, v.Time = f.values, f.Now()
	return v
}

// Unknown returns a new value that nothing is known about.
func (f *Func) Unknown(t *Type) *Value { return f.add(&Value{Type: t}) }

// Something returns a new value that is only known not to be nil.
func (f *Func) Something(t *Type) *Value { return f.add(&Value{Type: t, NonNil: true}) }

// Zero returns a zero value. With a trail it can be the witness of a finding.
func (f *Func) Zero(t *Type, trail *Trail) *Value {
	return f.add(&Value{Kind: summary.Zero, Type: t, Trail: trail})
}

// Fresh returns a new pointer, map or slice with the given content.
func (f *Func) Fresh(t *Type, content *Value) *Value {
	return f.add(&Value{Kind: summary.Fresh, Type: t, Args: []*Value{content}, Cond: f.path})
}

// Mark returns a new origin, which is not nil.
func (f *Func) Mark(tag string, t *Type, trail *Trail, args ...*Value) *Value {
	return f.add(&Value{Kind: summary.Mark, Tag: tag, Type: t, Trail: trail, Args: args, NonNil: true, Cond: f.path})
}

// Derive returns the result of an operation.
func (f *Func) Derive(tag string, t *Type, args ...*Value) *Value {
	return f.add(&Value{Kind: summary.Derived, Tag: tag, Type: t, Args: args, Cond: f.path})
}

// Record returns base with the given fields replaced by values. It is not nil.
func (f *Func) Record(base *Value, fields []*Field, values ...*Value) *Value {
	return f.add(&Value{Kind: summary.Record, Type: base.Type, Fields: fields, Args: append([]*Value{base}, values...)})
}

// Tuple returns the results of a call as one value.
func (f *Func) Tuple(values ...*Value) *Value {
	if len(values) == 1 {
		return values[0]
	}
	fields := make([]*Field, len(values))
	for i := range fields {
		fields[i] = Nth(i)
	}
	return f.Record(f.Unknown(nil), fields, values...)
}

// Nth returns the field of a Record that stands for an element, or for one result of a Tuple.
func Nth(i int) *Field { return &Field{Name: "#" + strconv.Itoa(i)} }

// A sharedKey identifies a value that is the same whenever it is computed.
type sharedKey struct {
	kind summary.Kind
	text string
	n    int64
	a, b *Value
}

func (f *Func) share(key sharedKey, build func() *Value) *Value {
	v := f.shared[key]
	if v == nil {
		v = build()
		f.shared[key] = v
	}
	return v
}

// Bool returns the boolean that is true where c holds.
func (f *Func) Bool(c Cond) *Value {
	return f.share(sharedKey{kind: summary.Truth, n: int64(c)}, func() *Value {
		return f.add(&Value{Kind: summary.Truth, Type: boolType, Cond: c})
	})
}

// Int returns an integer constant.
func (f *Func) Int(n int64) *Value {
	return f.share(sharedKey{kind: summary.Const, n: n}, func() *Value {
		return f.add(&Value{Kind: summary.Const, Type: intType, Int: n})
	})
}

// String returns a string constant.
func (f *Func) String(text string) *Value {
	return f.share(sharedKey{kind: summary.Const, text: `"` + text}, func() *Value {
		return f.add(&Value{Kind: summary.Const, Type: stringType, Text: text})
	})
}

func (f *Func) global(name string, t *Type) *Value {
	return f.share(sharedKey{kind: summary.Global, text: name}, func() *Value {
		v := f.add(&Value{Kind: summary.Global, Type: t, Text: name})
		v.Time = 0
		return v
	})
}

// Choice returns the value that is then where c holds, and otherwise elsewhere.
func (f *Func) Choice(c Cond, then, otherwise *Value) *Value {
	switch {
	case c == bdd.True || then == otherwise:
		return then
	case c == bdd.False:
		return otherwise
	case then.Kind == summary.Truth && otherwise.Type.Is(summary.Bool), otherwise.Kind == summary.Truth && then.Type.Is(summary.Bool):
		return f.Bool(f.If(c, f.Holds(then), f.Holds(otherwise)))
	}
	return f.add(&Value{
		Kind: summary.Choice, Cond: c, Args: []*Value{then, otherwise}, Type: commonType(then, otherwise),
		depth: 1 + max(then.depth, otherwise.depth), fromInput: then.fromInput || otherwise.fromInput,
	})
}

// commonType allows for interfaces, which hold values of any type as they are.
func commonType(a, b *Value) *Type {
	switch {
	case a.Type == nil && a.Kind != summary.Choice && b.Type.Nilable():
		return b.Type
	case a.Type == nil || b.Type == nil:
		if a.Type.Nilable() && b.Kind != summary.Choice {
			return a.Type
		}
		return nil
	case a.Type.Shape == b.Type.Shape:
		return a.Type
	}
	return nil
}

// Field returns the field that a Part or Address selects, or nil for an element.
func (v *Value) Field() *Field {
	if (v.Kind == summary.Part || v.Kind == summary.Address) && len(v.Fields) > 0 {
		return v.Fields[0]
	}
	return nil
}

// Parent returns what a Part or Address is selected from, and nil for other values.
func (v *Value) Parent() *Value {
	if v.Kind == summary.Part || v.Kind == summary.Address {
		return v.Args[0]
	}
	return nil
}

// Root returns the value that v is a part of, through any number of pointers.
func (v *Value) Root() *Value {
	for v.Parent() != nil {
		v = v.Parent()
	}
	return v
}

// Object returns the pointer, map or slice within whose content the place v lies.
func (v *Value) Object() *Value {
	for v.Kind == summary.Address {
		v = v.Args[0]
	}
	return v
}

// Within reports whether v is outer, or is selected from it.
func (v *Value) Within(outer *Value) bool {
	for ; v != nil; v = v.Parent() {
		if v == outer {
			return true
		}
	}
	return false
}

// Hops counts the pointers, maps and slices on the way from v's root to v.
func (v *Value) Hops() (hops int) {
	for ; v != nil; v = v.Parent() {
		if v.Field() == Content {
			hops++
		}
	}
	return hops
}

// Path lists the fields of the program on the way from v's root to v.
func (v *Value) Path() (path []*Field) {
	for ; v != nil; v = v.Parent() {
		if field := v.Field(); field != nil && !field.Ghost() {
			path = append(path, field)
		}
	}
	slices.Reverse(path)
	return path
}

// Marked reports whether v is a Mark with the given tag.
func (v *Value) Marked(tag string) bool { return v.Kind == summary.Mark && v.Tag == tag }

// IsConversion reports whether v is Args[0] as another type.
func (v *Value) IsConversion() bool {
	return v.Kind == summary.Derived && v.Tag == Mixed && v.Text == "" && len(v.Args) == 1
}

// IsSentinel reports whether v is the error in a package variable.
func (v *Value) IsSentinel() bool { return v.Type.Named("error") && v.Root().Kind == summary.Global }

// IsMade reports whether v was made in sight, as the error of a request is. It is taken to be
// no sentinel, which gives up the paths on which a summary has lost track of one.
func (v *Value) IsMade() bool {
	return v.Kind == summary.Record || v.Kind == summary.Unknown && v.NonNil
}

// Indexed reports whether the way from v's root to v passes an element.
func (v *Value) Indexed() bool { return v.indexed }

// IsSpelled reports whether v is a string that is put together from its Args.
func (v *Value) IsSpelled() bool {
	return v.Kind == summary.Derived && (v.Tag == Concat || v.Tag == Formatted)
}

// FromInput reports whether, on some path, v is an input or a part or copy of one.
func (v *Value) FromInput() bool { return v.fromInput }

// Func returns the code of a Closure, or nil. For a bound method it is the method.
func (v *Value) Func() *ssa.Function {
	if v.Kind != summary.Closure {
		return nil
	}
	return v.target.Code
}
