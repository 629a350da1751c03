package flow

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Settle records that the program deals with a Mark where c holds.
func (f *Func) Settle(mark *Value, c Cond) {
	exact := f.Try(4*maxOperation, func() {
		mark.settledOn = f.Or(mark.settledOn, c)
		mark.Settled = mark.Settled || f.Implies(mark.Cond, mark.settledOn)
	})
	mark.Settled = mark.Settled || !exact || f.Vague(c)
}

// Unsettled returns the part of c on which the program has not dealt with a Mark.
func (f *Func) Unsettled(mark *Value, c Cond) (rest Cond) {
	if !mark.Settled {
		f.Try(4*maxOperation, func() { rest = f.And(c, mark.settledOn.Not()) })
	}
	return rest
}

// Plainly returns the paths that differ from those of c in no plain test: one of a flag, for nil or against a string
// constant, of a value that accept takes. Lengths, errors, elements and the verdicts of unknown code are not plain.
func (f *Func) Plainly(c Cond, accept func(tested *Value) bool) Cond {
	wider := bdd.True
	f.Try(16*maxOperation, func() {
		wider = f.Projector(func(v bdd.Var) bool {
			a := f.atoms[v-1]
			return (a.test == summary.Holds || a.test == summary.Nil && a.a.Type.Is(summary.Pointer) || a.test == summary.Equal && a.b.Kind == summary.Const) &&
				!a.a.indexed && (a.a.Kind == summary.Input || a.a.Field() != nil && a.a.Field().Owner != nil && !a.a.Field().Ghost() && a.a.Root().Kind != summary.Derived) && accept(a.a)
		})(c)
	})
	return wider
}
