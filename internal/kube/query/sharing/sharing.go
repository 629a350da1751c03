// Package sharing follows a map into the fields of API objects that hold it.
package sharing

import (
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Write changes an entry of a map that several fields of API objects hold.
type Write struct {
	*flow.Event
	Map     *flow.Value
	Holders []Holder
	// OnlyMetadata is set if it changes only labels or annotations besides the field that it names.
	OnlyMetadata bool
	Harm         Harm
}

// A Holder is one of those fields. Pos is where it gets the map, and is invalid for the one that the map came in.
type Holder struct {
	Name string
	Pos  token.Pos
}

// Writes lists those of a function.
func Writes(p *query.Package, f *flow.Func) (found []Write) {
	var stores *stores
	for e := range f.All(flow.Write) {
		m := query.WrittenMap(e)
		if m == nil || e.Repeat || f.Implies(e.Cond, f.Nil(m)) {
			continue
		}
		if stores == nil {
			stores = storesOf(f)
		}
		w := write{f, e, m}
		holders := w.sharers(slices.DeleteFunc(slices.Clone(stores.holders(m)), func(h *holder) bool { return stores.isDropped(h, e) }))
		if len(holders) < 2 || w.keepsEntry() || w.areVersions(holders) || w.judgedInCallee(holders) {
			continue
		}
		shared := Write{Event: e, Map: m, OnlyMetadata: w.spillsIntoMetadata(holders), Harm: w.harm(p, stores, holders)}
		for _, h := range holders {
			shared.Holders = append(shared.Holders, Holder{h.last().nameWhere(f, e.Cond), h.pos})
		}
		found = append(found, shared)
	}
	return found
}
