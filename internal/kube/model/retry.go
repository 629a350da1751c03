package model

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Retried comes before one run of a function that runs again after a conflict. Its argument is that function.
var Retried = flow.NewEventKind("retried", flow.Effect, "%s runs the function again after a conflict")

// Attempted comes after that run.
var Attempted = flow.NewEventKind("attempted", flow.Effect, "")

var lockedField = ghost("locked", boolType)

func (m modelled) retryOnConflict() *flow.Value {
	start := m.EmitNote(Retried, m.Name(), m.last())
	err := m.invoke()
	// Callers hear of a function of this one's own if it leaves the fetching to one of theirs, and counts no attempts.
	attempt := flow.During(m.Events, start.Time, m.Now())
	if i := slices.IndexFunc(attempt, func(e *flow.Event) bool { return e.Kind.IsCallback() }); i >= 0 && !slices.ContainsFunc(attempt, func(e *flow.Event) bool {
		return e.Kind == flow.Write && e.Args[0].Kind == summary.Fresh && e.Args[0].Time < start.Time
	}) {
		start.Args[0] = attempt[i].Args[0]
	}
	m.Emit(Attempted, start.Args[0])
	return err
}

func (m modelled) retryOnError() *flow.Value {
	if m.asksForConflicts(m.Args[1]) {
		return m.retryOnConflict()
	}
	return m.invoke()
}

// asksForConflicts reports whether a predicate accepts each conflict, and not just any error.
func (m modelled) asksForConflicts(predicate *flow.Value) bool {
	// One that captures more than functions may fetch the object itself.
	plain := predicate.Kind == summary.Closure
	m.Walk(predicate, m.Now(), func(v *flow.Value) bool {
		plain = plain && !v.Type.Has(API) && !v.Type.Is(summary.Interface) && !v.FromInput()
		return plain
	})
	if !plain {
		return false
	}
	err := m.Something(errorType)
	accepted := m.Holds(m.Invoke(predicate, m.argType(1).Underlying().(*types.Signature), err))
	return m.Implies(Conflict(m.Func, err), accepted) && !m.Implies(m.holdsNotFound(err).Not(), accepted)
}

// Conflict returns the condition under which err is one.
func Conflict(f *flow.Func, err *flow.Value) flow.Cond {
	return f.And(f.And(f.Nil(err).Not(), f.Nil(f.Part(err, notFoundField))), f.Holds(f.Part(err, ghost(kube.ConflictReason, boolType))))
}

// locks returns whether a merge patch is made with the option that sends its base's resource version.
func (m modelled) locks() *flow.Value {
	return m.Bool(truth(slices.ContainsFunc(m.spread()[1:], func(option *flow.Value) bool {
		return option.Type.Named(kube.OptimisticLock)
	})))
}

// Locked returns the condition under which a patch is refused if its base is out of date.
func (r Request) Locked(f *flow.Func) flow.Cond {
	const lock = 3
	if len(r.Args) <= lock {
		return truth(false)
	}
	return f.And(r.Cond, f.Holds(r.Args[lock]))
}
