package model

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

func (m modelled) pointerTo() *flow.Value { return m.Fresh(m.resultType(0), m.Args[0]) }

func (m modelled) pointerOr() *flow.Value {
	return m.Choice(m.Nil(m.Args[0]), m.Args[1], m.Read(m.Args[0]))
}

func (m modelled) isZero() *flow.Value {
	// The server sets a time of deletion, or none.
	if sources := m.Sources(m.Args[0], m.Path()); len(sources) > 0 && !slices.ContainsFunc(sources, func(c flow.Case) bool {
		return c.Value.Field() == nil || c.Value.Field().Name != kube.DeletionField
	}) {
		return m.Bool(m.Nil(m.Args[0]))
	}
	return m.Bool(m.Or(m.Nil(m.Args[0]), m.Holds(m.Read(m.Address(m.Args[0], ghost("set", boolType)))).Not()))
}

func (m modelled) dereferences() *flow.Value {
	m.receiver()
	return m.Compute(flow.Opaque, m.Call, m.Args...)
}

func (m modelled) shallowCopy() *flow.Value {
	return m.Clone(m.Args[0], m.Here("%s keeps what is nil", m.Name()))
}

func (m modelled) concat() *flow.Value {
	t := m.resultType(0)
	joined := m.Zero(t, nil)
	for _, list := range m.spread() {
		if list.Type.Element().Is(summary.Slice) && !t.Element().Is(summary.Slice) {
			return m.combine() // the lists are not spelled out
		}
		joined = m.Append(t, joined, list)
	}
	return joined
}

func (m modelled) newMap() *flow.Value { return m.MakeMap(m.resultType(0), m.Maybe()) }

func (m modelled) newSet() *flow.Value {
	return m.MakeMap(m.resultType(0), m.Empty(m.Args[0], m.Now()).Not())
}

func (m modelled) nestedMap() *flow.Value {
	t, found := m.resultType(0), m.Maybe()
	absent := m.Zero(t, m.Here("%s returns nil if the field is not there", m.Name()))
	ok := m.Or(found, m.Maybe())
	return m.Tuple(m.Choice(found, m.newMap(), m.Choice(ok, absent, m.Zero(t, nil))), m.Bool(found), m.errorUnless(ok))
}

func (m modelled) insertUnknown(where flow.Cond) {
	m.When(where, func() { m.Insert(m.Args[0], m.Unknown(nil), m.Unknown(m.Args[0].Type.Element())) })
}

// setNested is no witness for nil: the content of a fetched Unstructured is never nil.
func (m modelled) setNested() *flow.Value {
	if m.Args[0].Kind == summary.Zero {
		m.Emit(flow.MapWrite, m.Args[0])
	}
	m.EmitNote(Exposed, "an Unstructured", m.Args[1])
	m.Store(m.Args[0], m.Unknown(nil))
	return nil
}

func (m modelled) copyEntries() *flow.Value {
	if source := m.Args[1]; m.lib.Type(m.argType(1)).Is(summary.Map) {
		if target := m.Only(m.Args[0], m.Path()); target == nil || target != m.Only(source, m.Path()) {
			m.insertUnknown(m.Empty(source, m.Now()).Not())
		}
	} else {
		m.insertUnknown(m.Maybe())
	}
	return nil
}

func (m modelled) insertEntries() *flow.Value {
	m.insertUnknown(m.Empty(m.Args[1], m.Now()).Not())
	return m.Args[0]
}

func (m modelled) setEntry() *flow.Value {
	m.insertUnknown(bdd.True)
	return nil
}

func (m modelled) deleteEntries() *flow.Value {
	m.Remove(m.Args[0], m.Unknown(nil))
	if m.Signature.Results().Len() == 0 {
		return nil
	}
	return m.Args[0]
}

func (m modelled) hasEntry() *flow.Value {
	_, present := m.Lookup(m.Args[0], m.Args[1])
	return m.Bool(present)
}

func (m modelled) countEntries() *flow.Value { return m.Len(m.Args[0]) }

// rearrange is otherwise an unknown call.
func (m modelled) rearrange() *flow.Value {
	m.Overwrite(m.Args[0])
	m.Emit(Sorted, m.Args[0])
	m.Acts()
	list := m.Args[0]
	if m.Signature.Results().Len() == 1 && list.Type.Element().Is(summary.Pointer) && list.Type.Element().Has(API) {
		// The objects stay what they are, whichever are left.
		m.Havoc(m.Args[1:]...)
		return m.Slice(m.resultType(0), list, nil)
	}
	m.Havoc(m.Args...)
	return nil
}

func (m modelled) keep() *flow.Value {
	m.Acts()
	for _, arg := range m.Args[len(m.Args)-m.Signature.Params().Len():] {
		m.Keep(arg)
		if arg.Kind == summary.Closure {
			m.Havoc(arg)
		}
	}
	return nil
}

// spawn performs the Go of a group, which is there to be waited for.
func (m modelled) spawn() *flow.Value {
	m.Go(bdd.True, func() { m.invoke() }, m.last())
	return nil
}

// allocate performs a helper of which the user says that it leaves nothing nil.
func (m modelled) allocate() *flow.Value {
	m.Acts()
	m.Havoc(m.Args...)
	results := make([]*flow.Value, m.Signature.Results().Len())
	for i := range results {
		results[i] = m.Unknown(m.resultType(i))
		results[i].NonNil = m.resultType(i).Is(summary.Map)
	}
	return m.Tuple(results...)
}

var reflectedField = ghost("reflected", nil)

func (m modelled) reflect() *flow.Value {
	if m.instr() == nil || slices.ContainsFunc(*m.instr().Referrers(), func(user ssa.Instruction) bool {
		question, ok := user.(*ssa.Call)
		return !ok || !m.lib.Type(question.Type()).Scalar() || question.Call.Signature().Params().Len() > 0
	}) {
		m.Acts()
		m.Havoc(m.Args[0])
	}
	return m.Record(m.Unknown(m.resultType(0)), []*flow.Field{reflectedField}, m.Args[0])
}

func (m modelled) reflectsNil() *flow.Value { return m.Bool(m.Nil(m.Part(m.Args[0], reflectedField))) }
