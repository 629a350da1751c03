package copies

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// fills returns the loads from a copy that only serve to fill in a pointer or map that it was newly given.
// They change that field rather than read it.
func fills(variable *ssa.Alloc) map[ssa.Instruction][]fieldPath {
	var stores []*ssa.Store
	loads := map[*ssa.UnOp]fieldPath{}
	var visit func(address ssa.Value, path fieldPath)
	visit = func(address ssa.Value, path fieldPath) {
		for _, user := range *address.Referrers() {
			switch user := user.(type) {
			case *ssa.FieldAddr:
				if name := ssautil.FieldName(user); name != "" {
					visit(user, append(slices.Clip(path), name))
				}
			case *ssa.Store:
				if len(path) > 0 {
					stores = append(stores, user)
				}
			case *ssa.UnOp:
				loads[user] = path
			}
		}
	}
	visit(variable, nil)

	found := map[ssa.Instruction][]fieldPath{}
	for load, path := range loads {
		given := slices.DeleteFunc(slices.Clone(stores), func(store *ssa.Store) bool { return !liesIn(load.X, store.Addr) })
		if len(given) > 0 && !slices.ContainsFunc(given, storesShared) && onlyWrittenThrough(load, nil) {
			found[load] = []fieldPath{path}
		}
	}
	return found
}

func liesIn(address, outer ssa.Value) bool {
	field, ok := address.(*ssa.FieldAddr)
	return ssautil.Alike(address, outer) || ok && liesIn(field.X, outer)
}

// storesShared reports whether anything else may hold what a store puts in the copy.
func storesShared(store *ssa.Store) bool {
	switch store.Val.(type) {
	case *ssa.Alloc, *ssa.MakeMap:
		return !onlyWrittenThrough(store.Val, store)
	}
	return true
}

// onlyWrittenThrough reports whether all uses of a pointer or map, apart from one, write to its content.
func onlyWrittenThrough(v ssa.Value, except ssa.Instruction) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.FieldAddr:
			return !onlyWrittenThrough(user, nil)
		case *ssa.Store:
			return user != except && user.Val == v
		case *ssa.MapUpdate:
			return user.Map != v
		}
		return true
	})
}
