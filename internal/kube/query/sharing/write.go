package sharing

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A write is a change to an entry of the map m.
type write struct {
	f *flow.Func
	*flow.Event
	m *flow.Value
}

// keepsEntry reports whether the write stores what the entry already has, as when a map is merged into itself.
func (w write) keepsEntry() bool {
	entry := w.Args[1]
	if entry.Kind != summary.Record {
		return false
	}
	old := w.f.Only(w.f.Part(w.f.Load(w.Args[0], w.Time), entry.Fields[0]), w.Cond)
	return old != nil && old == w.f.Only(w.f.Stored(w.Event), w.Cond)
}

// sharers picks the holders that a write changes together, all on one path.
func (w write) sharers(holders []*holder) (sharers []*holder) {
	under := w.Cond
	for _, h := range holders {
		if holds := w.holds(h, under); holds != bdd.False && !w.isStopover(h, holders) {
			sharers, under = append(sharers, h), holds
		}
	}
	if len(sharers) == 0 {
		return w.takenForTwo(holders)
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

// takenForTwo finds a helper that adds to its argument and returns it, after which both go to fields of their own.
func (w write) takenForTwo(holders []*holder) []*holder {
	call, ok := w.Instr.(*ssa.Call)
	if !ok || w.Own() {
		return nil
	}
	given := func(is func(ssa.Value) bool) int {
		return slices.IndexFunc(holders, func(h *holder) bool {
			if h.event == nil || h.event.Time < w.Time || !w.f.Overlap(w.Cond, h.event.Cond) {
				return false
			}
			store, ok := h.event.Instr.(*ssa.Store)
			return ok && is(store.Val)
		})
	}
	argument := given(func(v ssa.Value) bool { return ssautil.IsMap(v.Type()) && slices.Contains(call.Call.Args, v) })
	result := given(func(v ssa.Value) bool { return v == call && ssautil.IsMap(v.Type()) })
	if argument < 0 || result < 0 || !w.f.Overlap(holders[argument].event.Cond, holders[result].event.Cond) {
		return nil
	}
	return []*holder{holders[argument], holders[result]}
}

// holds returns the part of under on which a holder has the map at the time of the write.
func (w write) holds(h *holder, under flow.Cond) flow.Cond {
	switch {
	case h.place.Kind != summary.Address:
		// The function may have moved the map out of the object that it came in.
		if home := w.m.Home; home != nil && len(home.Writes()) > 0 && model.Spell(home.Path()) == model.Spell(w.m.Path()) {
			return holding(w.f, home, w.m, w.Time, under)
		}
		return sourceOf(w.f, w.m).keeps(w.Time, under)
	case h.event != nil && h.event.Time > w.Time:
		return bdd.False
	case h.event != nil:
		under = w.f.And(under, h.event.Cond)
	}
	return holding(w.f, h.place, w.m, w.Time, under)
}

// isStopover reports whether a holder is only a variable through which the map passes.
func (w write) isStopover(h *holder, all []*holder) bool {
	if len(h.copies) == 0 {
		return h.isScratch(w.f) || w.isTemporary(h, all) || slices.ContainsFunc(all, func(other *holder) bool { return h.mirrors(w.f, other) })
	}
	// A variable stands for the places that it is copied to, as long as those don't have the map.
	return slices.ContainsFunc(h.reach(), func(made *holder) bool { return made.event == nil || made.event.Time < w.Time })
}

// isTemporary reports whether a holder is in an argument that is gone by the write, or that only hands an object's map to the callee.
func (w write) isTemporary(h *holder, all []*holder) bool {
	call := h.passedTo()
	return call != nil && (w.Instr != call || !slices.ContainsFunc(all, func(other *holder) bool {
		return other != h && other.event != nil && len(other.copies) == 0
	}))
}

// surprises reports whether a write that comes before the second holder is, by its spelling, meant for only one of the two.
func (w write) surprises(first, second *holder) bool {
	if first.event == nil {
		// The map was taken from one object, into a variable, to fill it in for another that is not its next version.
		return first.inObject() && !first.restored && !w.throughField() && first.name() != second.last().name()
	}
	if second.inMetadata() && !w.throughField() &&
		slices.ContainsFunc(append(second.reach(), second), func(h *holder) bool { return h.place.Root() == first.selects }) {
		// The selector was done, and its variable is filled in further for the labels.
		return true
	}
	// A helper that is given the object adds to the map, and the caller goes on to use its own variable.
	store, ok := second.event.Instr.(*ssa.Store)
	return ok && !w.Own() && w.passes() == 0 && ssautil.IsMap(store.Val.Type()) && !isField(store.Val)
}

// spillsIntoMetadata reports whether the write changes only labels or annotations besides the field that it names.
func (w write) spillsIntoMetadata(holders []*holder) bool {
	others := slices.DeleteFunc(slices.Clone(holders), (*holder).isMetadata)
	return len(others) == 0 || len(others) == 1 && !others[0].inMetadata() && w.names(others[0].place.Field())
}

// names reports whether the write is an assignment to an entry of that field.
func (w write) names(field *flow.Field) bool {
	update, ok := w.Instr.(*ssa.MapUpdate)
	if !ok || field == nil {
		return false
	}
	load, ok := update.Map.(*ssa.UnOp)
	if !ok {
		return false
	}
	address, ok := load.X.(*ssa.FieldAddr)
	return ok && field.Owner.Named(kube.TypeName(address.X.Type())) && ssautil.FieldName(address) == field.Name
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
	if call := query.CallOf(w.f, w.Event); call != nil {
		for _, arg := range call.Args {
			if w.f.Only(arg, w.Cond) == w.m {
				count++
			}
		}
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
		if i := slices.IndexFunc(instr.Call.Args, func(arg ssa.Value) bool { return ssautil.IsMap(arg.Type()) }); i >= 0 && w.passes() > 0 {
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
		callee := ssautil.Callee(&v.Call)
		return callee != nil && kube.OpOf(callee) == kube.MetaGet
	}
	return false
}
