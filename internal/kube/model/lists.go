package model

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// options returns the tag and the text of what a Get or List with these options returns.
func (m modelled) options(first int) (tag, text string) {
	tag = Fetched
	for _, arg := range m.spread()[first:] {
		if !arg.Marked(option) || m.maySelectLabels(arg.Text, arg.Args[0]) {
			text = selected
		} else if arg.Text == kube.NoDeepCopy && m.Holds(arg.Args[0]) == bdd.True {
			tag = Cached
		}
	}
	return tag, text
}

func (m modelled) maySelectLabels(name string, option *flow.Value) bool {
	switch {
	case kube.SelectsByFields(name):
		return option.Kind != summary.Fresh || slices.ContainsFunc(option.Written(), func(entry *flow.Value) bool {
			return entry.Field() == nil && mayIndexLabels(entry.Args[1])
		})
	case name == kube.ClientListOptions:
		return slices.ContainsFunc(kube.LabelOptions, func(field string) bool {
			return m.Read(m.Address(option, &flow.Field{Name: field, Type: pointerType})).Kind != summary.Zero
		})
	}
	return !kube.IgnoresLabels(name)
}

func mayIndexLabels(index *flow.Value) bool {
	return index.Kind != summary.Const || kube.MayIndexLabels(index.Text)
}

func (m modelled) clientList() *flow.Value {
	list, ok := m.Args[2], m.Maybe()
	tag, text := m.options(3)
	m.Acts()
	m.When(ok, func() {
		items := m.fetched(tag, list.Type.Element())
		items.Text, items.Int = text, 1
		m.Set(list, items)
		// The manager's client asks the server for Unstructured objects.
		if field := m.lib.FieldNamed(m.operandType(2), kube.ItemsField); field != nil && m.readsCache() && !field.Type.Element().Named(kube.Unstructured) {
			m.shuffle(m.Part(items, field))
		}
	})
	return m.errorUnless(ok)
}

// readsCache takes a client for the manager's, unless it is made in sight.
func (m modelled) readsCache() bool {
	return kube.MayCache(kube.TypeName(m.Receiver)) && (m.Args[0].Tag != flow.Opaque || !kube.MakesClient(m.Args[0].Text))
}

// operandType returns the type of an argument before it was put in an interface, as far as the call shows.
func (m modelled) operandType(arg int) types.Type {
	// A function that a library calls has the library's instruction.
	if m.Instr == nil || ssautil.Callee(m.Instr.Common()) != m.Callee || arg < len(m.Args)-len(m.Instr.Common().Args) {
		return m.argType(arg)
	}
	operands := m.Instr.Common().Args
	operand := operands[arg-len(m.Args)+len(operands)]
	if boxed, ok := operand.(*ssa.MakeInterface); ok {
		return boxed.X.Type()
	}
	return operand.Type()
}

// shuffle gives the items of a cache the order of the map that they are read from.
func (m modelled) shuffle(items *flow.Value) {
	m.Set(m.Address(items, flow.Held), m.Taint(Unordered, m.Here("%s reads the cache, which has a different order each time", m.Name())))
}

func (m modelled) typedList() *flow.Value {
	t, ok := m.resultType(0), m.Maybe()
	m.Acts()
	items := m.fetched(Fetched, t)
	if m.Part(m.argOfType(kube.ListOptions), metaField(kube.LabelSelectorField, stringType)).Kind != summary.Zero {
		items.Text = selected
	}
	return m.Tuple(m.Choice(ok, items, m.Unknown(t)), m.errorUnless(ok))
}

func (m modelled) listerList() *flow.Value {
	return m.cachedItems(slices.ContainsFunc(m.Args[1:], func(selector *flow.Value) bool { return selector.Text != kube.AllLabels }))
}

func (m modelled) indexList() *flow.Value { return m.cachedItems(mayIndexLabels(m.Args[1])) }

func (m modelled) cachedItems(byLabels bool) *flow.Value {
	items := m.listed(m.resultType(0))
	items.NonNil, items.Int = false, 1
	if byLabels {
		items.Text = selected
	}
	if items.Marked(Cached) {
		m.shuffle(items)
	}
	if m.Signature.Results().Len() == 1 {
		return items
	}
	return m.Tuple(items, m.errorUnless(m.Maybe()))
}
