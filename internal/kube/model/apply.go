package model

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// An apply configuration is taken to have an object's metadata too, with its key, and these about the object's type.
var (
	configuredField = ghost("configured", stringType)
	hasStatusField  = ghost("hasStatus", boolType)
)

func (m modelled) newConfiguration() *flow.Value {
	t := m.resultType(0)
	configuration := m.Fresh(t, m.Zero(t.Element(), m.Here("%s leaves every other field unset", m.Name())))
	if len(m.Args) == 0 {
		return configuration
	}
	made := m.Signature.Results().At(0).Type()
	k := key{namespace: m.String(""), name: m.Args[0]}
	if len(m.Args) > 1 {
		k.namespace = m.Args[1]
	}
	var imports []*types.Package
	if m.SSA.Pkg != nil {
		imports = m.SSA.Pkg.Pkg.Imports()
	}
	name, custom := kube.ConfiguredType(kube.Named(made), imports)
	hasStatus := kube.HasStatusSubresource(name) || custom != nil && m.lib.Type(custom).Has(StatusSubresource)
	identity := m.Record(m.Zero(metaType, nil), []*flow.Field{NameField, namespaceField}, k.name, k.namespace)
	content := m.Record(configuration.Args[0], []*flow.Field{Meta, configuredField, hasStatusField}, identity, m.String(name), m.Bool(truth(hasStatus)))
	for _, field := range []string{kube.KindField, kube.VersionNameField, kube.NameField, kube.NamespaceField}[:2+min(len(m.Args), 2)] {
		_, indices, _ := types.LookupFieldOrMethod(made, true, nil, field)
		content = m.withSet(content, made, indices)
	}
	return m.Fresh(t, content)
}

// withSet returns the content of a struct in which the pointer that the indices lead to is set.
func (m modelled) withSet(content *flow.Value, owner types.Type, indices []int) *flow.Value {
	if len(indices) == 0 {
		return content
	}
	field, inner := m.lib.Field(owner, indices[0]), fieldType(owner, indices[0])
	v := m.Part(content, field)
	switch {
	case len(indices) == 1:
		v = m.Something(field.Type)
	case v.Kind == summary.Fresh:
		v = m.Fresh(field.Type, m.withSet(v.Args[0], inner, indices[1:]))
	case field.Type.Is(summary.Pointer):
		v = m.Fresh(field.Type, m.withSet(m.Zero(field.Type.Element(), v.Trail), inner, indices[1:]))
	default:
		v = m.withSet(v, inner, indices[1:])
	}
	return m.Record(content, []*flow.Field{field}, v)
}

func fieldType(owner types.Type, index int) types.Type {
	if pointer, ok := owner.Underlying().(*types.Pointer); ok {
		owner = pointer.Elem()
	}
	return owner.Underlying().(*types.Struct).Field(index).Type()
}

// configure appends to a list, adds to a map, and replaces anything else.
func (m modelled) configure() *flow.Value {
	method, v := m.Callee.(*types.Func), m.Args[1]
	place, owner := m.receiver(), method.Signature().Recv().Type()
	var field *flow.Field
	for _, index := range kube.ConfiguredField(method) {
		if field != nil && field.Type.Is(summary.Pointer) {
			m.When(m.Nil(m.Read(place)), func() { m.Store(place, m.Fresh(field.Type, m.Zero(field.Type.Element(), nil))) })
			place = m.Read(place)
		}
		field, owner = m.lib.Field(owner, index), fieldType(owner, index)
		place = m.Address(place, field)
	}
	switch t := field.Type; {
	case t.Is(summary.Slice) && m.Signature.Variadic():
		m.Store(place, m.Derive(flow.Append, t, m.Read(place), v))
	case t.Is(summary.Map):
		// No entries make no map, but that is a witness only where there are surely none.
		some := m.empty(v).Not()
		m.When(m.And(truth(m.Overlap(m.Path(), some)), m.Nil(m.Read(place))), func() { m.Store(place, m.MakeMap(t, bdd.False)) })
		m.When(some, func() { m.Insert(m.Read(place), m.Unknown(nil), m.Unknown(t.Element())) })
		m.EmitNote(Exposed, ExposedAs(field), v)
	case t.Is(summary.Pointer) && !types.Identical(owner, method.Signature().Params().At(0).Type()):
		m.Store(place, m.Fresh(t, v))
	default:
		m.Store(place, v)
	}
	if field.Name == kube.NameField || field.Name == kube.NamespaceField {
		if field.Owner.Name != m.resultType(0).Name {
			m.Set(m.Address(m.Args[0], Meta, metaField(field.Name, stringType)), v)
		}
	}
	return m.Args[0]
}

// apply returns the error of an apply. Only one of the status needs the object to exist.
func (m modelled) apply(configuration *flow.Value, verb string, ok flow.Cond) *flow.Value {
	m.Acts()
	m.EmitNote(Requested, verb, configuration, m.Bool(bdd.False))
	if verb == Apply {
		return m.errorUnless(ok)
	}
	return m.requestError(ok, verb, m.keyOf(configuration), m.Read(m.Address(configuration, configuredField)))
}

func (m modelled) clientApply() *flow.Value {
	configuration, verb := m.Args[2], Apply
	defer m.Havoc(configuration) // the answer is decoded over it
	if kube.WritesStatus(m.Receiver, m.Signature) {
		if verb = ApplyStatus; namesOtherSubresource(m.Args[0]) {
			m.Acts()
			return nil
		}
	}
	return m.apply(configuration, verb, m.Maybe())
}

// typedApply returns the stored object. Nothing is known of the parts that the configuration has a say in.
func (m modelled) typedApply() *flow.Value {
	configuration, verb, ok := m.Args[2], Apply, m.Maybe()
	if m.Name() == kube.ApplyStatusMethod {
		verb = ApplyStatus
	}
	err := m.apply(configuration, verb, ok)
	object := m.Signature.Results().At(0).Type()
	stored := m.fetched(Fetched, m.resultType(0).Element())
	stored = m.overlay(stored, object, m.Read(configuration), m.argType(2))
	if meta := m.lib.FieldNamed(m.argType(2), kube.MetaConfigurationField); meta != nil {
		applied := m.Read(m.Read(m.Address(configuration, meta)))
		identity := m.Part(stored, Meta)
		for _, field := range MetaMaps {
			if m.Part(applied, &flow.Field{Name: field.Name, Owner: meta.Type, Type: field.Type}).Kind != summary.Zero {
				identity = m.Record(identity, []*flow.Field{field}, m.Unknown(field.Type))
			}
		}
		stored = m.Record(stored, []*flow.Field{Meta}, identity)
	}
	return m.Tuple(m.typedResult(ok, m.named(stored, m.keyOf(configuration))), err)
}

// overlay makes the fields of a stored object unknown that a configuration may set.
func (m modelled) overlay(stored *flow.Value, object types.Type, applied *flow.Value, configuration types.Type) *flow.Value {
	fields, _ := kube.Named(object).Underlying().(*types.Struct)
	for i := range fields.NumFields() {
		field := m.lib.Field(object, i)
		if twin := m.lib.FieldNamed(configuration, field.Name); twin != nil && m.Part(applied, twin).Kind != summary.Zero {
			stored = m.Record(stored, []*flow.Field{field}, m.Unknown(field.Type))
		}
	}
	return stored
}

// isApply reports whether a patch, or the type of one, is that of a server-side apply.
func isApply(v *flow.Value) bool {
	return v.Kind == summary.Const && v.Text == kube.ApplyPatchType || v.Root().Kind == summary.Global && v.Root().Text == kube.ApplyPatch ||
		v.Kind == summary.Derived && v.Tag == flow.Opaque && len(v.Args) > 0 && isApply(v.Args[0])
}

// HasStatusEndpoint reports whether the configuration of an apply is known to be for a type with a status subresource.
func (r Request) HasStatusEndpoint(f *flow.Func) bool {
	return f.Implies(r.Cond, f.Holds(f.Load(f.Address(r.Object, hasStatusField), r.Time)))
}
