package calls

import (
	"go/token"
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

// TargetOf returns what a function or a closure runs.
func TargetOf(v ssa.Value) Target {
	closure, ok := v.(*ssa.MakeClosure)
	if !ok {
		return Target{Code: v.(*ssa.Function)}
	}
	fn := closure.Fn.(*ssa.Function)
	if method, ok := fn.Object().(*types.Func); ok && fn.Parent() == nil {
		return Target{Code: FuncOf(fn), Method: method, Receiver: closure.Bindings[0].Type(), Bound: true}
	}
	return Target{Code: fn}
}

// A Resolution says what a value, or the elements of a container, can be.
type Resolution struct {
	Functions    []Target
	Implementers []*Implementer
	// Complete is set if it can be nothing else but nil.
	Complete bool
}

// Functions lists the functions that v is known to be on some path.
func (x *Index) Functions(v ssa.Value) (found []*ssa.Function) {
	for _, target := range x.resolve(v).Functions {
		if target.Code != nil {
			found = append(found, ssautil.Generic(FuncOf(target.Code)))
		}
	}
	return slices.DeleteFunc(found, func(fn *ssa.Function) bool { return fn == nil })
}

func (x *Index) resolve(v ssa.Value) Resolution {
	r, ok := x.resolved[v]
	if !ok {
		r = x.trace([]ssa.Value{v})
		x.resolved[v] = r
	}
	return r
}

// trace follows values back to where they are made. A container stands for its elements.
func (x *Index) trace(work []ssa.Value) Resolution {
	const longest = 200
	r := Resolution{Complete: true}
	for i := 0; i < len(work); i++ {
		if x.addOrigin(&r, work[i]) {
			continue
		}
		sources, complete := x.sources(work[i])
		r.Complete = r.Complete && complete && len(work) < longest
		for _, source := range sources {
			if len(work) < longest && !slices.Contains(work, source) {
				work = append(work, source)
			}
		}
	}
	return r
}

func (x *Index) addOrigin(r *Resolution, v ssa.Value) (isOrigin bool) {
	var from types.Type
	switch v := v.(type) {
	case *ssa.Const:
		return true
	case *ssa.Function, *ssa.MakeClosure:
		if target := TargetOf(v); !slices.Contains(r.Functions, target) {
			r.Functions = append(r.Functions, target)
		}
		return true
	case *ssa.MakeInterface:
		from = v.X.Type()
	case *ssa.ChangeInterface:
		from = v.X.Type()
	}
	if from == nil || x.isOwnInterface(from) {
		return false
	}
	if i := x.implementer(from); i == nil {
		r.Complete = false
	} else if !slices.Contains(r.Implementers, i) {
		r.Implementers = append(r.Implementers, i)
	}
	return true
}

// sources returns the values that v is taken from.
func (x *Index) sources(v ssa.Value) (sources []ssa.Value, complete bool) {
	switch v := v.(type) {
	case *ssa.Phi:
		return v.Edges, true
	case *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Slice, *ssa.IndexAddr, *ssa.Index, *ssa.Lookup, *ssa.Range, *ssa.Next:
		return []ssa.Value{*v.(ssa.Instruction).Operands(nil)[0]}, true
	case *ssa.UnOp:
		return []ssa.Value{v.X}, v.Op == token.MUL
	case *ssa.FieldAddr, *ssa.Global:
		if s := x.slotAt(v); s != nil {
			return slices.Concat(s.stores, s.entries), !s.open && len(s.stores) > 0
		}
	case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeSlice, *ssa.FreeVar:
		return StoredAt(v), true
	case *ssa.Parameter:
		fn := v.Parent()
		for _, call := range x.sites[fn] {
			if i := slices.Index(fn.Params, v); i < len(call.Args) {
				sources = append(sources, call.Args[i])
			}
		}
		stored, passed := x.Escapes(fn)
		return sources, len(sources) > 0 && !stored && passed == nil && (fn.Object() == nil || !fn.Object().Exported() && fn.Signature.Recv() == nil)
	case *ssa.Extract:
		if call, ok := v.Tuple.(*ssa.Call); ok {
			return results(call, v.Index)
		}
		return []ssa.Value{v.Tuple}, true
	case *ssa.Call:
		return results(v, 0)
	}
	return nil, false
}

func results(call *ssa.Call, index int) (sources []ssa.Value, complete bool) {
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		return call.Call.Args, builtin.Name() == "append"
	}
	if callee := call.Call.StaticCallee(); callee != nil {
		for _, block := range ssautil.Generic(callee).Blocks {
			if ret, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok {
				sources = append(sources, ret.Results[index])
			}
		}
	}
	return sources, len(sources) > 0
}

// StoredAt lists what is put in a variable or a new container, also by the closures that capture it, or through one address of a field.
func StoredAt(address ssa.Value) []ssa.Value {
	if variable, ok := address.(*ssa.FreeVar); ok {
		fn := variable.Parent()
		for _, user := range *fn.Referrers() {
			if closure, ok := user.(*ssa.MakeClosure); ok {
				return StoredAt(closure.Bindings[slices.Index(fn.FreeVars, variable)])
			}
		}
	}
	return storedBelow(address)
}

func storedBelow(address ssa.Value) (values []ssa.Value) {
	if address.Referrers() == nil {
		return nil
	}
	for _, user := range *address.Referrers() {
		switch user := user.(type) {
		case *ssa.Store:
			if user.Addr == address {
				values = append(values, user.Val)
			}
		case *ssa.MapUpdate:
			if user.Map == address {
				values = append(values, user.Value)
			}
		case *ssa.IndexAddr:
			values = append(values, storedBelow(user)...)
		case *ssa.MakeClosure:
			values = append(values, storedBelow(user.Fn.(*ssa.Function).FreeVars[slices.Index(user.Bindings, address)])...)
		}
	}
	return values
}
