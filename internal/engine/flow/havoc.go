package flow

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Notes of Havoc events. Others name the unknown function.
const (
	// TooManyWrites stands for those that a summary has no room for.
	TooManyWrites = "overflow"
	// TooManyPasses stands for those of a loop that were not run.
	TooManyPasses = "passes"
	// Callback stands for a function that only the callers know.
	Callback = "callback"
)

func (f *Func) havocBy(cause string, values ...*Value) {
	f.blurring = cause
	f.Havoc(values...)
	f.blurring = ""
}

// Havoc records that an unknown call may have changed whatever the values give access to.
func (f *Func) Havoc(values ...*Value) {
	var places []*Value
	for _, v := range values {
		if v.Type.Scalar() {
			continue
		}
		direct := []*Value{v}
		f.walk(v, f.Now(), maxHavocWalk, func(inner *Value) bool {
			isDirect := slices.Contains(direct, inner)
			switch inner.Kind {
			case summary.Choice:
				if isDirect {
					direct = append(direct, inner.Args...)
				}
				return true
			case summary.Closure:
				return f.escape(inner)
			case summary.Derived:
				if inner.Tag == Append || inner.Tag == Holds || inner.Tag == Sliced {
					return true
				}
			}
			if mutable(inner, isDirect) && !slices.Contains(places, inner) {
				places = append(places, inner)
			}
			return !inner.Type.Scalar() && inner.Kind != summary.Copy && inner.Kind != summary.Derived
		})
	}
	f.blur(places)
}

// mutable reports whether it is worth recording that v's content may have changed. What is
// only a part of something else goes with that, unless it is itself the argument.
func mutable(v *Value, direct bool) bool {
	switch {
	case v.Kind == summary.Fresh || v.Kind == summary.Address:
		return true
	case v.Type == nil || !v.Type.Nilable() || v.Type.Is(summary.Func) || v.Kind == summary.Zero || v.Kind == summary.Record:
		return false
	case v.Kind == summary.Mark && v.Type.Is(summary.Pointer) && v.Type.Elem == nil:
		return false // a model's token
	case v.Type.Is(summary.Interface):
		return !v.Type.Named("error") && !v.Type.Named("context.Context") && (v.Kind == summary.Input || v.Type.Traits != 0 || v.cell != nil)
	}
	return direct || v.cell != nil || v.Kind == summary.Input || v.Kind == summary.Mark || v.Kind == summary.Copy || v.Hops() == 1 && v.Field() == Content
}

func (f *Func) blur(places []*Value) {
	time := f.Now()
	blurred := make([]*Value, len(places))
	for i, place := range places {
		blurred[i] = f.wrap(summary.Blur, f.Load(place, time), time, nil)
		f.blame(blurred[i], time, f.blurring)
	}
	for i, place := range places {
		f.writeAs(Event{Kind: Havoc, Note: f.blurring}, place, blurred[i])
	}
}

// escape blurs what a closure would change if it were called.
// It reports true if that isn't known, so that all it captures is at risk.
func (f *Func) escape(closure *Value) bool {
	code := closure.Func()
	if closure.target.Bound {
		return true
	}
	if len(closure.Args) == 0 || isLoopBody(closure) {
		return false
	}
	s := f.SummaryOf(closure)
	if s == nil {
		return true
	}
	r := f.newReplayer(s, &Call{Code: code, Args: make([]*Value, s.Params), captured: closure.Args})
	var places []*Value
	for _, step := range s.Steps {
		if kind := eventKinds[step.Kind]; kind == Write || kind == Quiet || kind == Havoc {
			if root := rootNode(s, step.Args[0]); root.Kind == summary.Input && int(root.Int) >= s.Params {
				for _, c := range f.Cases(r.value(step.Args[0]), f.path) {
					if c.Value.Kind != summary.Zero && !slices.Contains(places, c.Value) {
						places = append(places, c.Value)
					}
				}
			}
		}
	}
	f.blur(places)
	return false
}

func rootNode(s *summary.Summary, i int) *summary.Node {
	for s.Nodes[i].Kind == summary.Part || s.Nodes[i].Kind == summary.Address {
		i = s.Nodes[i].Args[0]
	}
	return &s.Nodes[i]
}

// blame gives v, if it was blurred at the given time, the cause as its Text.
func (f *Func) blame(v *Value, time int, cause string) *Value {
	if v.Kind == summary.Blur && v.Time == time {
		v.Text = cause
	}
	return v
}
