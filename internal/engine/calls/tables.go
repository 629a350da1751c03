package calls

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// A Step selects a field, or else an element.
type Step struct {
	Field string
	// Index is that of the element, or -1 if it is not known.
	Index int64
}

// Stored returns what the package puts in a slot: a field, named "import/path.Type.Field", or a package
// variable. For a container that is its elements, in any order. ok is false if the package stores nothing there.
func (x *Index) Stored(name string) (r Resolution, ok bool) {
	s := x.slots[name]
	if s == nil || len(s.stores)+len(s.entries) == 0 {
		return r, false
	}
	if r, ok = x.bySlot[s]; !ok {
		r = x.trace(slices.Concat(s.stores, s.entries))
		r.Complete = r.Complete && !s.open
		x.bySlot[s] = r
	}
	return r, true
}

// Entry returns what is at the given steps within a table: a slot that is assigned once, from a literal.
func (x *Index) Entry(name string, steps []Step) (r Resolution, ok bool) {
	v := x.within(name, steps)
	if v == nil {
		return r, false
	}
	return x.resolve(v), true
}

// Length returns that of a slice within a table, or -1.
func (x *Index) Length(name string, steps []Step) int64 {
	if array := x.literal(x.within(name, steps)); array != nil {
		if elements, ok := array.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Array); ok {
			return elements.Len()
		}
	}
	return -1
}

func (x *Index) within(name string, steps []Step) ssa.Value {
	s := x.slots[name]
	if s == nil || len(s.stores) != 1 || len(s.entries) > 0 || s.open && !isGlobalOf(name, x.pkg) {
		return nil
	}
	v := s.stores[0]
	for _, step := range steps {
		if v = selected(x.literal(v), v, step); v == nil {
			return nil
		}
	}
	if address, ok := v.(*ssa.FieldAddr); ok {
		return only(StoredAt(address))
	}
	if address, ok := v.(*ssa.IndexAddr); ok {
		return only(StoredAt(address))
	}
	return v
}

// isGlobalOf reports whether a slot is one of the package's variables, which importers hardly replace.
func isGlobalOf(name string, pkg *ssa.Package) bool {
	prefix := len(pkg.Pkg.Path()) + 1
	return len(name) > prefix && pkg.Var(name[prefix:]) != nil
}

func only(values []ssa.Value) ssa.Value {
	if len(values) != 1 {
		return nil
	}
	return values[0]
}

// literal returns the variable in which go/ssa has built v, or nil.
func (x *Index) literal(v ssa.Value) *ssa.Alloc {
	const farthest = 6
	for range farthest {
		switch from := v.(type) {
		case *ssa.Alloc:
			if from.Comment == "slicelit" || from.Comment == "varargs" || from.Comment == "complit" {
				return from
			}
			return nil
		case *ssa.Slice:
			if from.Low != nil || from.High != nil {
				return nil
			}
			v = from.X
		case *ssa.IndexAddr, *ssa.FieldAddr:
			v = only(StoredAt(from))
		case *ssa.ChangeType, *ssa.UnOp, *ssa.Call, *ssa.Parameter:
			sources, complete := x.sources(v)
			if v = only(sources); !complete {
				return nil
			}
		default:
			return nil
		}
	}
	return nil
}

// selected returns the address of a part of a literal. One that is built in place has only the address outer.
func selected(literal *ssa.Alloc, outer ssa.Value, step Step) ssa.Value {
	if literal != nil {
		outer = literal
	}
	if outer.Referrers() == nil {
		return nil
	}
	for _, user := range *outer.Referrers() {
		switch user := user.(type) {
		case *ssa.FieldAddr:
			if ssautil.FieldName(user) == step.Field {
				return user
			}
		case *ssa.IndexAddr:
			if index, ok := user.Index.(*ssa.Const); ok && step.Field == "" && index.Int64() == step.Index {
				return user
			}
		}
	}
	return nil
}
