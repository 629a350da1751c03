package omitted

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// maxOperandDepth bounds the search for what an operand is computed from.
const maxOperandDepth = 4

// mentions reports whether a premise is about a value that passes the test, or about what is computed from one.
func mentions(p flow.Premise, test func(*flow.Value) bool) bool {
	return slices.ContainsFunc(p.Operands, func(v *flow.Value) bool { return computedFrom(v, maxOperandDepth, test) })
}

func computedFrom(v *flow.Value, depth int, test func(*flow.Value) bool) bool {
	if test(v) {
		return true
	}
	switch root := v.Root(); root.Kind {
	case summary.Derived, summary.Choice, summary.Copy, summary.Echo, summary.Blur, summary.Snapshot, summary.Record:
		return depth > 0 && slices.ContainsFunc(root.Args, func(arg *flow.Value) bool { return computedFrom(arg, depth-1, test) })
	}
	return false
}

// lacksStatusOf reports whether a status that nobody has written yet can lack the field. Deeper in one of its
// own, the program has made the struct that has the field.
func (w *way) lacksStatusOf(c *claim.Claim) bool {
	return kube.IsBuiltIn(c.Object) || w.witness.Value.Hops() == w.steps[0].Hops() && !slices.ContainsFunc(w.steps, func(step *flow.Value) bool { return step.Field() == nil })
}

// passesPredicates reports whether the dereference is reached however the predicates of the object that cannot
// be read come out. For a field of the status, that must be so with the rest of the status empty.
func (w *way) passesPredicates(c *claim.Claim) bool {
	f, reached := w.Func, w.witness.Cond
	unread := map[bdd.Var]bool{}
	if c.InStatus {
		unread = w.unreadCalls()
	}
	for _, p := range f.Premises(w.deref.Cond) {
		switch {
		case w.isOnOwnPath(p):
		case c.InStatus && mentions(p, func(v *flow.Value) bool { return v.Within(w.steps[0]) }):
			if zero, known := w.ifZero(p); known {
				reached = f.And(reached, zero)
			} else {
				unread[p.Var] = true
			}
		case len(p.Operands) > 0 && w.isDispatch(p.Operands[0]):
			unread[p.Var] = true // a factory may choose the type by the object
		case len(p.Operands) > 0 && isOpaque(p.Operands[0]) && p.Test == summary.Holds && mentions(p, w.holdsField):
			unread[p.Var] = true
		}
	}
	return f.Possibly(reached.Not(), func(p flow.Premise) bool { return unread[p.Var] }) != bdd.True
}

// isDispatch reports whether v is the dynamic type of something else than the object, and the function does not assert it.
func (w *way) isDispatch(v *flow.Value) bool {
	return v.Field() == flow.TypeName && v.Root() != w.object.Root() && !w.Func.Any(flow.Probed, func(e *flow.Event) bool {
		return computedFrom(e.Args[0], maxOperandDepth, func(asserted *flow.Value) bool { return asserted == v.Parent() })
	})
}

// switchesOnArgument reports whether a callee on the way asks for the type of an argument other than the object.
func (w *way) switchesOnArgument(c *claim.Claim) bool {
	return slices.ContainsFunc(w.funcs()[1:], func(f *flow.Func) bool {
		return f.Any(flow.Probed, func(e *flow.Event) bool { return e.Args[0].Kind == summary.Input && e.Note != c.Object })
	})
}

// isShadowed reports whether an earlier dereference may panic on all the paths to this one. A Loose one may on any.
func (w *way) isShadowed(isClaimed func(*flow.Event) bool) bool {
	f := w.Func
	return f.Any(flow.Deref, func(e *flow.Event) bool {
		return e.Time < w.deref.Time && e.Args[0] == w.deref.Args[0] && e.Stand != w.deref.Stand && isClaimed(e) &&
			(e.Loose && f.Overlap(w.witness.Cond, e.Cond) || f.Implies(w.witness.Cond, e.Cond))
	})
}

func isOpaque(v *flow.Value) bool { return v.Kind == summary.Derived && v.Tag == flow.Opaque }

// isOnOwnPath reports whether a premise only asks if the field, or something on the way to it, is there.
func (w *way) isOnOwnPath(p flow.Premise) bool {
	if len(p.Operands) == 0 {
		return false
	}
	isLength := func(v *flow.Value) bool {
		return v.Kind == summary.Derived && v.Tag == flow.Length && len(v.Args) == 1 && w.witness.Value.Within(v.Args[0])
	}
	return w.witness.Value.Within(p.Operands[0]) || slices.ContainsFunc(p.Operands, isLength)
}

// holdsField reports whether v is the object, or a part of it that has the field.
func (w *way) holdsField(v *flow.Value) bool {
	for outer := w.witness.Value; outer != nil; outer = outer.Parent() {
		if v == outer || v.Type.Has(model.Object) && v.Type.Named(w.steps[0].Field().Owner.Name) {
			return true
		}
	}
	return false
}

// unreadCalls returns the premises that stand for what a summary has left open about a predicate of the object.
func (w *way) unreadCalls() map[bdd.Var]bool {
	f, unread := w.Func, map[bdd.Var]bool{}
	for _, e := range flow.During(f.Events, 0, w.deref.Time) {
		if e.Kind != flow.Called || e.Call.Result == nil || !e.Call.Result.Type.Is(summary.Bool) || !slices.ContainsFunc(e.Args, w.holdsField) {
			continue
		}
		for _, p := range f.Premises(f.Holds(e.Call.Result)) {
			if len(p.Operands) == 0 && e.Call.Summary != nil && !slices.ContainsFunc(f.Premises(e.Cond), func(earlier flow.Premise) bool { return earlier.Var == p.Var }) {
				unread[p.Var] = true
			}
		}
	}
	return unread
}

// ifZero returns how a premise about a field comes out if that has its zero value.
func (w *way) ifZero(p flow.Premise) (outcome flow.Cond, known bool) {
	test, passes, ok := w.testOf(p)
	if !ok || p.Operands[0].Indexed() != w.object.Indexed() {
		return bdd.False, false
	}
	if test.Value != claim.Zero {
		passes = passes.Not()
	}
	return passes, true
}

// testOf reads a premise as the test of a field for a constant, and returns where that passes.
func (w *way) testOf(p flow.Premise) (test claim.Test, passes flow.Cond, ok bool) {
	if len(p.Operands) == 0 {
		return test, bdd.False, false
	}
	f, v := w.Func, p.Operands[0]
	field := v
	if v.Field() == flow.Content {
		field = v.Parent()
	}
	if field.Kind != summary.Part || !model.OfAPI(field.Field()) || field.Field().Ghost() {
		return test, bdd.False, false
	}
	switch test.Field = fieldOf(field); {
	case p.Test == summary.Nil:
		return test, f.Nil(v), true
	case p.Test == summary.Empty:
		return test, f.Empty(v, w.deref.Time), true
	case p.Test == summary.Holds:
		return test, f.Holds(v).Not(), true
	case len(p.Operands) < 2 || p.Operands[1].Kind != summary.Const:
	case p.Test == summary.Equal:
		test.Value = p.Operands[1].Text
		return test, f.Equal(v, p.Operands[1]), true
	case p.Test == summary.Less:
		return test, f.Equal(v, f.Int(0)), true
	}
	return test, bdd.False, false
}

// branches lists the tests of the object's other fields on which it depends whether the dereference is reached.
func (w *way) branches() (branches []claim.Branch) {
	f := w.Func
	for _, p := range f.Premises(w.witness.Cond) {
		if len(p.Operands) == 0 || w.isOnOwnPath(p) || p.Operands[0].Root() != w.object.Root() {
			continue
		}
		b := claim.Branch{MayPass: true, MayFail: true}
		if test, passes, ok := w.testOf(p); ok {
			b = claim.Branch{Test: test, MayPass: f.Overlap(w.witness.Cond, passes), MayFail: f.Overlap(w.witness.Cond, passes.Not())}
		} else if path := p.Operands[0].Path(); len(path) > 0 && model.OfAPI(path[len(path)-1]) {
			last := path[len(path)-1]
			b.Field = claim.Field{Owner: last.Owner.Name, Name: last.Name, JSON: last.JSON}
		}
		if b.Field.Name != "" && !slices.Contains(branches, b) {
			branches = append(branches, b)
		}
	}
	return branches
}
