package model

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A slice or string that is built in the order of a map holds an Unordered mark of its own.
// The mark travels with what is made of it, and a sort at any time settles it on its paths.

// Unordered tags the taint of what was built in the order of a map. Its Trail ends at the range.
const Unordered = "unordered"

const (
	maxRoots   = 50  // parts of a value that are searched by path
	maxSources = 400 // lists and texts that one is traced back to
)

func marksIn(f *flow.Func, v *flow.Value, time int, enter func(*flow.Value) bool) []*flow.Value {
	return f.Taints(Unordered, v, time, enter)
}

// Walks implements flow.Library. A loop has no order if it ranges over a map, or walks a slice that has none.
func (*Library) Walks(f *flow.Func, v *flow.Value, isMap bool) *flow.Value {
	if isMap {
		return f.Taint(Unordered, f.Here("this range visits the map in a different order each time", ""))
	}
	if mark := Order(f, v, f.Now()); mark != nil {
		return mark
	}
	// The fields of API types are checked when they are set.
	if plain := v.Field() == nil || v.Field().Ghost() || !v.Field().Owner.Has(^summary.Traits(0)); plain && v.Root().Kind == summary.Input && v.Type.Is(summary.Slice) && !v.Indexed() {
		return v // only the callers know
	}
	return nil
}

// Iterates implements flow.Library. An iterator of the program's own has the order of the loop that yields.
func (*Library) Iterates(f *flow.Func, iterator *flow.Value) *flow.Value {
	if s := f.SummaryOf(iterator); s != nil {
		for _, step := range s.Steps {
			if flow.KindOf(step) == flow.Yielded && s.Nodes[step.Args[1]].Tag == Unordered {
				return f.Taint(Unordered, s.Nodes[step.Args[1]].Trail.Within(f.Here("", "").Site, "it comes out of this iterator", ""))
			}
		}
	}
	return Order(f, iterator, f.Now())
}

// Fills implements flow.Library. Only a slice that was made empty takes its order from the loop.
func (*Library) Fills(f *flow.Func, slice *flow.Value) {
	if held := f.Address(slice, flow.Held); len(held.Writes()) == 0 && Order(f, slice, f.Now()) == nil {
		f.Set(held, orderFrom(f, f.Loop()))
	}
}

// Disorder lists the Unordered marks anywhere in v, settled or not.
func Disorder(f *flow.Func, v *flow.Value, time int) []*flow.Value {
	return marksIn(f, v, time, flow.ShowsParts)
}

// DisorderWhere is Disorder without what v is made of only on other paths than under.
func DisorderWhere(f *flow.Func, v *flow.Value, time int, under flow.Cond) (marks []*flow.Value) {
	if len(Disorder(f, v, time)) == 0 {
		return nil // spares the work on conditions
	}
	roots := []*flow.Value{v}
	for i := 0; i < len(roots) && i < maxRoots; i++ {
		marks = append(marks, marksIn(f, roots[i], time, func(part *flow.Value) bool {
			narrowed := f.Narrow(part, under)
			if narrowed != part && !slices.Contains(roots, narrowed) {
				roots = append(roots, narrowed)
			}
			return narrowed == part && flow.ShowsParts(part)
		})...)
	}
	return marks
}

// OwnDisorder is Disorder without the lists in the fields of a slice's elements.
func OwnDisorder(f *flow.Func, v *flow.Value, time int) []*flow.Value {
	if !v.Type.Is(summary.Slice) {
		return Disorder(f, v, time)
	}
	return marksIn(f, v, time, func(v *flow.Value) bool { return flow.ShowsParts(v) && !v.Type.Is(summary.Struct) })
}

// Order returns the mark that makes the order of v's elements random, or nil.
func Order(f *flow.Func, v *flow.Value, time int) *flow.Value {
	for _, mark := range OwnDisorder(f, v, time) {
		if f.Unsettled(mark, f.Path()) != bdd.False {
			return mark
		}
	}
	return nil
}

// Sortable lists the marks that a sort of v may settle. A list that is read
// through an index is often unknown, and may then be any that an element was given.
func Sortable(f *flow.Func, v *flow.Value, time int) []*flow.Value {
	marks := OwnDisorder(f, v, time)
	if !f.Tainted() || !v.Type.Is(summary.Slice) || v.Type.Element() == nil ||
		!slices.ContainsFunc(f.Cases(v, bdd.True), func(c flow.Case) bool { return c.Value.Kind == summary.Unknown }) {
		return marks
	}
	element := v.Type.Element()
	for _, e := range flow.During(f.Events, 0, time) {
		if e.Kind != flow.Write || !e.Args[0].Indexed() || e.Args[0].Field() == nil {
			continue
		}
		if t := e.Args[0].Field().Type; t.Is(summary.Slice) && t.Element().Is(element.Shape) && t.Element().Name == element.Name {
			marks = append(marks, OwnDisorder(f, e.Args[1], time)...)
		}
	}
	return marks
}

// Settle records that v is, or may be, put in order.
func Settle(f *flow.Func, v *flow.Value) {
	for _, mark := range Sortable(f, v, f.Now()) {
		// A loop may sort each of several lists, which its passes can't tell apart.
		if f.Loop() != nil && mark.Time < f.Loop().Start {
			f.Settle(mark, bdd.True)
		} else {
			f.Settle(mark, f.Plainly(f.Path(), func(*flow.Value) bool { return true }))
		}
	}
	if v.Kind != summary.Mark {
		v.Settled = true
	}
}

// orderFrom returns what a list that is built in the loop must hold to have the loop's order.
func orderFrom(f *flow.Func, loop *flow.Loop) *flow.Value {
	if !loop.Walks.Marked(Unordered) {
		return loop.Walks
	}
	trail := *loop.Walks.Trail
	mark := f.Taint(Unordered, &trail)
	mark.Text = loop.Walks.Text
	return mark
}

// Accumulates implements flow.Library. It marks v with the loop's order if v is one of old with something added.
func (*Library) Accumulates(f *flow.Func, v *flow.Value, loop *flow.Loop, changes flow.ChangeList, old ...*flow.Value) *flow.Value {
	if !v.Type.Is(summary.Slice) && !v.Type.Is(summary.String) || !extends(f, v, old, loop, changes) {
		return v
	}
	if slices.ContainsFunc(OwnDisorder(f, v, f.Now()), func(mark *flow.Value) bool {
		return loop.Walks.Marked(Unordered) && mark.Time >= loop.Start && !mark.Settled && mark.Trail.Site == loop.Walks.Trail.Site
	}) {
		return v
	}
	order := orderFrom(f, loop)
	if v.Type.Is(summary.String) {
		return f.Derive(flow.Mixed, v.Type, v, order)
	}
	nothing := f.Fresh(v.Type, f.Record(f.Unknown(nil), []*flow.Field{flow.Held}, order))
	nothing.Args = append(nothing.Args, f.Int(0))
	return f.Derive(flow.Append, v.Type, v, nothing)
}

// extends reports whether, on some path, v is one of old with more in it, and has not been sorted since.
func extends(f *flow.Func, v *flow.Value, old []*flow.Value, loop *flow.Loop, changes flow.ChangeList) bool {
	seen, oneKey := map[*flow.Value]bool{}, bdd.False
	// What grows under only one key grows once, and so in no order.
	once := func(c flow.Cond) bool {
		if oneKey == bdd.False {
			oneKey = onlyKey(f, loop, c, changes)
		}
		return f.Implies(c, oneKey)
	}
	var reaches func(part *flow.Value, added bool) bool
	reaches = func(part *flow.Value, added bool) bool {
		switch {
		case part.Settled || seen[part] || len(seen) > maxSources:
			return false
		case slices.Contains(old, part):
			// What a filter returns is empty if its argument is.
			if added || part == v || !v.Type.Is(summary.Slice) {
				return added
			}
			fills := f.And(f.Empty(part, f.Now()), f.Empty(v, f.Now()).Not())
			return f.Overlap(f.Path(), fills) && !once(f.And(f.Path(), fills))
		}
		seen[part] = true
		sources, adds := sourcesOf(f, part)
		adds = adds && !once(part.Cond)
		return slices.ContainsFunc(sources, func(source *flow.Value) bool { return reaches(source, added || adds) })
	}
	return reaches(v, false)
}

// onlyKey returns the test of this pass's key against a constant that holds under c.
// It returns false if there is none, or if the list also changes for other keys.
func onlyKey(f *flow.Func, loop *flow.Loop, c flow.Cond, changes flow.ChangeList) flow.Cond {
	var key *flow.Value
	for _, e := range slices.Backward(flow.During(f.Events, loop.Start, f.Now())) {
		if e.Kind != flow.Compared || e.Loop != loop || !e.Args[0].Marked(flow.MapKey) || e.Args[1].Kind != summary.Const {
			continue
		}
		if key != nil && key != e.Args[0] {
			break
		}
		key = e.Args[0]
		if test := f.Equal(key, e.Args[1]); f.Implies(c, test) {
			elsewhere := slices.ContainsFunc(changes(key.Time), func(change flow.Cond) bool { return !f.Overlap(change, test) })
			return f.And(test, truth(!elsewhere))
		}
	}
	return bdd.False
}

// sourcesOf returns the lists or texts that v is made of, and whether it is surely longer than each.
func sourcesOf(f *flow.Func, v *flow.Value) (sources []*flow.Value, adds bool) {
	switch {
	case v.Kind == summary.Choice:
		return v.Args, false
	case v.Kind == summary.Derived && v.Tag == flow.Mixed:
		// A function may as well replace or trim, unless it stores the result where it found the text.
		_, call := f.Current().(ssa.CallInstruction)
		return v.Args, len(v.Args) > 1 && (v.Text == "" || call)
	case v.Kind == summary.Derived && v.Tag != flow.Holds && v.Tag != flow.Sliced && flow.ShowsParts(v):
		return v.Args, true
	case v.Kind == summary.Fresh && v.Args[0].Kind == summary.Record:
		// A summary says only what a slice holds.
		if held := f.Part(v.Args[0], flow.Held); held.Tag == flow.Holds {
			return held.Args, len(held.Args) > 1
		}
	}
	return nil, false
}
