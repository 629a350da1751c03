package model

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Boxed implements flow.Library.
func (l *Library) Boxed(f *flow.Func, v *flow.Value, from, to types.Type) *flow.Value {
	_, generic := from.(*types.TypeParam)
	switch target := l.Type(to); {
	case target.Named("error"):
		return l.boxedError(f, v, from)
	case kube.IsOption(to):
		mark := f.Mark(option, target, nil, v)
		mark.Text = kube.TypeName(from)
		return mark
	case target.Has(Object) && !generic && !l.Type(from).Has(API):
		// A wrapper's methods may keep the metadata anywhere.
		f.Havoc(v)
		return f.Something(target)
	}
	return v
}

// Observe implements flow.Library.
func (l *Library) Observe(f *flow.Func, e *flow.Event) {
	switch e.Kind {
	case flow.Compared:
		noteStringData(f, e.Args)
	case flow.Write:
		l.noteHolder(e)
		if place := e.Args[0]; !e.Repeat && (e.Own() || e.Loop != nil && f.Tainted()) {
			expose(f, place, f.Stored(e))
		}
	case Exposed:
		noteExposure(f, e)
	case Sorted:
		Settle(f, e.Args[0])
	case flow.Probed:
		if e.Args[0].Type.Named("error") {
			f.Emit(examined, e.Args[0])
		}
	case examined:
		for _, found := range NotFounds(f, e.Args[0], e.Cond) {
			f.Settle(found.Origin, e.Cond)
		}
	case Tested:
		for _, found := range NotFounds(f, e.Args[0], e.Cond) {
			if found.Flattened != nil {
				f.Settle(found.Flattened, e.Cond)
			}
		}
	case flow.Returned:
		noteReads(f, e)
		classifyNils(f, e)
	}
}

// classifyNils says what a nil result means. Beside an error it is no value at all,
// and otherwise a pointer's nil stands for "none".
func classifyNils(f *flow.Func, e *flow.Event) {
	if len(e.Args) == 0 {
		return
	}
	results, failing, doubtful := e.Args, bdd.False, bdd.False
	if last := len(results) - 1; last > 0 && kube.TypeName(f.SSA.Signature.Results().At(last).Type()) == "error" {
		failing, doubtful = f.Nil(results[last]).Not(), bdd.True
		// An error from a function without a model is more likely made than passed on.
		for _, c := range f.Cases(results[last], e.Cond) {
			if f.Implies(c.Cond, failing.Not()) {
				doubtful = f.And(doubtful, c.Cond.Not())
			}
		}
		results = results[:last]
	}
	for i, v := range results {
		if v.Type.Scalar() {
			continue
		}
		for _, c := range f.Cases(v, e.Cond) {
			zero := c.Value
			if zero.Kind != summary.Zero || zero.Trail == nil || zero.Tag == Failed {
				continue
			}
			if zero.Tag == "" && zero.Text == "" && zero.Type.Is(summary.Pointer) {
				zero.Tag = Absent
			}
			if where := f.And(c.Cond, nilInput(f)); where != bdd.False {
				results[i] = f.Choice(where, f.Zero(zero.Type, nil), results[i])
			}
			if where := f.And(c.Cond, doubtful); where != bdd.False {
				results[i] = f.Choice(where, besideError(f, zero, failing), results[i])
			}
		}
	}
}

// nilInput returns the condition under which the function finds a pointer parameter nil.
// Nil for nil is a courtesy, and no sign that any caller passes nil.
func nilInput(f *flow.Func) (isNil flow.Cond) {
	for _, input := range f.Inputs {
		if len(f.NilTests(input)) > 0 {
			isNil = f.Or(isNil, f.Nil(input))
		}
	}
	return isNil
}

// BesideError is the origin of a nil that one of the program's own functions returns with an error.
const BesideError = "nil is returned with an error here"

func besideError(f *flow.Func, zero *flow.Value, failing flow.Cond) *flow.Value {
	meaningless := f.Zero(zero.Type, nil)
	if !zero.Type.Is(summary.Pointer) {
		return meaningless
	}
	failed := f.Zero(zero.Type, f.Here(BesideError, ""))
	failed.Tag = Failed
	return f.Choice(failing, failed, meaningless)
}

// Reported is the note of a forwarded dereference that is a finding of its own function if the field is optional.
const Reported = "reported"

// Forwarded implements flow.Library. What is a finding in the function itself is none at its callers.
func (l *Library) Forwarded(f *flow.Func, e *flow.Event, input *flow.Value) *flow.Event {
	switch {
	case e.Kind == flow.MapWrite && IsFetched(f, input) && !Held(f, input), e.Kind == flow.Deref && Proves(Contradiction(f, e, input), e, input):
		return nil
	case e.Kind == flow.Deref && f.Vague(e.Cond) && slices.ContainsFunc(f.NilTests(input), func(test *flow.Event) bool { return test.Time < e.Time && f.Vague(f.Nil(test.Args[0])) }):
		return nil // its guard was too costly to work out
	case e.Kind == flow.Loaded && replaced(input, e.Time):
		return nil
	case e.Kind == flow.Deref && IsFetched(f, input):
		reported := *e
		reported.Note = Reported
		return &reported
	}
	return e
}

// replaced reports whether a function has overwritten what the caller gave it at a place.
// Callers hear of the writes to parts of their own object, but not to those of a copy.
func replaced(place *flow.Value, time int) bool {
	object := place.Object()
	written := func(v *flow.Value) bool { return len(v.Writes()) > 0 && v.Writes()[0].Time < time }
	for ; object.Kind == summary.Copy && place != object; place = place.Parent() {
		if written(place) {
			return true
		}
	}
	return written(object)
}
