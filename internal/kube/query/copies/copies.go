// Package copies finds the writes to copies of elements that nothing reads.
package copies

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Copy is a variable that holds a copy of an element, with writes that nothing reads.
type Copy struct {
	Variable *ssa.Alloc
	// Lost are those stores and calls, and Trails lead into each call.
	Lost   []ssa.Instruction
	Trails map[ssa.Instruction]*flow.Trail
	// Scratch is set if it may also have writes that are read, or is kept beyond its pass.
	Scratch bool
}

// WithLostWrites lists the copies in a function that have some.
func WithLostWrites(f *flow.Func) (found []Copy) {
	for instr := range ssautil.Instrs(f.SSA) {
		variable, ok := instr.(*ssa.Alloc)
		if !ok || !isElement(variable) {
			continue
		}
		c := callsOn(f, variable)
		if c.keep {
			continue
		}
		changes := fills(variable)
		maps.Copy(changes, c.changes)
		lost, read := unreadWrites(variable, changes)
		lost = slices.DeleteFunc(lost, func(writer ssa.Instruction) bool {
			_, isFill := writer.(*ssa.UnOp)
			return isFill || onlySetsBack(f, writer)
		})
		if len(lost) > 0 {
			found = append(found, Copy{variable, lost, c.trails, len(read) > 0 || c.changeMore || isPicked(variable)})
		}
	}
	return found
}

func isPicked(variable *ssa.Alloc) bool {
	return slices.ContainsFunc(*variable.Referrers(), func(user ssa.Instruction) bool {
		_, isPhi := user.(*ssa.Phi)
		return isPhi
	})
}

// onlySetsBack reports whether an instruction only stores maps that the copy already shares with the element.
func onlySetsBack(f *flow.Func, writer ssa.Instruction) (does bool) {
	for _, e := range f.Events {
		if e.Instr == writer && e.Kind == flow.Write && query.WrittenMap(e) == nil {
			if does = query.SetsBack(f, e, e.Cond); !does {
				return false
			}
		}
	}
	return does
}

// isElement reports whether all that a named variable is ever given as a whole are elements of a collection.
func isElement(variable *ssa.Alloc) (is bool) {
	for _, user := range *variable.Referrers() {
		if store, ok := user.(*ssa.Store); ok && store.Addr == variable {
			if is = readsElement(store.Val); !is {
				return false
			}
		}
	}
	return is && variable.Pos().IsValid()
}

func readsElement(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		return inElement(v.X)
	case *ssa.Extract:
		return readsElement(v.Tuple)
	case *ssa.Parameter:
		return v.Parent().Synthetic == "range-over-func yield"
	case *ssa.Index, *ssa.Lookup, *ssa.Next:
		return true
	}
	return false
}

func inElement(address ssa.Value) bool {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return inElement(field.X)
	}
	_, ok := address.(*ssa.IndexAddr)
	return ok
}

// Slice returns the slice of whose element the variable is a copy, or nil.
func (c Copy) Slice() ssa.Value {
	for _, user := range *c.Variable.Referrers() {
		if store, ok := user.(*ssa.Store); ok && store.Addr == c.Variable {
			if load, ok := store.Val.(*ssa.UnOp); ok {
				if element, ok := load.X.(*ssa.IndexAddr); ok && isSlice(element.X.Type()) {
					return element.X
				}
			}
		}
	}
	return nil
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}
