// Package sharedmap reports maps that are changed while two fields of API objects hold them.
package sharedmap

import (
	_ "embed" // for the doc
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the sharedmap analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "sharedmap",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

// A holder is a field of an API struct that has been given a map.
type holder struct {
	place *flow.Value
	event *flow.Event
}

func check(s *finding.Set, f *flow.Func) {
	var holders []holder
	for _, e := range f.Events {
		switch {
		case e.Kind == flow.Called && e.Call.Summary != nil && e.Call.Result != nil:
			holders = appendFields(f, holders, e, e.Call.Result, nil, 0)
		case e.Kind != flow.Write:
		case e.Args[0].Field() == nil && e.Args[0].Kind == summary.Address && e.Args[0].Parent().Type.Is(summary.Map):
			checkWrite(s, f, e, holders)
		case model.OfAPI(e.Args[0].Field()) && e.Args[0].Field().Type.Is(summary.Map):
			holders = append(holders, holder{e.Args[0], e})
		case model.OfAPI(e.Args[0].Field()) && e.Args[0].Field().Name == model.Meta.Name:
			for _, field := range model.MetaMaps {
				holders = append(holders, holder{f.Address(e.Args[0], field), e})
			}
		}
	}
}

// appendFields adds the map fields of what a call has built. v is at place, if that is not nil.
func appendFields(f *flow.Func, holders []holder, call *flow.Event, v, place *flow.Value, depth int) []holder {
	const deepest = 10
	switch {
	case depth > deepest:
	case v.Kind == summary.Choice:
		for _, c := range v.Args {
			holders = appendFields(f, holders, call, c, place, depth+1)
		}
	case v.Type.Is(summary.Map) && place != nil && model.OfAPI(place.Field()):
		holders = append(holders, holder{place, call})
	case v.Kind == summary.Fresh && v.Time > call.Time && v.Type.Is(summary.Pointer):
		holders = appendFields(f, holders, call, v.Args[0], v, depth+1)
	case v.Kind == summary.Record:
		for i, field := range v.Fields {
			var inner *flow.Value
			if place != nil && !field.Ghost() {
				inner = f.Address(place, field)
			}
			holders = appendFields(f, holders, call, v.Args[i+1], inner, depth+1)
		}
	}
	return holders
}

func checkWrite(s *finding.Set, f *flow.Func, e *flow.Event, holders []holder) {
	m := e.Args[0].Parent()
	if len(holders) == 0 || f.Implies(e.Cond, f.Nil(m)) || !throughField(e) {
		return
	}
	var names []string
	var trace finding.Trace
	var places []*flow.Value
	under, inCallee, atHome := e.Cond, true, false
	for _, h := range holders {
		place := settled(f, h.place, e)
		if holds := holding(f, place, m, e.Time, under); holds != bdd.False && !slices.Contains(places, place) {
			atHome = atHome || !h.brings(f, m, holds)
			name := describe(place)
			places, names, under, inCallee = append(places, place), append(names, name), holds, inCallee && h.event.Instr == e.Instr
			trace = trace.At(flow.Pos(h.event.Instr), name+" gets the map here")
		}
	}
	// A map from another object is still in that one.
	if model.OfAPI(m.Field()) && len(places) > 0 && !atHome {
		names = append(names, describe(m))
	}
	if len(names) < 2 || inCallee && !e.Own() {
		return
	}
	s.Add(finding.Finding{
		Pos: e.Entry, Cause: m, Trace: trace.Into(e.Trail),
		Message: fmt.Sprintf("%s and %s are one map, so this write changes both; give each its own copy", names[0], names[1]),
	})
}

// settled follows a field of a composite literal to where the literal has been copied.
func settled(f *flow.Func, place *flow.Value, write *flow.Event) *flow.Value {
	variable, _ := place.Object().Source.(*ssa.Alloc)
	if variable == nil || variable.Heap || variable.Comment != "complit" {
		return place
	}
	for _, e := range f.Events {
		if e.Kind == flow.Write && e.Time < write.Time && e.Args[1].Kind == summary.Snapshot && e.Args[1].Args[0] == place.Object() {
			return settled(f, f.Address(e.Args[0], place.Path()...), write)
		}
	}
	return place
}

// brings reports whether the holder's event put m in its place, where it was not before.
func (h holder) brings(f *flow.Func, m *flow.Value, under flow.Cond) bool {
	return h.event.Kind == flow.Called ||
		holding(f, h.place, m, h.event.Time, under) == bdd.False && holding(f, h.place, m, h.event.Time+1, under) != bdd.False
}

func holding(f *flow.Func, place, m *flow.Value, time int, under flow.Cond) flow.Cond {
	for _, c := range f.Cases(f.Load(place, time), under) {
		if c.Value == m {
			return c.Cond
		}
	}
	return bdd.False
}

// throughField reports whether the write names the map by a field. Through a variable of its own, all holders are meant.
func throughField(e *flow.Event) bool {
	var maps []ssa.Value
	switch instr := e.Instr.(type) {
	case *ssa.MapUpdate:
		maps = []ssa.Value{instr.Map}
	case *ssa.Call:
		maps = slices.DeleteFunc(slices.Clone(instr.Call.Args), func(arg ssa.Value) bool {
			_, isMap := arg.Type().Underlying().(*types.Map)
			return !isMap
		})
	}
	return len(maps) == 0 || isField(maps[0], 0)
}

func isField(v ssa.Value, depth int) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		_, ok := v.X.(*ssa.FieldAddr)
		return ok
	case *ssa.Call:
		callee := flow.Callee(&v.Call)
		return callee != nil && kube.OpOf(callee) == kube.MetaGet
	case *ssa.Phi:
		return depth == 0 && slices.ContainsFunc(v.Edges, func(edge ssa.Value) bool { return isField(edge, 1) })
	}
	return false
}

func describe(field *flow.Value) string {
	path := field.Path()
	for len(path) > 1 && !model.OfAPI(path[0]) {
		path = path[1:]
	}
	owner := path[0].Owner
	if owner.Name == "" {
		owner = field.Root().Type
	}
	return model.ShortName(owner) + "." + finding.Spell(path)
}
