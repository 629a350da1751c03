package model

import (
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// Traits of types, which pointers to them share.
const (
	// API is an object, a list of them, or a struct inside one.
	API summary.Traits = 1 << iota
	// Configuration is an apply configuration. It goes into an object, and never comes from the server.
	Configuration
	// Object is a whole object.
	Object
	// List is a list of objects.
	List
	// StatusSubresource is an object that is known to have one.
	StatusSubresource
	// Standalone is a struct with the traits of an API type that is known to be in no object.
	Standalone
	// NoStatusSubresource is an own object whose markers give it none.
	NoStatusSubresource
)

// Traits of fields.
const (
	// Optional is a field that a stored object may lack.
	Optional summary.Traits = 1 << iota
	// ServerDefault is an Optional field that the server sets in built-in objects.
	ServerDefault
	// Filled is a field that a marker or a defaulting function sets or requires.
	Filled
	// Holder is a field of an ordinary struct that holds a stored object.
	Holder
	// Required is a field of an own type that is not optional, so that its CRD demands it.
	Required
	// Omissible is a struct in an own type that a stored object may lack, with all that is required in it.
	Omissible
	// KeepsEmpty is a map of an own type that is sent, stored and returned even if it has no entries.
	KeepsEmpty
	// Defaulted is a Filled field that is optional until a defaulting function has run.
	Defaulted
)

// Type implements flow.Library.
func (l *Library) Type(t types.Type) *flow.Type {
	t = types.Unalias(t)
	if described, ok := l.types[t]; ok {
		return described
	}
	if _, ok := t.(*types.Tuple); ok || t == nil {
		return nil
	}
	described := new(flow.Type)
	l.types[t] = described
	switch t := t.(type) {
	case *types.Named:
		described.Name, described.Traits = kube.TypeName(t), l.traits(t)
	case *types.TypeParam:
		described.Name = "$" + strconv.Itoa(t.Index())
		if method, _, _ := types.LookupFieldOrMethod(t, false, nil, "Get"+kube.VersionField); method != nil {
			described.Traits = API | Object
		}
	}
	var elem types.Type
	switch described.Shape, elem = shape(core(t)); {
	case elem == nil:
	case described.Shape == summary.Pointer && described.Name == "":
		described.Elem = l.Type(elem)
		if _, generic := elem.(*types.TypeParam); generic || described.Elem.Is(summary.Struct) {
			described.Name, described.Traits = described.Elem.Name, described.Elem.Traits
		}
	default:
		described.Elem = l.Type(elem)
	}
	return described
}

func (l *Library) traits(named *types.Named) (traits summary.Traits) {
	if kube.IsObject(named) {
		traits |= API | Object
	}
	if _, ok := named.Underlying().(*types.Struct); !ok {
		return traits
	}
	if kube.IsConfiguration(named.Obj().Name()) {
		return traits | Configuration
	}
	if kube.IsList(named) {
		traits |= API | List
	}
	known := l.Markers(named.Obj())
	if known != nil && !known.Ordinary || kube.HasDeepCopy(named) {
		traits |= API
	}
	if known != nil && known.Standalone || kube.IsStandalone(named) || known == nil && traits == API && kube.ImplementsError(named) {
		traits |= Standalone
	}
	if known != nil && known.StatusSubresource || kube.HasStatusSubresource(kube.TypeName(named)) {
		traits |= StatusSubresource
	}
	if known != nil && known.NoStatusSubresource && traits&Object != 0 {
		traits |= NoStatusSubresource
	}
	return traits
}

// core returns the underlying type, and for a type parameter the one that its constraint names.
func core(t types.Type) types.Type {
	constraint, ok := t.Underlying().(*types.Interface)
	if !ok || constraint.IsMethodSet() {
		return t.Underlying()
	}
	for embedded := range constraint.EmbeddedTypes() {
		if union, ok := embedded.(*types.Union); ok {
			embedded = union.Term(0).Type()
		}
		if inner := core(embedded); !types.IsInterface(inner) {
			return inner
		}
	}
	return constraint
}

func shape(t types.Type) (s summary.Shape, elem types.Type) {
	switch t := t.(type) {
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return summary.Bool, nil
		case t.Info()&types.IsInteger != 0:
			return summary.Int, nil
		case t.Info()&types.IsString != 0:
			return summary.String, nil
		case t.Kind() == types.UnsafePointer || t.Kind() == types.UntypedNil:
			return summary.Pointer, nil
		}
	case *types.Struct:
		return summary.Struct, nil
	case *types.Array:
		return summary.Array, t.Elem()
	case *types.Pointer:
		return summary.Pointer, t.Elem()
	case *types.Map:
		return summary.Map, t.Elem()
	case *types.Slice:
		return summary.Slice, t.Elem()
	case *types.Signature, *types.Chan:
		return summary.Func, nil
	case *types.Interface:
		return summary.Interface, nil
	}
	return summary.Other, nil
}

type fieldKey struct {
	owner types.Type
	index int
}

// Field implements flow.Library.
func (l *Library) Field(owner types.Type, index int) *flow.Field {
	if pointer, ok := core(owner).(*types.Pointer); ok {
		owner = pointer.Elem()
	}
	key := fieldKey{types.Unalias(owner), index}
	if field := l.fields[key]; field != nil {
		return field
	}
	fields := core(owner).(*types.Struct)
	declared := fields.Field(index)
	json, options, _ := strings.Cut(reflect.StructTag(fields.Tag(index)).Get("json"), ",")
	field := &flow.Field{Name: declared.Name(), JSON: json, Owner: l.Type(owner), Type: l.Type(declared.Type())}
	if field.Name == "_" {
		field.Name += strconv.Itoa(index)
	}
	switch {
	case field.Type.Is(summary.Struct) && field.Owner.Has(API) && !field.Owner.Has(Object):
		if traitsOf(l.Markers(kube.Named(owner).Obj()), field.Name) == Optional {
			field.Traits = Omissible
		}
	case !field.Type.Nilable() || !field.Owner.Has(API) && !field.Type.Is(summary.Pointer):
	case kube.IsBuiltIn(field.Owner.Name):
		if kube.Omitted(options) {
			field.Traits = Optional
		}
		if kube.IsDefaulted(field.Owner.Name, field.Name) {
			field.Traits |= ServerDefault
		}
	case kube.Named(owner) != nil:
		known := l.Markers(kube.Named(owner).Obj())
		if field.Traits = traitsOf(known, field.Name); field.Traits == 0 && known != nil && !known.Ordinary && json != "" && json != "-" {
			field.Traits = Required
		}
		if known != nil && field.Type.Is(summary.Map) && json != "" && json != "-" && !kube.OmitsEmpty(options) {
			field.Traits |= KeepsEmpty
		}
	}
	l.fields[key] = field
	return field
}

// FieldNamed returns a direct field of a named struct, or of what a pointer points to, or nil.
func (l *Library) FieldNamed(owner types.Type, name string) *flow.Field {
	member, indices, _ := types.LookupFieldOrMethod(owner, true, nil, name)
	if _, isField := member.(*types.Var); !isField || len(indices) != 1 {
		return nil
	}
	return l.Field(owner, indices[0])
}

var (
	boolType    = &flow.Type{Shape: summary.Bool}
	stringType  = &flow.Type{Shape: summary.String}
	errorType   = &flow.Type{Name: "error", Shape: summary.Interface}
	pointerType = &flow.Type{Shape: summary.Pointer}
	metaType    = &flow.Type{Name: kube.ObjectMeta, Shape: summary.Struct, Traits: API}

	// Meta selects the metadata of any object. An Unstructured is taken to have the field too.
	Meta = &flow.Field{Name: kube.ObjectMetaField, JSON: "metadata", Type: metaType, Owner: &flow.Type{Shape: summary.Struct, Traits: API | Object}}
	// NameField is the name in an object's metadata, or in a key.
	NameField = metaField(kube.NameField, stringType)
	// VersionField is the resource version in an object's metadata.
	VersionField = metaField(kube.VersionField, stringType)

	namespaceField = metaField(kube.NamespaceField, stringType)
	uidField       = metaField(kube.UIDField, stringType)
)

func metaField(name string, t *flow.Type) *flow.Field {
	field := &flow.Field{Name: name, JSON: strings.ToLower(name[:1]) + name[1:], Owner: metaType, Type: t}
	if t.Nilable() {
		field.Traits = Optional
	}
	return field
}

func ghost(name string, t *flow.Type) *flow.Field { return &flow.Field{Name: "#" + name, Type: t} }

// OfAPI reports whether the field belongs to an API struct.
func OfAPI(field *flow.Field) bool { return field != nil && field.Owner.Has(API) }

func traitsOf(m *markers.Struct, field string) summary.Traits {
	switch {
	case m == nil:
	case slices.Contains(m.Holders, field):
		return Holder
	case slices.Contains(m.Nullable, field):
		return Optional
	case slices.Contains(m.Defaulted, field):
		return Filled | Defaulted
	case slices.Contains(m.Filled, field):
		return Filled
	case slices.Contains(m.Optional, field):
		return Optional
	}
	return 0
}
