package flow

import (
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A taint is a Mark that travels with whatever is made of it, through summaries too.
// The library says what taints mean. The engine only tells it what loops walk and accumulate.

// Taint returns a new taint.
func (f *Func) Taint(tag string, trail *Trail) *Value {
	mark := f.Mark(tag, nil, trail)
	f.taints, mark.travels = append(f.taints, trail), true
	return mark
}

// Tainted reports whether any value of the function has a taint.
func (f *Func) Tainted() bool { return len(f.taints) > 0 }

// TaintedFrom reports whether one of those has the given last local step.
func (f *Func) TaintedFrom(origin token.Pos) bool {
	return slices.ContainsFunc(f.taints, func(trail *Trail) bool { return trail != nil && trail.LastLocal().Site.Pos == origin })
}

// ShowsParts reports whether what v is made of shows in v, in its order.
func ShowsParts(v *Value) bool {
	return v.Kind != summary.Closure && (v.Kind != summary.Derived || v.Tag != Opaque && v.Tag != Length)
}

// Taints lists those with a tag in v, settled or not. It searches only the values that enter accepts.
func (f *Func) Taints(tag string, v *Value, time int, enter func(*Value) bool) (marks []*Value) {
	if f.Tainted() {
		f.Walk(v, time, func(v *Value) bool {
			if v.Marked(tag) {
				marks = append(marks, v)
			}
			return enter(v)
		})
	}
	return marks
}
