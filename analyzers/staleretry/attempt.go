package staleretry

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// An attempt is one run of the retried function.
type attempt struct {
	*flow.Func
	start  int
	events []*flow.Event
}

// isStale reports whether the object's resource version is older than the attempt, and the next attempt has the same.
func (a attempt) isStale(object *flow.Value, r model.Request) bool {
	versions := a.Cases(a.Load(a.Address(object, model.Meta, model.VersionField), r.Time), r.Cond)
	if len(versions) == 0 || slices.ContainsFunc(versions, func(c flow.Case) bool { return !a.isOld(c.Value) }) {
		return false
	}
	sources := sourcesOf(object, versions)
	return !slices.ContainsFunc(a.events, func(e *flow.Event) bool { return a.refreshes(e, sources, r) })
}

// isOld reports whether a resource version was there before the attempt. An empty one conflicts with nothing.
func (a attempt) isOld(version *flow.Value) bool {
	root := version.Root()
	return root.Kind != summary.Zero && root.Kind != summary.Const && root.Kind != summary.Global && root.Time <= a.start
}

// sourcesOf lists the object, what it is a copy or a part of, and what its resource version comes from.
func sourcesOf(object *flow.Value, versions []flow.Case) (sources []*flow.Value) {
	add := func(v *flow.Value) {
		for v != nil && !slices.Contains(sources, v) {
			sources = append(sources, v)
			if v.Kind == summary.Copy || v.Kind == summary.Blur || v.Kind == summary.Echo {
				v = v.Args[0]
			} else {
				v = v.Parent()
			}
		}
	}
	add(object)
	for _, version := range versions {
		add(version.Value)
	}
	return sources
}

// refreshes reports whether an event may give the next attempt another resource version.
func (a attempt) refreshes(e *flow.Event, sources []*flow.Value, update model.Request) bool {
	if e.Kind != flow.Write && e.Kind != flow.Foreign && e.Kind != flow.Quiet && e.Kind != flow.Havoc {
		// A function that comes from the caller may have captured an object that does too.
		return len(e.Args) > 1 && e.Args[1].Kind == summary.Outcome && update.Object.FromInput()
	}
	place, v := e.Args[0], e.Args[1]
	// The answer to the update comes only when there is no next attempt.
	if place.Root().Time > a.start || e.Time > update.Time && !a.Overlap(e.Cond, update.Replaces.Not()) || v == update.Object || a.isAnswer(v, e, update) {
		return false
	}
	held := a.Load(place, a.start)
	return slices.Contains(sources, place) || a.holdsSource(held, sources) ||
		held.Type.Is(summary.Struct) && a.holdsSource(a.Part(held, model.Meta, model.VersionField), sources)
}

func (a attempt) holdsSource(v *flow.Value, sources []*flow.Value) bool {
	return slices.ContainsFunc(a.Cases(v, bdd.True), func(c flow.Case) bool { return slices.Contains(sources, c.Value) })
}

func (a attempt) isAnswer(v *flow.Value, e *flow.Event, update model.Request) bool {
	only := a.Only(v, e.Cond)
	return only != nil && update.AnsweredBy(a.Func, only)
}
