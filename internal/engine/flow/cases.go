package flow

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Case is what a value is on some of the paths.
type Case struct {
	Value *Value
	Cond  Cond
	// Copy, Echo and Blur are the outermost wrappers that Sources looked through.
	Copy, Echo, Blur *Value
}

// Cases lists what v can be where under holds. No case is a Choice, and each condition
// implies under. The list may be incomplete for a value with very many cases.
func (f *Func) Cases(v *Value, under Cond) []Case {
	switch {
	case under == bdd.False:
		return nil
	case v.Kind != summary.Choice:
		return []Case{{Value: v, Cond: under}}
	case v.Crowded():
		return f.example(v, under)
	}
	var cases []Case
	steps := 0
	var visit func(v *Value, c Cond)
	visit = func(v *Value, c Cond) {
		if steps++; c == bdd.False || steps > maxCaseSteps {
			return
		}
		if v.Kind == summary.Choice {
			visit(v.Args[0], f.And(c, v.Cond))
			visit(v.Args[1], f.And(c, v.Cond.Not()))
		} else if i := slices.IndexFunc(cases, func(c Case) bool { return c.Value == v }); i >= 0 {
			cases[i].Cond = f.Or(cases[i].Cond, c)
		} else {
			cases = append(cases, Case{Value: v, Cond: c})
		}
	}
	f.Try(8*maxOperation, func() { visit(v, under) })
	return cases
}

// Every reports whether all that v can be where under holds is listed, and passes a test.
func (f *Func) Every(v *Value, under Cond, test func(Case) bool) bool {
	if v.Crowded() {
		return false
	}
	for _, c := range f.Cases(v, under) {
		if !test(c) {
			return false
		}
		under = f.And(under, c.Cond.Not())
	}
	return under == bdd.False
}

// Crowded reports whether v has too many cases to list, so that Cases returns one at most.
func (v *Value) Crowded() bool { return v.Kind == summary.Choice && v.depth > maxChoiceDepth }

// example returns one case of a value that has too many to list.
func (f *Func) example(v *Value, under Cond) []Case {
	if f.examples++; f.examples > maxExamples {
		return nil
	}
	holds := f.Example(under)
	for v.Kind == summary.Choice {
		if holds(v.Cond) {
			v = v.Args[0]
		} else {
			v = v.Args[1]
		}
	}
	return []Case{{Value: v, Cond: under}}
}

// Sources is Cases that also looks through copies, round trips and unknown calls.
// A case with a Blur is no witness for the value, only for where it lives.
func (f *Func) Sources(v *Value, under Cond) []Case { return f.sources(v, under, true) }

// Witnesses is Sources without what an unknown call may have changed since its last round trip.
// In a long function that is most of them.
func (f *Func) Witnesses(v *Value, under Cond) []Case { return f.sources(v, under, false) }

func (f *Func) sources(v *Value, under Cond, blurred bool) []Case {
	var sources []Case
	steps := 0
	var visit func(outer Case)
	visit = func(outer Case) {
		for _, c := range f.Cases(outer.Value, outer.Cond) {
			source := outer
			source.Value, source.Cond = c.Value, c.Cond
			var wrapper **Value
			switch c.Value.Kind {
			case summary.Copy:
				wrapper = &source.Copy
			case summary.Echo:
				wrapper = &source.Echo
			case summary.Blur:
				if !blurred && source.Echo == nil {
					continue
				}
				wrapper = &source.Blur
			default:
				sources = append(sources, source)
				continue
			}
			if *wrapper == nil {
				*wrapper = c.Value
			}
			if source.Value = c.Value.Args[0]; steps < maxWalk/8 {
				steps++
				visit(source)
			}
		}
	}
	visit(Case{Value: v, Cond: under})
	return sources
}

// Only returns what v is where under holds, or nil if that is not one value.
func (f *Func) Only(v *Value, under Cond) *Value {
	if v.Crowded() {
		return nil
	}
	if cases := f.Cases(v, under); len(cases) == 1 && cases[0].Cond == under {
		return cases[0].Value
	}
	return nil
}

// Walk visits v and what it is made of or refers to at the given time, nearest first and
// on any path. It goes into a value only if visit returns true.
func (f *Func) Walk(v *Value, time int, visit func(*Value) bool) { f.walk(v, time, maxWalk, visit) }

func (f *Func) walk(v *Value, time, budget int, visit func(*Value) bool) {
	queue := []*Value{v}
	seen := map[*Value]bool{v: true}
	push := func(values ...*Value) {
		for _, v := range values {
			if len(queue) < budget && v.Kind != summary.Zero && v.Kind != summary.Const && v.Kind != summary.Truth && !seen[v] {
				seen[v] = true
				queue = append(queue, v)
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		if !visit(v) {
			continue
		}
		switch v.Kind {
		case summary.Choice, summary.Record, summary.Derived, summary.Closure, summary.Copy, summary.Echo, summary.Blur:
			push(v.Args...)
		case summary.Snapshot:
			push(f.whole(v.Args[0], v.Time))
			for _, part := range v.Args[0].Written()[:min(len(v.Args[0].Written()), budget)] {
				push(f.Load(part, v.Time))
			}
		}
		if v.cell != nil || v.Kind == summary.Fresh || v.Kind == summary.Address {
			push(f.Load(v, time))
		}
	}
}

// Elements lists the elements that literals and appends put in a slice, oldest first,
// each with the condition under which it was added.
func (f *Func) Elements(slice *Value, time int) []Case {
	var literals []*Value
	f.Walk(slice, time, func(v *Value) bool {
		if v.Kind == summary.Fresh && len(v.Args) > 1 {
			literals = append(literals, v)
		}
		return v.Kind == summary.Choice || v.Kind == summary.Derived && (v.Tag == Append || v.Tag == Mixed)
	})
	slices.SortFunc(literals, func(a, b *Value) int { return a.id - b.id })
	var elements []Case
	for _, literal := range literals {
		for i := range min(literal.Args[1].Int, maxWalk) {
			elements = append(elements, Case{Value: f.Element(literal, int(i), time), Cond: literal.Cond})
		}
	}
	return elements
}
