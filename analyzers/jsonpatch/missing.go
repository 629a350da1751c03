package jsonpatch

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

func judgeMissing(s *finding.Set, p patch, i int) fault {
	f, o := s.Func, p.ops[i]
	if p.partial || o.name != "add" && o.name != "replace" && o.name != "remove" {
		return fault{}
	}
	under := p.notAddedBefore(f, i)
	if under == bdd.False {
		return fault{}
	}
	for _, r := range readings(f, p, o, under) {
		target, below := o.path.text == r.path, strings.HasPrefix(o.path.text, r.path+"/")
		switch {
		case (below || target && o.name != "add") && f.Implies(under, r.absent(f)):
			return fault{
				fmt.Sprintf("%s of %s fails, since %s is absent on this branch; add it whole instead", o.name, o.path, r.path),
				finding.Trace(nil).At(r.pos, "this test finds it absent"),
			}
		case below && o.name != "add" && r.lacksKey(f, o, under):
			return fault{message: fmt.Sprintf("%s of %s needs the key, which may be absent on this branch; test for the key first, or use add to set it", o.name, o.path)}
		case o.name == "remove" && r.standsInFor(s, p, o, under):
			return fault{
				fmt.Sprintf("remove of %s fails if the field is unset, and only %s is tested; test this one too", o.path, r.path),
				finding.Trace(nil).At(r.pos, "this tests another field"),
			}
		}
	}
	return fault{}
}

// notAddedBefore returns where the i-th op runs with no earlier one that may have made its way.
func (p patch) notAddedBefore(f *flow.Func, i int) flow.Cond {
	o, under := p.ops[i], p.ops[i].cond
	for j, other := range p.ops {
		above := strings.HasPrefix(o.path.text+"/", other.path.text+"/") || strings.HasPrefix(other.path.text, hole)
		if (j < i || j > i && p.reordered) && above && other.name != "remove" && (other.pos != o.pos || other.path.text != o.path.text) {
			under = f.And(under, other.cond.Not())
		}
	}
	return under
}

var unescaper = strings.NewReplacer("~1", "/", "~0", "~")

// lacksKey reports whether the function looks up the op's key in the map, and goes on to the op without a hit.
func (r reading) lacksKey(f *flow.Func, o op, under flow.Cond) bool {
	text := o.path.text[len(r.path)+1:]
	key := f.String(unescaper.Replace(text))
	if text == hole {
		key = beforeEscaping(f, o.path.lastValue())
	}
	if !r.value.Type.Is(summary.Map) || key.Marked(flow.MapKey) && key.Args[0] == r.value {
		return false
	}
	_, present := f.Lookup(r.value, key)
	return !f.Overlap(under, present) || slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Compared && e.Time < o.time && e.Args[0].Kind == summary.Choice && e.Args[0].Cond == present &&
			!f.Overlap(f.And(under, e.Cond), f.Equal(e.Args[0], e.Args[1])) && f.Overlap(f.And(under, e.Cond), present.Not())
	})
}

// beforeEscaping returns the string that calls have made a key of.
func beforeEscaping(f *flow.Func, key *flow.Value) *flow.Value {
	for _, e := range slices.Backward(f.Events) {
		if e.Kind != flow.Called || e.Call.Result != key {
			continue
		}
		if i := slices.IndexFunc(e.Args, func(arg *flow.Value) bool { return arg.Type.Is(summary.String) }); i >= 0 {
			key = e.Args[i]
		}
	}
	return key
}

// standsInFor reports whether the test that guards the removal of this field is all that guards that of its sibling in o.
func (r reading) standsInFor(s *finding.Set, p patch, o op, under flow.Cond) bool {
	f := s.Func
	name, isSibling := strings.CutPrefix(o.path.text, r.path[:strings.LastIndexByte(r.path, '/')+1])
	if !isSibling || o.path.text == r.path || r.test == nil || f.Overlap(under, r.absent(f)) ||
		!slices.ContainsFunc(p.ops, func(other op) bool {
			return other.name == "remove" && other.path.text == r.path && other.cond == o.cond
		}) {
		return false
	}
	owner := ownerOf(r.test.X)
	if owner == nil {
		return false
	}
	for i := range owner.Underlying().(*types.Struct).NumFields() {
		if field := enginepass.Of(s.Pass).Field(owner, i); field.JSON == name && field.Traits == model.Optional {
			sibling := reading{value: f.Part(r.value.Parent(), field), time: r.time}
			return f.Overlap(under, sibling.absent(f))
		}
	}
	return false
}

// ownerOf returns the struct type that v is a field of, or nil.
func ownerOf(v ssa.Value) *types.Named {
	if load, ok := v.(*ssa.UnOp); ok {
		if address, ok := load.X.(*ssa.FieldAddr); ok {
			return kube.Named(address.X.Type())
		}
	}
	return nil
}
