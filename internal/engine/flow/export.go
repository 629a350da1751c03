package flow

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A plainKey identifies a node whose value has no identity worth keeping.
type plainKey struct {
	kind      summary.Kind
	t         *Type
	nonNil    bool
	tag, text string
	trail     *Trail
	mapKey    *Value // tells apart the indices that come from ranges
}

func (m *summariser) node(n summary.Node) int {
	m.s.Nodes = append(m.s.Nodes, n)
	return len(m.s.Nodes) - 1
}

func (m *summariser) plainNode(key plainKey) int {
	i, ok := m.plain[key]
	if !ok {
		i = m.node(summary.Node{Kind: key.kind, Type: key.t, NonNil: key.nonNil, Tag: key.tag, Text: key.text, Trail: key.trail})
		m.plain[key] = i
	}
	return i
}

func (m *summariser) unknownNode(t *Type, nonNil bool) int {
	return m.plainNode(plainKey{t: t, nonNil: nonNil})
}

// value exports v as it is where under holds.
func (m *summariser) value(v *Value, under Cond, depth int) int {
	if v.Kind != summary.Choice && v.Kind != summary.Truth && v.settledOn == bdd.False && (m.nameable(v) || v.Kind == summary.Zero) {
		return m.leaf(v, under, depth)
	}
	if len(m.s.Nodes) > m.bound(maxNodes) || depth > maxNodeDepth {
		return m.unknownNode(v.Type, v.Kind != summary.Choice && m.Nil(v) == bdd.False)
	}
	if v.Kind == summary.Truth || v.Type.Is(summary.Bool) && (depth == 0 || v.Kind == summary.Choice) {
		return m.decision(summary.Node{Kind: summary.Truth, Cond: m.Holds(v)})
	}
	var cases []Case
	if !m.Try(m.bound(24*maxOperation), func() { cases = m.classes(v, under) }) && depth == 0 && v.Type.Named("error") {
		cases = m.returnedErrors(v)
	}
	if len(cases) == 0 {
		return m.unknownNode(v.Type, false)
	}
	if len(cases) > 1 && v.Type.Scalar() && (depth > 1 || len(cases) > maxOutcomes/2) {
		return m.derived(v, under, depth)
	}
	if len(cases) <= 2 {
		return m.chain(cases, depth)
	}
	// A condition may lose paths when it is restated, and those fall to the last case.
	// So that one must claim nothing, except whether the value is nil.
	if !v.Type.Nilable() || v.Type.Is(summary.Map) || v.Type.Is(summary.Slice) {
		return m.chain(append(cases, Case{Value: m.Unknown(v.Type)}), depth)
	}
	var nils, others []Case
	isNil := bdd.False
	for _, c := range cases {
		if c.Value.Kind == summary.Zero {
			nils, isNil = append(nils, c), m.join(isNil, c.Cond)
		} else {
			others = append(others, c)
		}
	}
	if len(nils) == 0 || len(others) == 0 {
		return m.chain(m.closed(cases, v.Type), depth)
	}
	i := m.decision(summary.Node{Kind: summary.Choice, Cond: isNil})
	args := []int{m.chain(m.closed(nils, v.Type), depth), m.chain(m.closed(others, v.Type), depth)}
	m.s.Nodes[i].Args = args
	return i
}

// closed ends a list of cases with one that is no witness, and is nil only if they may be.
func (m *summariser) closed(cases []Case, t *Type) []Case {
	last := m.Something(t)
	for _, c := range cases {
		if c.Value.Kind == summary.Zero {
			last = m.Zero(t, nil)
		} else if m.meet(c.Cond, m.Nil(c.Value)) != bdd.False {
			last = m.Unknown(t)
		}
	}
	if len(cases) == 1 {
		return cases
	}
	cases = slices.DeleteFunc(cases, func(c Case) bool {
		return c.Value.Kind == last.Kind && c.Value.NonNil == last.NonNil && c.Value.Trail == nil
	})
	return append(cases, Case{Value: last})
}

// chain exports cases as nested choices. The last one's condition is not used.
func (m *summariser) chain(cases []Case, depth int) int {
	choices := make([]int, len(cases))
	for i, c := range cases[:len(cases)-1] {
		choices[i] = m.decision(summary.Node{Kind: summary.Choice, Cond: c.Cond})
	}
	last := len(cases) - 1
	choices[last] = m.leaf(cases[last].Value, cases[last].Cond, depth)
	for i, c := range cases[:last] {
		then := m.leaf(c.Value, c.Cond, depth)
		m.s.Nodes[choices[i]].Args = []int{then, choices[i+1]}
	}
	return choices[0]
}

func (m *summariser) decision(n summary.Node) int {
	i := m.node(n)
	m.decisions = append(m.decisions, i)
	return i
}

// classes lists the cases of v, with those that callers can't tell apart as one.
// The cases cover under.
func (m *summariser) classes(v *Value, under Cond) []Case {
	var cases []Case
	add := func(v *Value, c Cond) {
		if i := slices.IndexFunc(cases, func(c Case) bool { return c.Value == v }); i >= 0 {
			cases[i].Cond = m.Or(cases[i].Cond, c)
		} else if c != bdd.False {
			cases = append(cases, Case{Value: v, Cond: c})
		}
	}
	none, some, either := m.Zero(v.Type, nil), m.Something(v.Type), m.Unknown(v.Type)
	opaque := func(v *Value, c Cond) {
		if _, tested := m.tests[testKey{test: summary.Nil, a: v}]; tested || v.NonNil || v.Kind == summary.Choice || v.Kind == summary.Record || v.Kind == summary.Closure {
			add(none, m.And(c, m.Nil(v)))
			add(some, m.And(c, m.Nil(v).Not()))
		} else {
			add(either, c)
		}
	}
	listed, rest := []Case(nil), under
	if v.depth <= maxChoiceDepth {
		listed = m.Cases(v, under)
	} else if isNil := m.And(under, m.Nil(v)); isNil != bdd.False && !v.Type.Named("error") {
		listed = m.Cases(v, isNil)
	} else if slices.Contains(m.results, v) && v.Type.Named("error") {
		return m.returnedErrors(v)
	}
	if len(listed) > maxValueCases/2 {
		// What is made on the spot is the least likely to be a witness.
		slices.SortStableFunc(listed, func(a, b Case) int {
			return int(truth(a.Value.Kind == summary.Fresh) - truth(b.Value.Kind == summary.Fresh))
		})
	}
	for _, c := range listed {
		switch leaf := c.Value; {
		case len(cases) >= maxValueCases:
			continue
		case leaf.Kind == summary.Zero && (leaf.Trail == nil || leaf.Type.Is(summary.Interface)) && leaf.Type.Nilable():
			add(none, c.Cond)
		case m.opaque(leaf):
			opaque(leaf, c.Cond)
		case leaf.settledOn != bdd.False:
			add(some, m.And(c.Cond, leaf.settledOn))
			add(leaf, m.And(c.Cond, leaf.settledOn.Not()))
		case leaf.Kind == summary.Derived && leaf.Type.Nilable():
			add(none, m.And(c.Cond, m.Nil(leaf)))
			add(leaf, m.And(c.Cond, m.Nil(leaf).Not()))
		default:
			add(leaf, c.Cond)
		}
		rest = m.And(rest, c.Cond.Not())
	}
	if rest != bdd.False {
		opaque(v, rest)
	}
	return cases
}

// returnedErrors is classes for the result of a long function. It keeps the errors that say where they come from, return by return.
func (m *summariser) returnedErrors(result *Value) (cases []Case) {
	i := slices.Index(m.results, result)
	if i < 0 {
		return nil
	}
	for e := range m.All(Returned) {
		for _, c := range m.Cases(e.Args[i], e.Cond) {
			if c.Value.Kind == summary.Record && len(cases) < maxValueCases/2 {
				cases = append(cases, c)
			}
		}
	}
	return append(cases, Case{Value: m.Zero(result.Type, nil), Cond: m.Nil(result)}, Case{Value: m.Something(result.Type), Cond: m.Nil(result).Not()})
}

// opaque reports whether callers can learn no more of v than whether it is nil.
func (m *summariser) opaque(v *Value) bool {
	switch root := v.Root(); root.Kind {
	case summary.Mark:
		return root.Settled || root.Tag == MapKey
	case summary.Unknown, summary.Blur:
		return true
	case summary.Closure:
		return root != v
	case summary.Derived:
		return root != v || v.Tag != Append && v.Tag != Sliced && !m.lib.Spells(v) && len(m.carried(v)) == 0
	}
	return false
}

// nameable reports whether a caller can compute v from its own values and the exported ones.
func (m *summariser) nameable(v *Value) bool {
	switch root := v.Root(); root.Kind {
	case summary.Input, summary.Global, summary.Const:
		return true
	case summary.Mark, summary.Outcome:
		_, exported := m.objects[root]
		return exported && !root.Settled
	}
	return false
}

// leaf exports a value that is no Choice.
func (m *summariser) leaf(v *Value, under Cond, depth int) int {
	if i, ok := m.objects[v]; ok && v.Kind != summary.Fresh {
		return i
	}
	n := summary.Node{Kind: v.Kind, NonNil: v.NonNil, Travels: v.travels, Type: v.Type, Tag: v.Tag, Text: v.Text, Int: v.Int, Trail: v.Trail}
	switch v.Kind {
	case summary.Zero:
		return m.plainNode(plainKey{kind: summary.Zero, t: v.Type, tag: v.Tag, text: v.Text, trail: v.Trail})
	case summary.Input, summary.Outcome, summary.Global, summary.Const:
	case summary.Part, summary.Address:
		if m.opaque(v) {
			return m.unknownNode(v.Type, v.Kind == summary.Address)
		}
		n.Type, n.Fields, n.Args = nil, v.Fields, []int{m.leaf(v.Args[0], under, depth)}
		if len(v.Args) > 1 {
			n.Args = append(n.Args, m.index(v.Args[1]))
		}
	case summary.Fresh:
		return m.fresh(v, under, depth)
	case summary.Snapshot:
		return m.snapshot(v, under, depth)
	case summary.Record:
		return m.record(v.Args[0], v.Fields, v.Args[1:], under, depth)
	case summary.Copy, summary.Echo:
		if inside, ok := m.byHome(v, under); ok {
			return inside
		}
		n.Args = m.parts(v.Args, m.Or(under, m.And(v.Cond, m.returns)), depth)
	case summary.Mark:
		if m.opaque(v) {
			return m.unknownNode(v.Type, v.NonNil)
		}
		n.Args = m.parts(v.Args, m.And(v.Cond, m.returns), 0)
	case summary.Derived:
		return m.derived(v, under, depth)
	case summary.Closure:
		return m.closure(v, under, depth)
	default:
		return m.unknownNode(v.Type, v.NonNil)
	}
	m.objects[v] = m.node(n)
	return m.objects[v]
}

// bound is the Tag of a Closure's node if it is a method that has captured its receiver.
const bound = "bound"

// closure exports a function with its summary, since other packages have no fact for a literal.
func (m *summariser) closure(v *Value, under Cond, depth int) int {
	n := summary.Node{Kind: summary.Closure, Type: v.Type, Text: v.target.Name, Code: *v.target}
	if v.target.Bound {
		n.Tag = bound
	}
	if code := v.Func(); code != nil && code.Parent() == nil {
		n.Text = code.Name()
	}
	if code := v.Func(); code == nil || code.Object() == nil || !m.lib.Describes(code.Object()) {
		n.Summary = m.SummaryOf(v)
	}
	i := m.node(n)
	m.objects[v] = i // it may capture the variable that holds it
	args := m.parts(v.Args, under, depth)
	m.s.Nodes[i].Args = args
	return i
}

// byHome names a reference inside an exported copy as a part of that copy,
// since each caller derives the copy's references anew.
func (m *summariser) byHome(v *Value, under Cond) (int, bool) {
	if v.Home == nil || v.Kind != summary.Copy {
		return 0, false
	}
	owner := v.Home.Root()
	if _, exported := m.objects[owner]; owner.Kind != summary.Copy || !exported && !m.insideExportedCopy(owner) {
		return 0, false
	}
	home := m.leaf(v.Home, under, 0)
	m.objects[v] = m.node(summary.Node{Kind: summary.Part, Fields: []*Field{Content}, Args: []int{home}})
	return m.objects[v], true
}

func (m *summariser) parts(values []*Value, under Cond, depth int) []int {
	nodes := make([]int, len(values))
	for i, v := range values {
		nodes[i] = m.value(v, under, depth+1)
	}
	return nodes
}

// index keeps the identity even of an unknown index, so that two uses mean one element.
func (m *summariser) index(v *Value) int {
	if m.nameable(v) {
		return m.leaf(v, bdd.True, 0)
	}
	if v.Marked(MapKey) {
		// As one of the objects, it would count as a mark that callers get.
		return m.plainNode(plainKey{t: v.Type, tag: "index", mapKey: v})
	}
	i, ok := m.objects[v]
	if !ok {
		i = m.node(summary.Node{Type: v.Type, Tag: "index"})
		if v.Kind != summary.Mark && v.Kind != summary.Fresh {
			m.objects[v] = i
		}
	}
	return i
}
