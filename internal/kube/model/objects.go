package model

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

var (
	sliceType       = &flow.Type{Shape: summary.Slice}
	stringMapType   = &flow.Type{Shape: summary.Map, Elem: stringType}
	finalizersField = metaField(kube.FinalizersField, &flow.Type{Shape: summary.Slice, Elem: stringType})
	ownersField     = metaField(kube.OwnerReferencesField, sliceType)

	// A list of conditions or of owners has these for each key.
	presentField = ghost("has", boolType)
	itemField    = ghost("item", &flow.Type{Name: kube.Condition, Shape: summary.Struct, Traits: API})
)

// SetTypeField holds, for a list of conditions, the type of the one that was set last.
var SetTypeField = ghost("setType", stringType)

// Detached is the Tag of the copy that an Unstructured's getter returns.
const Detached = "detached"

func (m modelled) relyOn(object *flow.Value, field *flow.Field) {
	m.Emit(flow.Loaded, m.Address(object, Meta, field))
}

// receiver returns the object of a method that panics on nil.
func (m modelled) receiver() *flow.Value {
	if !m.Args[0].Type.Is(summary.Interface) {
		m.Dereference(m.Args[0])
	}
	return m.Args[0]
}

// onUnstructured also asks for the receiver's static type, since a type assertion leaves a value as it was.
func (m modelled) onUnstructured() bool {
	return m.Args[0].Type.Named(kube.Unstructured) || m.lib.Type(m.Receiver).Named(kube.Unstructured)
}

func (m modelled) metaGet() *flow.Value {
	object := m.receiver()
	place := m.Address(object, Meta, metaField(m.Name()[len("Get"):], m.resultType(0)))
	if m.instr() != nil && m.lib.Relies(place, m.instr()) {
		m.Emit(flow.Loaded, place)
	}
	v := m.Read(place)
	if !m.onUnstructured() {
		return v
	}
	if content := m.Read(m.Address(object, &flow.Field{Name: kube.ContentField, Type: &flow.Type{Shape: summary.Map}})); v.Kind == summary.Zero && content.Kind != summary.Zero {
		v = m.Unknown(v.Type) // the metadata is somewhere in a literal
	}
	if v = m.Copy(v, m.Here("%s of an Unstructured returns a copy", m.Name())); v.Kind == summary.Copy {
		v.Tag = Detached
	}
	return v
}

func (m modelled) metaSet() *flow.Value {
	object, v := m.receiver(), m.Args[1]
	if m.onUnstructured() {
		v = m.Copy(v, nil)
		m.Set(m.Address(object, &flow.Field{Name: kube.ContentField, Type: &flow.Type{Shape: summary.Map}}), m.Something(&flow.Type{Shape: summary.Map}))
	}
	m.Store(m.Address(object, Meta, metaField(m.Name()[len("Set"):], m.lib.Type(m.argType(1)))), v)
	return nil
}

func (m modelled) metaAccessor() *flow.Value {
	if m.Signature.Results().Len() == 1 {
		return m.Args[0]
	}
	return m.Tuple(m.Args[0], m.errorUnless(m.Maybe()))
}

func (m modelled) metaMap() *flow.Field {
	if strings.HasSuffix(m.Name(), "Label") {
		return metaField(kube.LabelsField, stringMapType)
	}
	return metaField(kube.AnnotationsField, stringMapType)
}

func (m modelled) setMetaEntry() *flow.Value {
	place := m.Address(m.receiver(), m.metaMap())
	m.When(m.Nil(m.Read(place)), func() { m.Store(place, m.MakeMap(stringMapType, bdd.False)) })
	m.Insert(m.Read(place), m.Args[1], m.Args[2])
	return nil
}

func (m modelled) hasMetaEntry() *flow.Value {
	_, present := m.Lookup(m.Part(m.Args[0], m.metaMap()), m.Args[1])
	return m.Bool(present)
}

func (m modelled) objectKey() *flow.Value {
	if m.Signature.Results().Len() != 1 {
		return nil
	}
	object := m.Args[0]
	if m.instr() != nil && relied(m.instr()) {
		m.relyOn(object, NameField)
	}
	k := m.keyOf(object)
	return m.Record(m.Unknown(m.resultType(0)), []*flow.Field{namespaceField, NameField}, k.namespace, k.name)
}

// changes stores v at place if the call finds something to change, and returns whether it does.
func (m modelled) changes(place, v *flow.Value, certain flow.Cond) *flow.Value {
	changed := m.Or(certain, m.Maybe())
	m.When(changed, func() { m.Store(place, v) })
	if m.Signature.Results().Len() == 0 {
		return nil
	}
	return m.Bool(changed)
}

func (m modelled) addFinalizer() *flow.Value {
	return m.changes(m.finalizers(), m.Unknown(finalizersField.Type), bdd.False)
}

func (m modelled) setOwner() *flow.Value {
	m.relyOn(m.Args[0], uidField)
	m.Store(m.Address(m.Args[1], Meta, ownersField), m.Something(sliceType))
	return nil
}

func (m modelled) newOwnerRef() *flow.Value {
	m.relyOn(m.Args[0], uidField)
	return m.Something(m.resultType(0))
}

func (m modelled) has(list, key *flow.Value) flow.Cond {
	return m.And(m.Empty(list, m.Now()).Not(), m.Holds(m.Read(m.Address(m.Keyed(list, key), presentField))))
}

// orAbsent returns item where the list has the key, and nil elsewhere. That is a witness only
// for a list that the program has not edited in ways that the model can't follow.
func (m modelled) orAbsent(item, list, key *flow.Value) *flow.Value {
	untouched := bdd.False
	for _, c := range m.Sources(list, m.Path()) {
		if c.Blur == nil && c.Echo == nil && (c.Value.Kind == summary.Zero || c.Value.FromInput() || c.Value.Root().Kind == summary.Mark) {
			untouched = m.Or(untouched, c.Cond)
		}
	}
	absent := m.Zero(item.Type, m.Here("%s returns nil if there is none", m.Name()))
	absent.Tag = Absent
	return m.Choice(m.has(list, key), item, m.Choice(untouched, absent, m.Zero(item.Type, nil)))
}

func (m modelled) owners() (list, key *flow.Value) {
	return m.Read(m.Address(m.Args[0], Meta, ownersField)), m.String("controller")
}

func (m modelled) controllerOf() *flow.Value {
	list, key := m.owners()
	return m.orAbsent(m.Something(m.resultType(0)), list, key)
}

func (m modelled) isControlledBy() *flow.Value {
	return m.Bool(m.And(m.has(m.owners()), m.Holds(m.Compute(flow.Opaque, m.Call, m.Args...))))
}

func (m modelled) condition() *flow.Value { return m.Address(m.Keyed(m.Args[0], m.Args[1]), itemField) }

func (m modelled) findCondition() *flow.Value {
	item := m.condition()
	if item.Kind == summary.Zero {
		item = m.Something(m.resultType(0))
	}
	return m.orAbsent(item, m.Args[0], m.Args[1])
}

func (m modelled) testCondition() *flow.Value {
	status := m.last()
	if len(m.Args) == 2 {
		status = m.String(strings.TrimPrefix(m.Name(), "IsStatusCondition"))
	}
	actual := m.Read(m.Address(m.condition(), &flow.Field{Name: kube.StatusField, JSON: "status", Owner: itemField.Type, Type: stringType}))
	return m.Bool(m.And(m.has(m.Args[0], m.Args[1]), m.Equal(actual, status)))
}

// setCondition leaves a list of which nothing is known, so that no later search of it is a witness.
func (m modelled) setCondition() *flow.Value {
	place := m.Args[0]
	list := m.Record(m.Something(place.Type.Element()), []*flow.Field{SetTypeField}, m.Part(m.Args[1], &flow.Field{Name: "Type", Owner: itemField.Type, Type: stringType}))
	result := m.changes(place, list, m.Nil(m.Read(place)))
	m.Set(place, list)
	return result
}

func (m modelled) removeCondition() *flow.Value {
	return m.changes(m.Args[0], m.Unknown(m.Args[0].Type.Element()), bdd.False)
}

func (m modelled) clone() *flow.Value {
	return m.Copy(m.Args[0], m.Here("%s keeps what is nil", m.Name()))
}

func (m modelled) deepCopyInto() *flow.Value {
	source := m.Args[0]
	if m.lib.Type(m.Receiver).Is(summary.Pointer) {
		source = m.Read(m.receiver())
	}
	m.Store(m.Args[1], m.Copy(source, m.Here("%s keeps what is nil", m.Name())))
	return nil
}

// MetaMaps are the maps in an object's metadata.
var MetaMaps = []*flow.Field{metaField(kube.LabelsField, stringMapType), metaField(kube.AnnotationsField, stringMapType)}
