package calls

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// FuncOf returns the function, literal or bound method that v is, or nil.
func FuncOf(v ssa.Value) *ssa.Function {
	switch v := v.(type) {
	case *ssa.ChangeType:
		return FuncOf(v.X)
	case *ssa.MakeClosure:
		return FuncOf(v.Fn)
	case *ssa.Function:
		if object, ok := v.Object().(*types.Func); ok && v.Parent() == nil && v.Synthetic != "" {
			if recv := object.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
				return nil
			}
			return v.Prog.FuncValue(object.Origin())
		}
		return v
	}
	return nil
}

// Bound returns the method of a function value that is one bound to its receiver, and its code if that is known.
func Bound(closure *ssa.MakeClosure) (*types.Func, *ssa.Function) {
	fn := closure.Fn.(*ssa.Function)
	if method, ok := fn.Object().(*types.Func); ok && fn.Parent() == nil {
		return method, FuncOf(fn)
	}
	return nil, fn
}

// Functions lists the functions that v is known to be on some path.
func (x *Index) Functions(v ssa.Value) (found []*ssa.Function) {
	work := []ssa.Value{v}
	for i := 0; i < len(work); i++ {
		if fn := FuncOf(work[i]); fn != nil {
			found = append(found, ssautil.Generic(fn))
			continue
		}
		for _, source := range x.sources(work[i]) {
			if !slices.Contains(work, source) {
				work = append(work, source)
			}
		}
	}
	return found
}

func (x *Index) sources(v ssa.Value) (sources []ssa.Value) {
	switch v := v.(type) {
	case *ssa.Phi:
		return v.Edges
	case *ssa.ChangeType:
		return []ssa.Value{v.X}
	case *ssa.UnOp:
		if field := ssautil.Field(v.X); field != nil {
			return x.stores[field]
		}
		return StoredAt(v.X)
	case *ssa.Parameter:
		for _, call := range x.sites[v.Parent()] {
			sources = append(sources, call.Args[slices.Index(v.Parent().Params, v)])
		}
	case *ssa.Call:
		if callee := v.Call.StaticCallee(); callee != nil {
			for _, block := range ssautil.Generic(callee).Blocks {
				if ret, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok {
					sources = append(sources, ret.Results[0])
				}
			}
		}
	}
	return sources
}

// StoredAt lists what is stored in a variable, or through one address of a field.
func StoredAt(address ssa.Value) (values []ssa.Value) {
	if variable, ok := address.(*ssa.FreeVar); ok {
		fn := variable.Parent()
		for _, user := range *fn.Referrers() {
			if closure, ok := user.(*ssa.MakeClosure); ok {
				return StoredAt(closure.Bindings[slices.Index(fn.FreeVars, variable)])
			}
		}
	}
	if address.Referrers() != nil {
		for _, user := range *address.Referrers() {
			if store, ok := user.(*ssa.Store); ok && store.Addr == address {
				values = append(values, store.Val)
			}
		}
	}
	return values
}
