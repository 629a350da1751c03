package model

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// The functions here have results that are unknown, except for empty input. That is how a
// program often shows that a map has entries, or that an object was found.

func (m modelled) empty(v *flow.Value) flow.Cond { return m.Empty(v, m.Now()) }

func (m modelled) search() *flow.Value {
	m.unknown()
	within, wanted := m.Args[0], m.Args[1]
	hopeless := m.empty(within)
	if within.Type.Is(summary.String) {
		hopeless = m.And(hopeless, m.empty(wanted).Not())
	}
	if wanted.Kind == summary.Closure {
		m.Havoc(wanted)
	}
	return m.Bool(m.And(hopeless.Not(), m.Holds(m.Compute(flow.Opaque, m.Call, m.Args...))))
}

func (m modelled) trim() *flow.Value {
	// A map's entry is a choice. Other texts keep their plain form, which patches are read from.
	if text := m.Args[0]; text.Kind == summary.Choice {
		return m.Choice(m.empty(text), m.String(""), m.combine())
	}
	return m.combine()
}

func (m modelled) finalizers() *flow.Value { return m.Address(m.Args[0], Meta, finalizersField) }

func (m modelled) hasFinalizer() *flow.Value {
	list := m.Read(m.finalizers())
	return m.Bool(m.And(m.empty(list).Not(), m.Holds(m.Compute(flow.Opaque, m.Call, list, m.Args[1]))))
}

func (m modelled) removeFinalizer() *flow.Value {
	removed := m.And(m.empty(m.Read(m.finalizers())).Not(), m.Maybe())
	m.When(removed, func() { m.Store(m.finalizers(), m.Unknown(finalizersField.Type)) })
	if m.Signature.Results().Len() == 0 {
		return nil
	}
	return m.Bool(removed)
}

func (m modelled) parse() *flow.Value {
	empty := bdd.False
	for i, arg := range m.Args {
		if t := m.lib.Type(m.argType(i)); t.Is(summary.String) || t.Is(summary.Slice) {
			if t.Is(summary.Slice) && arg.IsConversion() {
				arg = arg.Args[0]
			}
			empty = m.empty(arg)
		}
	}
	results := []*flow.Value{m.Choice(empty, m.Zero(m.resultType(0), nil), m.Compute(flow.Opaque, m.Call, m.Args...))}
	for i := 1; i < m.Signature.Results().Len(); i++ {
		if t := m.resultType(i); t.Named("error") {
			results = append(results, m.errorUnless(m.And(empty.Not(), m.Maybe())))
		} else {
			results = append(results, m.Unknown(t))
		}
	}
	return m.Tuple(results...)
}

// orNone returns nil where none holds. Nil stands for an empty iterator too.
func (m modelled) orNone(none flow.Cond, list *flow.Value) *flow.Value {
	return m.Choice(none, m.Zero(m.resultType(0), nil), list)
}

func (m modelled) collect() *flow.Value {
	list := m.combine()
	if iterator := m.Args[0]; iterator.Kind == summary.Closure {
		m.Havoc(iterator)
		if order := m.lib.Iterates(m.Func, iterator); order != nil {
			list = m.Derive(flow.Mixed, list.Type, order)
		}
	}
	return m.orNone(m.Nil(m.Args[0]), list)
}

func (m modelled) collectSorted() *flow.Value {
	return m.orNone(m.Nil(m.Args[0]), m.Compute(flow.Opaque, m.Call, m.Args...))
}
