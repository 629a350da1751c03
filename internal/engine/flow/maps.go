package flow

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// MakeMap returns a new map, with unknown entries where hasEntries holds and none elsewhere.
func (f *Func) MakeMap(t *Type, hasEntries Cond) *Value {
	content := selector{field: Content}.typeIn(t)
	if hasEntries == bdd.False {
		zero := f.Zero(content, f.Here("the map is made here, without that entry", ""))
		zero.Tag = Missing
		return f.Fresh(t, zero)
	}
	return f.Fresh(t, f.Record(f.Unknown(content), []*Field{filled}, f.Bool(hasEntries)))
}

// Insert performs m[key] = v.
func (f *Func) Insert(m, key, v *Value) {
	f.Emit(MapWrite, m)
	f.Store(f.address(m, selector{index: key}), f.Record(f.Unknown(v.Type), entryFields, v, f.Bool(bdd.True)))
	f.Set(f.Address(m, filled), f.Bool(bdd.True))
}

// Remove performs delete(m, key).
func (f *Func) Remove(m, key *Value) {
	f.Store(f.address(m, selector{index: key}), f.Zero(m.Type.Element(), nil))
}

// Lookup returns m[key], and the condition under which the key is there.
func (f *Func) Lookup(m, key *Value) (*Value, Cond) {
	entry := f.Read(f.address(m, selector{index: key}))
	present := f.And(f.Holds(f.Part(entry, entryPresent)), f.Empty(m, f.Now()).Not())
	absent := entry
	for absent.Kind == summary.Choice {
		absent = absent.Args[1]
	}
	if absent.Kind != summary.Zero {
		absent = f.Zero(m.Type.Element(), nil)
	}
	return f.narrow(f.Choice(present, f.Part(entry, entryValue), absent)), present
}

// Entry returns what was stored under a constant key of a map made in sight, or nil.
func (f *Func) Entry(m *Value, key string) *Value {
	writes := f.address(m, selector{index: f.String(key)}).Writes()
	if len(writes) != 1 {
		return nil
	}
	return f.Part(writes[0].Args[1], entryValue)
}

// Stored returns the value that a Write puts in its place, be that a field or a map's entry.
func (f *Func) Stored(write *Event) *Value {
	if v := write.Args[1]; v.Kind == summary.Record && len(v.Fields) > 0 && v.Fields[0].Name == entryValue.Name {
		return v.Args[1]
	}
	return write.Args[1]
}

// Keyed returns the address of what a model keeps about one key of a collection.
func (f *Func) Keyed(collection, key *Value) *Value {
	return f.address(f.Address(collection, byKey), selector{index: key})
}

var byKey = &Field{Name: "#byKey"}
