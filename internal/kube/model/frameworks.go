package model

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

func (m modelled) inspect() *flow.Value {
	if m.Signature.Results().Len() != 1 || kube.ReturnsError(m.Signature) {
		return nil
	}
	return m.Compute(flow.Opaque, m.Call, m.Args...)
}

func (m modelled) helperGet() *flow.Value { return m.getUnless(bdd.False) }

func (m modelled) ownerGet() *flow.Value { return m.getUnless(m.Maybe()) }

// getUnless fetches an object whose key is out of sight, unless there is none to fetch.
func (m modelled) getUnless(none flow.Cond) *flow.Value {
	t, ok := m.resultType(0), m.Maybe()
	m.Acts()
	absent := m.Zero(t, m.Here("%s returns nil if there is none", m.Name()))
	absent.Tag = Absent
	found := m.Choice(none, absent, m.Fresh(t, m.fetched(Fetched, t.Element())))
	return m.Tuple(m.Choice(ok, found, m.failedNil()), m.requestError(ok, Get, key{namespace: m.Unknown(stringType), name: m.Unknown(stringType)}, m.String(t.Name)))
}

// patchWhole sends copies of the object, and joins their errors in an aggregate.
func (m modelled) patchWhole() *flow.Value {
	object, ok := m.Args[2], m.Maybe()
	m.Acts()
	m.relyOn(object, NameField)
	m.EmitNote(Requested, Patch, object, m.Bool(bdd.False))
	m.EmitNote(Requested, PatchStatus, object, m.Bool(bdd.False))
	failure := m.requestError(bdd.False, Patch, m.keyOf(object), m.Part(object, flow.TypeName))
	return m.Choice(ok, m.Zero(errorType, nil), wrapped(m.Func, always(failure), false, "the helper's aggregate"))
}

func (m modelled) markCondition() *flow.Value {
	object, owner := m.Args[0], m.operandType(0)
	status := m.lib.FieldNamed(owner, kube.StatusField)
	if status == nil || !status.Type.Is(summary.Struct) {
		m.Overwrite(object)
		m.Havoc(object)
		return nil
	}
	declared, _, _ := types.LookupFieldOrMethod(owner, true, nil, kube.StatusField)
	conditions := m.lib.FieldNamed(declared.Type(), kube.ConditionsField)
	if conditions == nil {
		conditions = &flow.Field{Name: kube.ConditionsField, Owner: status.Type, Type: sliceType}
	}
	m.Store(m.Address(object, status, conditions), m.Unknown(conditions.Type))
	// What follows the object becomes the condition's type, reason and message.
	for _, arg := range m.spread()[1:] {
		if mayHaveOrder(arg) {
			m.EmitNote(Exposed, ExposedAs(conditions), arg)
		}
	}
	return nil
}

// fill may keep the source's maps and pointers in the target.
func (m modelled) fill() *flow.Value {
	m.Overwrite(m.Args[0])
	m.Havoc(m.Args[0])
	m.Keep(m.Args[1])
	return nil
}
