package flow

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// The export of what objects, lists and computed values hold.

func (m *summariser) fresh(v *Value, under Cond, depth int) int {
	i, exported := m.objects[v]
	if !exported {
		i = m.node(summary.Node{Kind: summary.Fresh, Type: v.Type})
		m.objects[v] = i
	} else if m.Implies(under, m.seenBy[v]) {
		return i
	}
	under = m.Or(under, m.seenBy[v])
	m.seenBy[v] = under
	var args []int
	if v.Type.Is(summary.Slice) {
		args = m.slice(v, under, depth)
	} else {
		args = []int{m.value(m.Load(v, m.end), under, depth+1)}
	}
	m.s.Nodes[i].Args = args
	return i
}

// slice exports a slice's length, what it carries, and its first element, or all of a table.
func (m *summariser) slice(v *Value, under Cond, depth int) []int {
	content := summary.Node{Kind: summary.Record, Args: []int{m.unknownNode(selector{field: Content}.typeIn(v.Type), false)}}
	add := func(field *Field, node int) {
		content.Fields, content.Args = append(content.Fields, field), append(content.Args, node)
	}
	const shallow = 8
	count := m.count(v, true)
	if count != nil && count.Kind != summary.Const {
		count = nil
	}
	if filled := m.And(under, m.Empty(v, m.end).Not()); filled != bdd.False && !v.Type.Element().Scalar() && depth < shallow {
		add(Nth(0), m.value(m.Element(v, 0, m.end), filled, depth+maxNodeDepth/2))
		if element := v.Type.Element(); count != nil && isFollowed(v.Type) && !(element.Is(summary.Struct) && element.Has(^summary.Traits(0))) {
			for i := 1; i < int(min(count.Int, maxPasses)); i++ {
				add(Nth(i), m.value(m.Element(v, i, m.end), filled, depth+maxNodeDepth/2))
			}
		} else if count == nil && element.Is(summary.Pointer) {
			add(typical, m.value(m.typicalOf(v, m.end), filled, depth+maxNodeDepth/2))
		}
	}
	if carried := m.carried(v); len(carried) > 0 {
		add(Held, m.summed(summary.Node{Tag: Holds}, v, carried, under))
	}
	length := m.unknownNode(intType, false)
	if count != nil && (v.Kind == summary.Fresh || isFollowed(v.Type)) {
		length = m.leaf(count, under, depth)
	} else if empty := m.Empty(v, m.end); depth <= 1 {
		length = m.decision(summary.Node{Kind: summary.Choice, Cond: empty, Args: []int{
			m.leaf(m.Int(0), under, depth), m.node(summary.Node{Kind: summary.Derived, Tag: Length, Type: intType}),
		}})
	}
	return []int{m.node(content), length}
}

// record exports base with some fields replaced. Layers become one, or each helper on the way would add one.
func (m *summariser) record(base *Value, fields []*Field, values []*Value, under Cond, depth int) int {
	fields, values = slices.Clone(fields), slices.Clone(values)
	for base = m.Narrow(base, under); base.Kind == summary.Record; base = m.Narrow(base.Args[0], under) {
		for i, field := range base.Fields {
			if !slices.ContainsFunc(fields, func(outer *Field) bool { return outer.Name == field.Name }) {
				fields, values = append(fields, field), append(values, base.Args[i+1])
			}
		}
	}
	return m.node(summary.Node{Kind: summary.Record, Type: base.Type, Fields: fields, Args: m.parts(append([]*Value{base}, values...), under, depth)})
}

func (m *summariser) snapshot(v *Value, under Cond, depth int) int {
	place := v.Args[0]
	var fields []*Field
	var values []*Value
	elements := false
	for _, part := range place.Written() {
		if field := part.Field(); field == nil {
			elements = true
		} else {
			fields, values = append(fields, field), append(values, m.Load(part, v.Time))
		}
	}
	if !elements {
		return m.record(m.whole(place, v.Time), fields, values, under, depth)
	}
	n := summary.Node{Kind: summary.Record, Fields: fields, Args: append([]int{m.unknownNode(v.Type, false)}, m.parts(values, under, depth)...)}
	if place.Type.Is(summary.Map) && isFollowed(place.Type) && depth < maxNodeDepth/2 {
		if i := slices.IndexFunc(place.Written(), func(entry *Value) bool { return entry.Field() == nil && entry.Args[1].Kind != summary.Const }); i >= 0 {
			entry := m.Load(m.address(place, selector{index: m.Unknown(nil)}), v.Time)
			n.Fields, n.Args = append(n.Fields, typical), append(n.Args, m.value(entry, under, depth+1))
		}
	}
	if carried := m.carried(v); len(carried) > 0 && !slices.Contains(n.Fields, Held) {
		n.Fields, n.Args = append(n.Fields, Held), append(n.Args, m.summed(summary.Node{Tag: Holds}, v, carried, under))
	}
	return m.node(n)
}

// derived exports a computed value as no more than what it carries.
func (m *summariser) derived(v *Value, under Cond, depth int) int {
	// A caller that knows the list knows its elements.
	if v.Tag == Sliced || v.Tag == Append && v.Int != inLoop && isFollowed(v.Type) && !v.Type.Element().Has(^summary.Traits(0)) && v.Args[0].fromInput {
		return m.node(summary.Node{Kind: summary.Derived, Tag: v.Tag, Type: v.Type, Args: m.parts(v.Args, under, depth)})
	}
	if v.Tag == Append {
		return m.fresh(v, under, depth)
	}
	if m.lib.Spells(v) && depth < maxNodeDepth {
		return m.spelled(v, under, depth)
	}
	carried := m.carried(v)
	if len(carried) == 0 {
		return m.unknownNode(v.Type, true)
	}
	tag := Holds
	if v.Type.Scalar() || v.Tag == Mixed {
		tag = Mixed
	}
	return m.summed(summary.Node{Tag: tag, Text: byCall, Type: v.Type, NonNil: true}, v, carried, under)
}

// carried lists what callers follow inside v: taints, and inputs that may have an
// order or be an address.
func (m *summariser) carried(v *Value) (carried []*Value) {
	const maxCarried = 4
	if v.Kind == summary.Derived && !ShowsParts(v) {
		return nil
	}
	m.walk(v, m.end, maxWalk/4, func(inner *Value) bool {
		ordered := inner.Type.Is(summary.Slice) || inner.Type.Is(summary.String) && m.isGiven(inner)
		address := inner.Type.Nilable() && (inner.Kind == summary.Input || inner.Kind == summary.Address && inner.Object().Kind == summary.Input)
		if inner.travels && !inner.Settled || inner.Root().Kind == summary.Input && (ordered || address && !v.Type.Scalar()) {
			carried = append(carried, inner)
			return false
		}
		return len(carried) < maxCarried && (inner.Kind == summary.Closure || ShowsParts(inner)) && inner.Kind != summary.Copy
	})
	return carried
}

// spelled exports a string with its pieces.
func (m *summariser) spelled(v *Value, under Cond, depth int) int {
	if !v.IsSpelled() || depth > maxNodeDepth {
		return m.value(v, under, depth)
	}
	n := summary.Node{Kind: summary.Derived, Tag: v.Tag, Type: v.Type, NonNil: true}
	for _, piece := range v.Args {
		n.Args = append(n.Args, m.spelled(piece, under, depth+1))
	}
	return m.node(n)
}
