package query

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A Witness is a known origin of a nil value, and the paths on which it arrives.
type Witness struct {
	// Value is a Zero, a part of a fetched object, or a map that was sent empty.
	Value *flow.Value
	Cond  flow.Cond
	// Origin and Through say where it comes from, and which copy or write it passed.
	Origin, Through *flow.Trail
}

// Literal reports whether the program itself spells the nil.
func (w Witness) Literal() bool { return w.Value.Kind == summary.Zero }

// Nils returns the witnesses for the first argument of e being nil.
func Nils(f *flow.Func, e *flow.Event) (witnesses []Witness) {
	v := e.Args[0]
	if v.Kind != summary.Choice && !mayWitness(f, v) || !f.Overlap(e.Cond, f.Nil(v)) {
		return nil
	}
	under := e.Cond
	if v.Crowded() {
		under = f.And(under, f.Nil(v)) // the one case that is listed must be a nil one
	}
	for _, c := range f.Witnesses(v, under) {
		w := Witness{Value: c.Value, Cond: f.Surely(f.And(c.Cond, f.NilIn(v, c)), e.Cond)}
		// Whatever an unknown call did before a write, the object is the server's afterwards.
		blurred := c.Blur != nil && w.Literal()
		if w.Cond == bdd.False || blurred || c.Echo != nil && (!v.Type.Is(summary.Map) || model.ComesBackFilled(c.Echo)) {
			continue
		}
		switch {
		case w.Literal() && e.Loose:
			// A caller that leaves a value out usually tells the callee so.
		case w.Literal():
			if likely := f.And(e.Cond, unlikely(f).Not()); likely == bdd.False || f.Surely(f.And(likely, w.Cond), e.Cond) != bdd.False {
				w.Origin = c.Value.Trail
			}
		case model.IsFetched(f, c.Value) && (!model.AlwaysSet(c.Value) || model.AwaitsDefault(f, c.Value)):
			w.Origin = originOf(c.Value, e)
		case c.Echo != nil && c.Value.Kind == summary.Fresh && w.Cond == c.Cond && !model.ComesBackEmpty(c.Echo):
			w.Origin, c.Echo = c.Echo.Trail, nil
		}
		if c.Echo != nil {
			w.Through = c.Echo.Trail
		} else if c.Copy != nil {
			w.Through = c.Copy.Trail
		}
		if w.Origin == nil {
			continue
		}
		if asked := vetted(f, e, c.Value); asked != bdd.False {
			w.Cond = f.Surely(f.If(asked, bdd.False, w.Cond), e.Cond)
		}
		if w.Cond != bdd.False && !guardedVaguely(f, e, c.Value) && !f.Untied(e.Cond, w.Origin) && !matched(f, e, w) && !nilForNil(f, e, w) {
			witnesses = append(witnesses, w)
		}
	}
	return witnesses
}

// unlikely returns the paths that programs leave open without meaning them: two
// alternative parameters both being nil, or a value of an enumeration that matches none of the cases.
func unlikely(f *flow.Func) flow.Cond {
	cond, one := bdd.False, bdd.False
	for _, input := range f.Inputs {
		if len(f.NilTests(input)) > 0 {
			cond, one = f.Or(cond, f.And(one, f.Nil(input))), f.Or(one, f.Nil(input))
		}
	}
	matches := map[*flow.Value][]flow.Cond{}
	var enumerations []*flow.Value
	for _, e := range f.Events {
		if e.Kind != flow.Compared || e.Args[1].Kind != summary.Const {
			continue
		}
		if _, named := types.Unalias(e.Instr.(*ssa.BinOp).X.Type()).(*types.Named); named {
			if matches[e.Args[0]] = append(matches[e.Args[0]], f.Equal(e.Args[0], e.Args[1])); len(matches[e.Args[0]]) == 2 {
				enumerations = append(enumerations, e.Args[0])
			}
		}
	}
	for _, v := range enumerations {
		none := bdd.True
		for _, match := range matches[v] {
			none = f.If(match, bdd.False, none)
		}
		cond = f.If(none, bdd.True, cond)
	}
	return cond
}

func mayWitness(f *flow.Func, v *flow.Value) bool {
	return v.Kind == summary.Zero || v.Kind == summary.Copy || v.Kind == summary.Echo || model.IsFetched(f, v)
}

// vetted returns the paths on which a predicate without a model was asked about v before e, and so may be a nil test.
func vetted(f *flow.Func, e *flow.Event, v *flow.Value) flow.Cond {
	paths := bdd.False
	for _, call := range flow.During(f.Events, 0, e.Time+1) {
		if call.Kind != flow.Called || call.Call.Summary != nil || call.Call.Result == nil {
			continue
		}
		result := call.Call.Result
		if result.Kind == summary.Derived && result.Tag == flow.Opaque && (result.Type.Is(summary.Bool) || result.Type.Named("error")) &&
			(call.Call.Callee == nil || !kube.Reports(call.Call.Callee)) && (slices.Contains(call.Args, v) || slices.Contains(call.Args, e.Args[0])) {
			paths = f.If(call.Cond, bdd.True, paths)
		}
	}
	return paths
}

// matched reports whether the paths of a witness all take an entry of its map to equal a variable.
// Only an empty one would, which is no likelier than an empty constant.
func matched(f *flow.Func, e *flow.Event, w Witness) bool {
	if e.Kind != flow.MapWrite || w.Literal() {
		return false
	}
	isEntry := func(v *flow.Value) bool { return v.Kind == summary.Choice && v.Args[0].Within(e.Args[0]) }
	return slices.ContainsFunc(flow.During(f.Events, 0, e.Time), func(test *flow.Event) bool {
		return test.Kind == flow.Compared && test.Args[1].Kind != summary.Const && test.Args[1].Kind != summary.Zero && test.Args[0].Kind != summary.Const &&
			isEntry(test.Args[0]) != isEntry(test.Args[1]) && f.Implies(w.Cond, f.Equal(test.Args[0], test.Args[1]))
	})
}

// guardedVaguely reports whether v was tested or replaced before e on paths that were too costly
// to work out. The paths that are left may then be only those that skip a guard for no reason.
func guardedVaguely(f *flow.Func, e *flow.Event, v *flow.Value) bool {
	if !f.Vague(e.Cond) {
		return false
	}
	return slices.ContainsFunc(f.NilTests(v), func(test *flow.Event) bool { return test.Time < e.Time && f.Vague(f.Nil(test.Args[0])) }) ||
		v.Home != nil && slices.ContainsFunc(v.Home.Writes(), func(write *flow.Event) bool {
			return write.Time < e.Time && write.Args[1].Kind == summary.Fresh && f.Vague(write.Cond)
		})
}

// originOf returns where a part of a fetched object comes from.
func originOf(v *flow.Value, e *flow.Event) *flow.Trail {
	root := v.Root()
	if root.Kind == summary.Mark {
		return root.Trail
	}
	if root.Kind != summary.Input {
		return &flow.Trail{Site: summary.Site{Pos: e.Instr.Pos()}, Text: "the field %s may hold any stored object", Subject: model.HolderOf(v).Name}
	}
	return &flow.Trail{Site: summary.Site{Pos: root.Source.Pos()}, Text: "%s may be any stored object: the callers are not known", Subject: root.Text}
}
