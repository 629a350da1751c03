package summary

// A Shape is the part of a Go type that decides how its values behave.
type Shape uint8

// The shapes. Those from Pointer on can be nil.
const (
	Other Shape = iota
	Bool
	Int
	String
	Struct
	Array
	Pointer
	Map
	Slice
	Func
	Interface
)

// Traits are what the library model knows about a type or a field. The model defines the bits.
type Traits uint16

// A Type describes a Go type without go/types, so that it can cross packages in a fact.
// A nil Type is one that nothing is known about.
type Type struct {
	// Name is "import/path.Name" of the type or of what it points to, "$n" for the
	// n-th type parameter, and empty otherwise.
	Name   string
	Shape  Shape
	Traits Traits
	Elem   *Type
}

// Is reports whether t has the given shape.
func (t *Type) Is(shape Shape) bool { return t != nil && t.Shape == shape }

// Has reports whether t has one of the traits.
func (t *Type) Has(traits Traits) bool { return t != nil && t.Traits&traits != 0 }

// Named reports whether t is the named type, or a pointer to it.
func (t *Type) Named(name string) bool { return t != nil && t.Name == name }

// Nilable reports whether values of t may be nil.
func (t *Type) Nilable() bool { return t == nil || t.Shape >= Pointer }

// Scalar reports whether values of t have no parts.
func (t *Type) Scalar() bool { return t != nil && t.Shape < Struct }

// Element returns the type that t points to or holds.
func (t *Type) Element() *Type {
	if t == nil {
		return nil
	}
	return t.Elem
}

// A Field is a struct field, or a ghost: a property that the analysis keeps beside the real
// fields. Fields are the same if their names are; a ghost's name starts with "#".
type Field struct {
	Name string
	// JSON is the name on the wire, empty for an inlined field.
	JSON        string
	Owner, Type *Type
	Traits      Traits
}

// ContentName is that of the ghost for what a pointer, map or slice refers to.
const ContentName = "#*"

// Ghost reports whether the program has no such field.
func (f *Field) Ghost() bool { return f.Name[0] == '#' }
