package sharedmap

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// A write is a change to an entry of the map m.
type write struct {
	f *flow.Func
	*flow.Event
	m *flow.Value
}

// sharers picks the holders that a write changes together, all on one path.
func (w write) sharers(holders []*holder) (sharers []*holder) {
	under := w.Cond
	for _, h := range holders {
		if holds := w.holds(h, under); holds != bdd.False && !w.isStopover(h) {
			sharers, under = append(sharers, h), holds
		}
	}
	if len(sharers) != 1 {
		return sharers
	}
	for _, later := range holders {
		if later.event != nil && later.event.Time > w.Time && w.f.Overlap(under, later.event.Cond) && !later.copied &&
			!slices.Contains(sharers[0].reach(), later) && w.surprises(sharers[0], later) {
			return append(sharers, later)
		}
	}
	return nil
}

// holds returns the part of under on which a holder has the map at the time of the write.
func (w write) holds(h *holder, under flow.Cond) flow.Cond {
	switch {
	case h.place.Kind != summary.Address:
		return under
	case h.event != nil && h.event.Time > w.Time:
		return bdd.False
	case h.event != nil:
		under = w.f.And(under, h.event.Cond)
	}
	return holding(w.f, h.place, w.m, w.Time, under)
}

// isStopover reports whether a holder is only a variable through which the map passes.
func (w write) isStopover(h *holder) bool {
	if len(h.copies) == 0 {
		return h.isScratch(w.f)
	}
	// A variable stands for the places that it is copied to, as long as those don't have the map.
	return slices.ContainsFunc(h.reach(), func(made *holder) bool { return made.event == nil || made.event.Time < w.Time })
}

// reach lists the holders that come from copying this one's variable, and from copying those.
func (h *holder) reach() []*holder {
	reached := slices.Clone(h.copies)
	for i := 0; i < len(reached); i++ {
		for _, next := range reached[i].copies {
			if next != h && !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// isScratch reports whether a holder is in a variable that is only another name for a struct, such as a range value.
func (h *holder) isScratch(f *flow.Func) bool {
	if !h.copied || h.literal {
		return false
	}
	// A copy of a field that is returned goes on as a struct of its own.
	source := h.event.Args[1]
	if source.Kind == summary.Snapshot {
		source = source.Args[0]
	}
	return source.Field() == nil || source.Field().Ghost() || !slices.ContainsFunc(slices.Collect(f.SSA.Signature.Results().Variables()), func(result *types.Var) bool {
		return h.variable().Type.Named(kube.TypeName(result.Type()))
	})
}

// surprises reports whether a write that comes before the second holder is, by its spelling, meant for only one of the two.
func (w write) surprises(first, second *holder) bool {
	if first.event == nil {
		// The map was taken from one object, into a variable, to fill it in for another that is not its next version.
		return !first.restored && !w.throughField() && first.name() != second.last().name()
	}
	// A helper that is given the object adds to the map, and the caller goes on to use its own variable.
	store, ok := second.event.Instr.(*ssa.Store)
	return ok && !w.Own() && w.passes() == 0 && isMap(store.Val.Type()) && !isField(store.Val)
}

// last returns the holder that this one's variable is finally copied to, or itself.
func (h *holder) last() *holder {
	reached := append([]*holder{h}, h.reach()...)
	return reached[len(reached)-1]
}

// areVersions reports whether the holders are one field in versions of one object, as in a conversion
// or where a fetched object gets the desired state. One version takes over from the other.
func areVersions(holders []*holder) bool {
	name := holders[0].last().name()
	return !slices.ContainsFunc(holders, func(h *holder) bool { return h.last().name() != name }) &&
		slices.ContainsFunc(holders, func(h *holder) bool { return h.event != nil && !isNew(h.last().place.Root()) })
}

// isNew reports whether an object was built, and not passed in, copied or fetched.
func isNew(object *flow.Value) bool {
	return object.Kind == summary.Fresh && !slices.ContainsFunc(object.Writes(), func(e *flow.Event) bool {
		return e.Kind == flow.Quiet && e.Args[1].Kind != summary.Echo
	})
}

// judgedInCallee reports whether the callee that writes also shares the map, and can see that it does.
func (w write) judgedInCallee(holders []*holder) bool {
	made := 0
	for _, h := range holders {
		if h.event != nil && h.event.Instr == w.Instr {
			made++
		}
	}
	passes := w.passes()
	return !w.Own() && (made > 1 && passes < 2 || made == 1 && passes == 0 && holders[0].event == nil)
}

// passes counts the arguments of the call that writes which are the map itself.
func (w write) passes() (count int) {
	for _, e := range slices.Backward(w.f.Events) {
		if e.Kind != flow.Called || e.Instr != w.Instr || e.Time > w.Time {
			continue
		}
		for _, arg := range e.Args {
			if w.f.Only(arg, w.Cond) == w.m {
				count++
			}
		}
		break
	}
	return count
}

// throughField reports whether the write names the map by a field or its object, and not by a variable.
func (w write) throughField() bool {
	var m ssa.Value
	switch instr := w.Instr.(type) {
	case *ssa.MapUpdate:
		m = instr.Map
	case *ssa.Call:
		if i := slices.IndexFunc(instr.Call.Args, func(arg ssa.Value) bool { return isMap(arg.Type()) }); i >= 0 && w.passes() > 0 {
			m = instr.Call.Args[i]
		}
	}
	return m == nil || isField(m) && len(*m.Referrers()) == 1
}

func isField(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		_, ok := v.X.(*ssa.FieldAddr)
		return ok
	case *ssa.Call:
		callee := flow.Callee(&v.Call)
		return callee != nil && kube.OpOf(callee) == kube.MetaGet
	}
	return false
}
