package query

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// setFields returns the fields that f compares as sets, named as in the notes of Exposed events.
// Another order is no change to such a field.
func setFields(f *flow.Func) (names []string) {
	for _, e := range f.Events {
		if e.Kind != model.ComparedAsSet {
			continue
		}
		for _, c := range f.Sources(e.Args[0], e.Cond) {
			if field := c.Value.Field(); model.InObject(field) {
				names = append(names, model.ExposedAs(field))
			}
		}
	}
	return names
}

// exposedElsewhere reports whether an Unordered mark already shows in a package that f's imports.
func exposedElsewhere(f *flow.Func, mark *flow.Value) bool {
	return mark.Text != "" && f.SSA.Pkg != nil && mark.Text != f.SSA.Pkg.Pkg.Path()
}

// A Leak is the order of a map that shows in an object or a hash. Its event is an Exposed one.
type Leak struct {
	*flow.Event
	Origin *flow.Trail
}

// Leaks lists those of a function. Of each event's, the first in the source comes first.
func (p *Package) Leaks(f *flow.Func) (leaks []Leak) {
	if !f.Tainted() {
		return nil
	}
	sets := setFields(f)
	for e := range f.All(model.Exposed) {
		if slices.Contains(sets, e.Note) {
			continue
		}
		time := e.Time
		if e.Args[0].Type.Is(summary.Map) {
			time = f.Now() // the object also gets the entries that are added later
		}
		marks := model.DisorderWhere(f, e.Args[0], time, e.Cond)
		slices.SortStableFunc(marks, func(a, b *flow.Value) int { return int(a.Trail.LastLocal().Site.Pos - b.Trail.LastLocal().Site.Pos) })
		for _, mark := range marks {
			if f.Unsettled(mark, e.Cond) != bdd.False && !p.isRepaired(mark.Trail) && !exposedElsewhere(f, mark) {
				leaks = append(leaks, Leak{e, mark.Trail})
			}
		}
	}
	return leaks
}

// isRepaired reports whether some function puts the list of an origin in order after it has reached an object.
func (p *Package) isRepaired(origin *flow.Trail) bool {
	if p.repaired == nil {
		p.repaired = map[route]bool{}
		p.each(p.noteRepairs)
	}
	return p.repaired[routeOf(origin)]
}

// A route is the same for one origin in all the records of a function.
type route struct{ from, to summary.Site }

func routeOf(origin *flow.Trail) route { return route{origin.Innermost().Site, origin.Site} }

// noteRepairs finds the sorts of what a callee has stored, and the fields that get a list made from their own.
func (p *Package) noteRepairs(f *flow.Func) {
	if !f.Tainted() {
		return
	}
	for _, e := range f.Events {
		var marks []*flow.Value
		switch {
		case e.Kind == model.Sorted:
			marks = model.Sortable(f, e.Args[0], e.Time)
		case e.Kind == flow.Write && model.OfAPI(e.Args[0].Field()) && e.Args[1].Type.Is(summary.Slice) && e.Args[1].Kind != summary.Zero:
			kept := model.Disorder(f, e.Args[1], e.Time)
			if !slices.ContainsFunc(kept, func(mark *flow.Value) bool { return !mark.Settled }) {
				marks = slices.DeleteFunc(model.OwnDisorder(f, f.Load(e.Args[0], e.Time), e.Time), func(mark *flow.Value) bool {
					return !f.Implies(mark.Cond, e.Cond) && p.isUnrelated(e)
				})
			}
		}
		for _, mark := range marks {
			for origin := mark.Trail; origin != nil; origin = origin.Inner {
				// The function's own sorts count by path.
				p.repaired[routeOf(origin)] = p.repaired[routeOf(origin)] || origin != mark.Trail || e.Kind != model.Sorted
			}
		}
	}
}

// isUnrelated reports whether a write stores the result of a call that gets no list and no object.
// That is no repair, though it replaces the field's list on its own paths.
func (p *Package) isUnrelated(write *flow.Event) bool {
	site := write.Steps().Innermost().Site
	f := p.FuncAt(site.Pos)
	return site.Remote == nil && f != nil && f.Any(flow.Write, func(e *flow.Event) bool {
		store, ok := e.Instr.(*ssa.Store)
		return ok && e.Stand == site.Pos && f.Any(flow.Called, func(call *flow.Event) bool {
			result, ok := call.Instr.(ssa.Value)
			return ok && result == store.Val && !slices.ContainsFunc(call.Args, func(arg *flow.Value) bool {
				return arg.Type.Is(summary.Slice) || arg.Type.Is(summary.Map) || arg.Type.Has(model.API)
			})
		})
	})
}
