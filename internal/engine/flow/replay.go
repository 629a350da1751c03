package flow

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A replayer translates a callee's summary into the caller's values and conditions.
type replayer struct {
	*Func
	s         *summary.Summary
	call      *Call
	entry     int // the time of the call, as of which the summary's inputs are read
	birth     Cond
	site      summary.Site
	nodes     []*Value
	conds     []Cond
	decided   []bool
	uses      map[int]int
	atomConds map[int]Cond
	earlier   *repeatedCall
	// blind is set if what a callback does must stay unknown.
	blind, writesLater bool
	spared             []*Value
}

func (f *Func) newReplayer(s *summary.Summary, call *Call) *replayer {
	return &replayer{
		Func: f, s: s, call: call, entry: f.Now(), birth: f.path, site: summary.Site{Pos: ssautil.Pos(f.instr)},
		nodes: make([]*Value, len(s.Nodes)), conds: make([]Cond, len(s.Branches)), decided: make([]bool, len(s.Branches)),
		earlier: new(repeatedCall),
	}
}

func (f *Func) replay(s *summary.Summary, call *Call) *Value {
	r := f.newReplayer(s, call)
	if f.acts = f.acts || s.Acts; s.Strays {
		f.Strays()
	}
	fails := call.Signature.Results().Len() > 0 && f.ResultType(call, call.Signature.Results().Len()-1).Named("error")
	if !fails && len(call.captured) == 0 && !slices.ContainsFunc(s.Steps, func(step summary.Step) bool { return step.Effect }) {
		r.earlier = f.sameCall(s, call.Args)
	}
	if s.Partial {
		// A summary from within a cycle shows a few levels, which must stand for any.
		r.call = new(*call)
		r.call.Args = slices.Clone(call.Args)
		for i, arg := range call.Args {
			if arg.Type.Is(summary.Int) {
				r.call.Args[i] = f.Unknown(arg.Type)
			}
		}
	}
	// What the callee writes after a callback rests on what it read before.
	if i := slices.IndexFunc(s.Steps, func(step summary.Step) bool { return step.Kind == invoke.name }); i >= 0 {
		r.writesLater = slices.ContainsFunc(s.Steps[i:], func(step summary.Step) bool { return step.Kind == Write.name })
	}
	for i := range s.Steps {
		r.step(&s.Steps[i])
	}
	f.path = f.meet(f.path, r.cond(s.Returns))
	if f.path == bdd.False || len(s.Results) != call.Signature.Results().Len() {
		return f.Results(call)
	}
	results := make([]*Value, len(s.Results))
	for i, node := range s.Results {
		results[i] = f.typed(f.narrow(r.value(node)), f.ResultType(call, i))
	}
	return f.Tuple(results...)
}

func (r *replayer) step(step *summary.Step) {
	kind := eventKinds[step.Kind]
	if !step.Effect && r.Hears != Everything && kind != MapWrite {
		return
	}
	first := r.value(step.Args[0])
	if kind == Deref && (first.Kind == summary.Fresh || first.Kind == summary.Address || first.NonNil) || kind == Loaded && !r.worthReading(first) {
		return
	}
	path := r.path
	defer func(async bool) { r.path, r.async = path, async }(r.async)
	r.async = r.async || step.Async
	if step.Effect {
		r.path = r.meet(path, r.cond(step.Cond))
	} else if c := r.cond(step.Cond); !r.Try(needLimit(kind), func() { r.path = r.And(path, c) }) {
		return
	}
	if r.path == bdd.False {
		return
	}
	e := r.event(step, kind)
	if c := r.cond(step.Cond); !step.Effect {
		e.Loose = step.Loose || r.regardless(c, bdd.True) != c
	}
	switch kind {
	case Havoc:
		if step.Note != Callback || r.blind {
			r.havocBy(step.Note, first)
		}
	case Write, Quiet, Foreign:
		r.writeAs(e, first, r.value(step.Args[1]))
		if step.Note == eachElement {
			r.spareElements(step.Args[0])
		}
	case invoke:
		r.invoke(step, first)
	default:
		e.Args, e.Cond = r.values(step.Args), r.path
		r.record(&e)
		r.lib.Observe(r.Func, &e)
	}
}

// worthReading drops reads of what the caller knows nothing about and can't pass on.
func (r *replayer) worthReading(place *Value) bool {
	return place.fromInput || place.Kind == summary.Choice || place.Root().Kind == summary.Fresh || place.Root().Kind == summary.Copy
}

func (r *replayer) event(step *summary.Step, kind *EventKind) Event {
	e := Event{Kind: kind, Note: step.Note, Stand: step.Stand, Entry: step.Entry, replayed: true}
	if r.isWrapper() {
		e.Trail = step.Trail
		return e
	}
	if e.Trail = step.Trail; step.Trail != nil {
		e.Trail = step.Trail.Within(r.site, "it reaches %s through this call", r.call.Name())
	}
	if root := rootNode(r.s, step.Args[0]); root.Kind == summary.Input && int(root.Int) < r.s.Params {
		if e.Entry = r.site.Pos; root == &r.s.Nodes[step.Args[0]] && kind.reach == ValueNeed {
			e.Stand, e.inCallback = r.site.Pos, r.call.callback
		}
	}
	return e
}

func (r *replayer) invoke(step *summary.Step, fn *Value) {
	args := r.values(step.Args[2:])
	var s shape
	target := r.Only(fn, r.path)
	if target != nil {
		s = r.shapeOf(target)
	}
	switch {
	case s.isFunction() && r.invoking < maxInvoking:
		signature := signatureOf(s.target)
		r.invoking++
		call := &Call{Target: target, Args: args, Signature: signature}
		call.Instr, _ = r.instr.(ssa.CallInstruction)
		start := r.Now()
		result := r.dispatch(call, false)
		r.blind = r.blind || r.writesLater && slices.ContainsFunc(During(r.Events, start, r.Now()), changesObject)
		r.invoking--
		if signature.Results().Len() == 1 {
			result = r.Record(r.Unknown(nil), []*Field{Nth(0)}, result)
		}
		r.nodes[step.Args[1]] = result
	case target != nil && target.fromInput:
		outcome := r.add(&Value{Kind: summary.Outcome, fromInput: true, NonNil: true})
		r.Emit(invoke, append([]*Value{target, outcome}, args...)...)
		r.nodes[step.Args[1]], r.blind = outcome, true
	default:
		r.Havoc(fn)
		r.blind = true
	}
}

// changesObject reports whether an event may change an object or a variable.
func changesObject(e *Event) bool {
	if e.Kind != Havoc {
		return e.Kind == Write || e.Kind == Quiet || e.Kind == Foreign || e.Kind == Hidden || e.Kind == invoke
	}
	place := e.Args[0]
	return place.Type == nil || place.Type.Has(^summary.Traits(0)) || place.Root().Type.Has(^summary.Traits(0)) || place.Root().Kind == summary.Fresh || place.Type.Is(summary.Map)
}

// spareElements blurs the elements of a table that the callee's loop has not come to.
func (r *replayer) spareElements(place int) {
	for n := &r.s.Nodes[place]; n.Kind == summary.Part || n.Kind == summary.Address; n = &r.s.Nodes[n.Args[0]] {
		if len(n.Fields) > 0 {
			continue
		}
		list := n.Args[0]
		if n.Kind == summary.Part && r.s.Nodes[list].Kind == summary.Part {
			list = r.s.Nodes[list].Args[0]
		}
		if v := r.value(list); v.Type.Is(summary.Slice) && !slices.Contains(r.spared, v) && r.count(v, true) != nil {
			r.spared = append(r.spared, v)
			for _, element := range r.AllElements(v, r.Now())[min(1, len(r.AllElements(v, r.Now()))):] {
				r.havocBy(TooManyPasses, element.Value)
			}
		}
	}
}

func (r *replayer) values(nodes []int) []*Value {
	values := make([]*Value, len(nodes))
	for i, node := range nodes {
		values[i] = r.value(node)
	}
	return values
}

func (r *replayer) value(i int) *Value {
	if r.nodes[i] != nil {
		return r.nodes[i]
	}
	n := &r.s.Nodes[i]
	switch n.Kind {
	case summary.Unknown:
		v := r.unknown(i)
		if n.Tag != "" {
			r.nodes[i] = v
		}
		return v
	case summary.Fresh:
		// It is known before its content, which may refer to it.
		v := r.Fresh(r.typ(n.Type), r.Unknown(nil))
		r.nodes[i], v.Cond = v, r.birth
		v.Args = r.values(n.Args)
	default:
		r.nodes[i] = r.build(n)
	}
	return r.nodes[i]
}

// unknown returns another value for each mention of node i.
func (r *replayer) unknown(i int) *Value {
	if r.uses == nil {
		r.uses = map[int]int{}
	}
	if r.earlier.unknowns == nil {
		r.earlier.unknowns = map[[2]int]*Value{}
	}
	r.uses[i]++
	key := [2]int{i, r.uses[i]}
	if r.earlier.unknowns[key] == nil {
		r.earlier.unknowns[key] = r.add(&Value{Type: r.typ(r.s.Nodes[i].Type), NonNil: r.s.Nodes[i].NonNil})
	}
	return r.earlier.unknowns[key]
}

func (r *replayer) build(n *summary.Node) *Value {
	switch n.Kind {
	case summary.Input:
		if i := int(n.Int) - r.s.Params; i >= 0 && i < len(r.call.captured) {
			return r.call.captured[i]
		} else if i < 0 && r.call.Args[n.Int] != nil {
			return r.call.Args[n.Int]
		}
		return r.Unknown(n.Type)
	case summary.Outcome:
		return r.Something(nil)
	case summary.Global:
		return r.global(n.Text, n.Type)
	case summary.Const:
		if n.Type.Is(summary.Int) {
			return r.Int(n.Int)
		}
		if t := r.typeArgument(n.Text); t != nil {
			return r.String(t.Name)
		}
		return r.String(n.Text)
	case summary.Truth:
		return r.Bool(r.cond(n.Cond))
	case summary.Choice:
		switch c := r.cond(n.Cond); c {
		case bdd.True:
			return r.value(n.Args[0])
		case bdd.False:
			return r.value(n.Args[1])
		default:
			return r.Choice(c, r.value(n.Args[0]), r.value(n.Args[1]))
		}
	case summary.Part, summary.Address:
		return r.selected(n)
	case summary.Record:
		args := r.values(n.Args)
		return r.Record(args[0], n.Fields, args[1:]...)
	case summary.Copy, summary.Echo:
		v := r.wrap(n.Kind, r.value(n.Args[0]), r.Now(), r.origin(n.Trail))
		if n.Tag == Shallow && v.Kind == summary.Copy {
			v.Tag = Shallow
		}
		return v
	case summary.Closure:
		target, isLocal := n.Code.(calls.Target)
		if !isLocal && n.Summary == nil {
			return r.Derive(Holds, n.Type, r.values(n.Args)...)
		}
		if !isLocal {
			target = calls.Target{Summary: n.Summary, Name: n.Text, Bound: n.Tag == bound}
		}
		return r.add(&Value{Kind: n.Kind, Type: n.Type, Args: r.values(n.Args), Cond: r.birth, target: &target})
	}
	v := r.add(&Value{
		Kind: n.Kind, NonNil: n.NonNil, travels: n.Travels, Type: r.typ(n.Type), Tag: n.Tag, Text: n.Text, Int: n.Int,
		Args: r.values(n.Args), Trail: r.origin(n.Trail), Cond: r.birth,
	})
	if v.travels {
		r.taints = append(r.taints, v.Trail)
	}
	return v
}

func (r *replayer) selected(n *summary.Node) *Value {
	parent := r.value(n.Args[0])
	var s selector
	switch {
	case len(n.Fields) == 0:
		s.index = r.value(n.Args[1])
	case n.Fields[0].Name == Content.Name:
		return r.Narrow(r.Load(parent, r.entry), r.birth)
	case n.Fields[0].Name == TypeName.Name:
		s.field = TypeName
	default:
		s.field = n.Fields[0]
	}
	if n.Kind == summary.Address {
		return r.address(parent, s)
	}
	v := r.part(parent, s)
	if v.Home == nil && s.field != nil && !s.field.Ghost() && v.Type.Nilable() {
		if place := r.placeOf(n); place != nil {
			housed(v, place)
		}
	}
	return r.Narrow(v, r.birth)
}

// placeOf returns the address from which the callee read a node, or nil.
func (r *replayer) placeOf(n *summary.Node) *Value {
	if n.Kind != summary.Part {
		return nil
	}
	if len(n.Fields) > 0 && n.Fields[0].Name == Content.Name {
		return r.value(n.Args[0])
	}
	outer := r.placeOf(&r.s.Nodes[n.Args[0]])
	switch {
	case outer == nil:
		return nil
	case len(n.Fields) == 0:
		return r.address(outer, selector{index: r.value(n.Args[1])})
	}
	return r.address(outer, selector{field: n.Fields[0]})
}

func (r *replayer) origin(trail *Trail) *Trail {
	if trail == nil || r.isWrapper() {
		return trail
	}
	return trail.Within(r.site, "it comes out of this call of %s", r.call.Name())
}

func (r *replayer) typeArgument(name string) *Type {
	if number, ok := strings.CutPrefix(name, "$"); ok && r.call.Code != nil {
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(r.call.Code.TypeArgs()) {
			return r.lib.Type(r.call.Code.TypeArgs()[i])
		}
	}
	return nil
}

// typ replaces a type parameter by its argument.
func (r *replayer) typ(t *Type) *Type {
	if t == nil {
		return nil
	}
	arg := r.typeArgument(t.Name)
	switch {
	case arg == nil:
		return t
	case t.Is(summary.Pointer) && !arg.Is(summary.Pointer):
		return &Type{Name: arg.Name, Shape: summary.Pointer, Traits: arg.Traits, Elem: arg}
	}
	return arg
}

func (r *replayer) cond(c Cond) Cond {
	if c <= bdd.True {
		return c
	}
	i := c>>1 - 1
	if !r.decided[i] {
		branch := r.s.Branches[i]
		// The older variables first, to keep the callee's order.
		then, otherwise := r.cond(branch.Then), r.cond(branch.Else)
		r.conds[i], r.decided[i] = r.If(r.atom(branch.Atom), then, otherwise), true
	}
	return r.conds[i] ^ c&1
}

// atom returns the caller's condition for one of the callee's. Putting large ones
// in the place of variables is what would make conditions explode.
func (r *replayer) atom(i int) Cond {
	c, ok := r.atomConds[i]
	if !ok {
		if c = r.exactAtom(i); r.Larger(c, 1) {
			if c = r.simplified(c, r.birth); r.Larger(c, maxAtomSize) && !r.comparesPlainly(r.s.Atoms[i]) {
				c = r.standIn(c)
			}
		}
		if r.atomConds == nil {
			r.atomConds = map[int]Cond{}
		}
		r.atomConds[i] = c
	}
	return c
}

// comparesPlainly reports whether an atom is large only because it excludes the other constants of one value.
func (r *replayer) comparesPlainly(a summary.Atom) bool {
	return a.Test >= summary.Equal && r.s.Nodes[a.B].Kind == summary.Const && r.nodes[a.A] != nil && r.nodes[a.A].Kind != summary.Choice && r.nodes[a.A].depth == 0
}

func (r *replayer) exactAtom(i int) Cond {
	switch a := r.s.Atoms[i]; a.Test {
	case summary.Nil:
		return r.Nil(r.value(a.A))
	case summary.Holds:
		return r.Holds(r.value(a.A))
	case summary.Empty:
		return r.Empty(r.value(a.A), r.entry)
	case summary.Equal:
		return r.Equal(r.value(a.A), r.value(a.B))
	case summary.Less:
		return r.Less(r.value(a.A), r.value(a.B))
	}
	c, ok := r.earlier.choices[i]
	if !ok {
		if r.earlier.choices == nil {
			r.earlier.choices = map[int]Cond{}
		}
		if r.s.Atoms[i].Test == summary.Vague {
			c = r.vagueFrom(r.site.Pos)
		} else {
			c = r.Maybe()
		}
		r.earlier.choices[i] = c
	}
	return c
}

// isWrapper reports whether go/ssa has made the function up, so that its calls are no steps of a trace.
func (f *Func) isWrapper() bool { return f.SSA.Syntax() == nil }
