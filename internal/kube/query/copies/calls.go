package copies

import (
	"regexp"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// calls says what a function's calls do to a copy whose address they get.
type calls struct {
	// changes has the calls that do nothing but change it, and trails their way to a first change.
	changes map[ssa.Instruction][]fieldPath
	trails  map[ssa.Instruction]*flow.Trail
	// changeMore is set if other calls may change it too, and keep if one may keep the address.
	changeMore, keep bool
}

// borrowers lists the calls that get an address, or one within it.
func borrowers(address ssa.Value) (found []*ssa.Call) {
	for _, user := range *address.Referrers() {
		switch user := user.(type) {
		case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.MakeInterface:
			found = append(found, borrowers(user.(ssa.Value))...)
		case *ssa.Call:
			found = append(found, user)
		}
	}
	return found
}

func callsOn(f *flow.Func, variable *ssa.Alloc) calls {
	c := calls{changes: map[ssa.Instruction][]fieldPath{}, trails: map[ssa.Instruction]*flow.Trail{}}
	within := func(place *flow.Value) bool { return place.Object().Source == variable }
	lent := borrowers(variable)
	if len(lent) == 0 {
		return c
	}
	busy := map[ssa.Instruction]bool{}
	for _, e := range f.Events {
		call, ok := e.Instr.(*ssa.Call)
		if !ok || !slices.Contains(lent, call) {
			continue
		}
		switch e.Kind {
		case flow.Called:
			busy[call] = busy[call] || e.Call.Summary != nil && e.Call.Summary.Acts && !isNormaliser(call) || usedAsQuestion(call)
		case flow.Write:
			if place := e.Args[0]; within(place) && !inUnstructured(place) {
				c.changes[call] = append(c.changes[call], pathOf(place))
				if c.trails[call] == nil {
					c.trails[call] = e.Trail
				}
			} else if object := place.Object(); object.Kind != summary.Fresh || !madeBy(f, object, call) {
				busy[call] = busy[call] || !isOtherHalf(f, e, within)
				c.keep = c.keep || holds(f, e.Args[1], e.Time, within)
			}
		case flow.Keep:
			busy[call] = true
			c.keep = c.keep || holds(f, e.Args[0], e.Time, within)
		case flow.Havoc, model.Requested:
			busy[call] = busy[call] || e.Kind == model.Requested || !isNormaliser(call)
			if len(e.Args) > 0 && within(e.Args[0]) {
				busy[call], c.changeMore = true, true
				c.keep = c.keep || e.Kind == flow.Havoc && call.Call.Signature().Results().Len() == 0
			}
		}
	}
	for call := range c.changes {
		if busy[call] {
			c.changeMore = true
			delete(c.changes, call)
		}
	}
	return c
}

// isOtherHalf reports whether a call writes to a slice of the copy only on the paths where it
// does not replace that slice, as one does that updates an entry or else appends it.
func isOtherHalf(f *flow.Func, through *flow.Event, within func(*flow.Value) bool) bool {
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if e.Instr != through.Instr || e.Later != through.Later || e.Kind != flow.Write || !within(e.Args[0]) || f.Overlap(e.Cond, through.Cond) {
			return false
		}
		held := f.Only(f.Load(e.Args[0], through.Time), through.Cond)
		return held != nil && held.Type.Is(summary.Slice) && through.Args[0].Within(held)
	})
}

// Where the code can't tell what a call is for, its name does.
var (
	changingVerb    = regexp.MustCompile(`(?i)^(add|append|apply|default|ensure|fill|inject|merge|mutate|normali[sz]e|populate|remove|set|update)`)
	normalisingVerb = regexp.MustCompile(`(?i)^(apply|set)?(default|fill|normali[sz]e|saniti[sz]e)`)
)

// isNormaliser reports whether a call is there to tidy its only argument, whatever libraries it asks on the way.
func isNormaliser(call *ssa.Call) bool {
	callee := ssautil.Callee(&call.Call)
	return callee != nil && len(call.Call.Args) == 1 && normalisingVerb.MatchString(callee.Name())
}

// usedAsQuestion reports whether a call may be there for its result, with the copy as scratch space.
func usedAsQuestion(call *ssa.Call) bool {
	if len(*call.Referrers()) == 0 {
		return false
	}
	callee, result := ssautil.Callee(&call.Call), call.Type().String()
	return callee == nil || !changingVerb.MatchString(callee.Name()) || result != "error" && result != "bool"
}

// madeBy reports whether an object came into being during a call.
func madeBy(f *flow.Func, object *flow.Value, call *ssa.Call) bool {
	next, _ := slices.BinarySearchFunc(f.Events, object.Time, func(e *flow.Event, time int) int { return e.Time - time })
	return object.Source == nil && next > 0 && f.Events[next-1].Instr == call
}

// inUnstructured reports whether a place is really in a map, which the copy shares with the element.
func inUnstructured(place *flow.Value) bool {
	for ; place != nil; place = place.Parent() {
		if place.Type.Named(kube.Unstructured) {
			return true
		}
	}
	return false
}

func pathOf(place *flow.Value) (path fieldPath) {
	for ; place.Kind == summary.Address; place = place.Parent() {
		if field := place.Field(); field == nil || field.Ghost() {
			path = nil
		} else {
			path = slices.Insert(path, 0, field.Name)
		}
	}
	return path
}

func holds(f *flow.Func, v *flow.Value, time int, wanted func(*flow.Value) bool) (found bool) {
	f.Walk(v, time, func(part *flow.Value) bool {
		found = found || wanted(part)
		return !found && !part.Type.Scalar()
	})
	return found
}
