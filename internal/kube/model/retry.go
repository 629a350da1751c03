package model

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Retried comes before one run of a function that runs again after a conflict. Its argument is that function.
var Retried = flow.NewEventKind("retried", flow.Effect, "%s runs the function again after a conflict")

var lockedField = ghost("locked", boolType)

func (m modelled) retryOnConflict() *flow.Value {
	m.EmitNote(Retried, m.Name(), m.last())
	return m.invoke()
}

func (m modelled) retryOnError() *flow.Value {
	if m.asksForConflicts(m.Args[1]) {
		return m.retryOnConflict()
	}
	return m.invoke()
}

// asksForConflicts reports whether a predicate accepts each conflict, and not just any error.
func (m modelled) asksForConflicts(predicate *flow.Value) bool {
	// One that captures variables may fetch the object itself.
	if predicate.Func() == nil || len(predicate.Args) > 0 {
		return false
	}
	err := m.Something(errorType)
	accepted := m.Holds(m.Invoke(predicate, predicate.Func().Signature, err))
	found, conflict := m.holdsNotFound(err).Not(), m.Holds(m.Part(err, ghost(kube.ConflictReason, boolType)))
	return m.Implies(m.And(found, conflict), accepted) && !m.Implies(found, accepted)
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
