package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// Alike reports whether two values are spelled the same. go/ssa computes each spelling anew.
func Alike(a, b ssa.Value) bool {
	switch a := a.(type) {
	case *ssa.UnOp:
		b, ok := b.(*ssa.UnOp)
		return ok && a.Op == b.Op && Alike(a.X, b.X)
	case *ssa.FieldAddr:
		b, ok := b.(*ssa.FieldAddr)
		return ok && a.Field == b.Field && Alike(a.X, b.X)
	case *ssa.Field:
		b, ok := b.(*ssa.Field)
		return ok && a.Field == b.Field && Alike(a.X, b.X)
	case *ssa.IndexAddr:
		b, ok := b.(*ssa.IndexAddr)
		return ok && Alike(a.Index, b.Index) && Alike(a.X, b.X)
	case *ssa.Lookup:
		b, ok := b.(*ssa.Lookup)
		return ok && Alike(a.Index, b.Index) && Alike(a.X, b.X)
	case *ssa.Const:
		b, ok := b.(*ssa.Const)
		return ok && a.String() == b.String()
	case *ssa.Call:
		b, ok := b.(*ssa.Call)
		return ok && a.Call.Method == b.Call.Method && Alike(a.Call.Value, b.Call.Value) && slices.EqualFunc(a.Call.Args, b.Call.Args, Alike)
	}
	return a == b
}

// FieldName returns the name of the field that v is the address of, or "".
func FieldName(v ssa.Value) string {
	if address, ok := v.(*ssa.FieldAddr); ok {
		if pointer, ok := address.X.Type().Underlying().(*types.Pointer); ok {
			if fields, ok := pointer.Elem().Underlying().(*types.Struct); ok {
				return fields.Field(address.Field).Name()
			}
		}
	}
	return ""
}
