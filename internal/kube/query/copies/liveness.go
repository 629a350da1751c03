package copies

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// A fieldPath names a part of a variable. The elements of an array are not told apart.
type fieldPath []string

func (p fieldPath) overlaps(other fieldPath) bool {
	n := min(len(p), len(other))
	return slices.Equal(p[:n], other[:n])
}

// A liveness knows all that touches one local variable.
type liveness struct {
	variable      *ssa.Alloc
	stores, reads map[ssa.Instruction]fieldPath
	// indexed is set if a local map holds the address, so that the variables of earlier iterations live on.
	indexed bool
	// pointers are the variables that hold the address, to the same effect.
	pointers []*ssa.Phi
}

// unreadWrites divides the writes to parts of a local variable by whether anything reads them later.
// changes has the calls that do nothing but change the variable, with the parts that they change.
// Other calls are taken to read it, and none to keep it. Both results are empty if the address goes elsewhere.
//
// Execution can't tell this: its two passes don't show what no iteration of a loop does.
func unreadWrites(variable *ssa.Alloc, changes map[ssa.Instruction][]fieldPath) (unread, read []ssa.Instruction) {
	l := &liveness{variable: variable, stores: map[ssa.Instruction]fieldPath{}, reads: map[ssa.Instruction]fieldPath{}}
	if !l.collect(variable, nil) || slices.ContainsFunc(l.pointers, l.mayPointElsewhere) {
		return nil, nil
	}
	dead := map[ssa.Instruction][]fieldPath{}
	maps.Copy(dead, changes)
	for store, path := range l.stores {
		if len(path) > 0 && !restores(store.(*ssa.Store)) {
			dead[store] = []fieldPath{path}
		}
	}
	// A call counts as a reader only once its own changes prove to be read.
	for before := -1; before != len(read); {
		before = len(read)
		for writer, paths := range dead {
			if l.isRead(writer, paths, dead) {
				read = append(read, writer)
				delete(dead, writer)
			}
		}
	}
	byPos := func(a, b ssa.Instruction) int { return int(a.Pos() - b.Pos()) }
	slices.SortFunc(read, byPos)
	return slices.SortedFunc(maps.Keys(dead), byPos), read
}

func (l *liveness) isRead(writer ssa.Instruction, written []fieldPath, dead map[ssa.Instruction][]fieldPath) bool {
	seen := map[*ssa.BasicBlock]bool{}
	var search func(block *ssa.BasicBlock, from int) bool
	search = func(block *ssa.BasicBlock, from int) bool {
		for _, instr := range block.Instrs[from:] {
			if path, ok := l.reads[instr]; ok && dead[instr] == nil && slices.ContainsFunc(written, path.overlaps) {
				return true
			}
			if path, ok := l.stores[instr]; !l.indexed && l.pointers == nil && (instr == l.variable || ok && len(path) == 0) {
				return false
			}
		}
		return slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool {
			first := !seen[next]
			seen[next] = true
			return first && search(next, 0)
		})
	}
	return search(writer.Block(), slices.Index(writer.Block().Instrs, writer)+1)
}

// collect notes the uses of an address within the variable. It reports false if it loses sight of it.
func (l *liveness) collect(address ssa.Value, path fieldPath) bool {
	return every(*address.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.FieldAddr:
			fields, ok := pointee(address.Type()).(*types.Struct)
			return ok && l.collect(user, append(slices.Clip(path), fields.Field(user.Field).Name()))
		case *ssa.IndexAddr:
			return l.collect(user, append(slices.Clip(path), "[]"))
		case *ssa.MakeInterface:
			return l.collect(user, path)
		case *ssa.Phi:
			if slices.Contains(l.pointers, user) {
				return true
			}
			l.pointers = append(l.pointers, user)
			return path == nil && l.collect(user, nil)
		case *ssa.MapUpdate:
			return l.collectIndex(user.Map)
		case *ssa.Store:
			l.stores[user] = path
			return user.Val != address
		case *ssa.Call:
			_, twice := l.reads[user]
			if l.reads[user] = path; twice {
				l.reads[user] = nil
			}
			return len(*user.Referrers()) == 0 || !mayPoint(user.Type()) // a result may be the address again
		case *ssa.UnOp:
			if !onlyUpdates(user, address) {
				l.reads[user] = path
			}
			return user.Block() != user.Parent().Recover
		case *ssa.BinOp:
			return true
		}
		return false
	})
}

func (l *liveness) mayPointElsewhere(pointer *ssa.Phi) bool {
	return slices.ContainsFunc(pointer.Edges, func(edge ssa.Value) bool {
		other, _ := edge.(*ssa.Phi)
		_, isNil := edge.(*ssa.Const)
		return edge != l.variable && !isNil && !slices.Contains(l.pointers, other)
	})
}

// collectIndex follows the variable's address through a local map that holds nothing else.
func (l *liveness) collectIndex(m ssa.Value) bool {
	if _, local := m.(*ssa.MakeMap); !local || l.indexed {
		return false
	}
	l.indexed = true
	return every(*m.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.MapUpdate:
			return user.Map == m && user.Value == l.variable && user.Key != l.variable
		case *ssa.Lookup:
			if !user.CommaOk {
				return l.collect(user, nil)
			}
			return every(*user.Referrers(), func(result ssa.Instruction) bool {
				extract, ok := result.(*ssa.Extract)
				return ok && (extract.Index == 1 || l.collect(extract, nil))
			})
		}
		return false
	})
}

// onlyUpdates reports whether v only serves to compute the next value of place, as in x.n++ or x.s = append(x.s, e).
func onlyUpdates(v, place ssa.Value) bool {
	return len(*v.Referrers()) > 0 && every(*v.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Store:
			return user.Val == v && ssautil.Alike(user.Addr, place)
		case *ssa.BinOp:
			return onlyUpdates(user, place)
		case *ssa.Call:
			builtin, ok := user.Call.Value.(*ssa.Builtin)
			return ok && builtin.Name() == "append" && onlyUpdates(user, place)
		}
		return false
	})
}

// restores reports whether a store puts back what its place held before.
func restores(store *ssa.Store) bool {
	load, ok := store.Val.(*ssa.UnOp)
	return ok && ssautil.Alike(load.X, store.Addr)
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem().Underlying()
	}
	return nil
}

func mayPoint(t types.Type) bool {
	var parts []*types.Var
	switch t := t.Underlying().(type) {
	case *types.Basic, *types.Map:
	case *types.Tuple:
		parts = slices.Collect(t.Variables())
	case *types.Struct:
		parts = slices.Collect(t.Fields())
	default:
		return !types.Identical(t, types.Universe.Lookup("error").Type().Underlying())
	}
	return slices.ContainsFunc(parts, func(v *types.Var) bool { return mayPoint(v.Type()) })
}

func every(instrs []ssa.Instruction, holds func(ssa.Instruction) bool) bool {
	return !slices.ContainsFunc(instrs, func(instr ssa.Instruction) bool { return !holds(instr) })
}
