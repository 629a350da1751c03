// Package ssautil has small questions about SSA that need no execution.
package ssautil

import (
	"cmp"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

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

// Field returns the field that v is the address of, or nil.
func Field(v ssa.Value) *types.Var {
	if address, ok := v.(*ssa.FieldAddr); ok {
		if pointer, ok := address.X.Type().Underlying().(*types.Pointer); ok {
			if fields, ok := pointer.Elem().Underlying().(*types.Struct); ok {
				return fields.Field(address.Field).Origin()
			}
		}
	}
	return nil
}

// FieldName returns the name of the field that v is the address of, or "".
func FieldName(v ssa.Value) string {
	if field := Field(v); field != nil {
		return field.Name()
	}
	return ""
}

// Generic returns the function that fn is an instance of, or else fn.
func Generic(fn *ssa.Function) *ssa.Function { return cmp.Or(fn.Origin(), fn) }

// IsMap reports whether t, which may be nil, is a map type.
func IsMap(t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Map)
	return ok
}

// Callee returns the function or method that a call names, or nil.
func Callee(call *ssa.CallCommon) types.Object {
	if call.IsInvoke() {
		return call.Method
	}
	if code := call.StaticCallee(); code != nil {
		return code.Object()
	}
	return nil
}

// Pos returns the position of an instruction, or for an implicit one the nearest in its block.
func Pos(instr ssa.Instruction) token.Pos {
	if instr == nil {
		return token.NoPos
	}
	if pos := instr.Pos(); pos.IsValid() {
		return pos
	}
	const reach = 64
	instrs := instr.Block().Instrs
	found, before := false, instr.Parent().Pos()
	for _, other := range instrs[:min(len(instrs), reach)] {
		found = found || other == instr
		if pos := other.Pos(); pos.IsValid() {
			if before = pos; found {
				break
			}
		}
	}
	return before
}

// InTestFile reports whether pos is in a test file.
func InTestFile(fset *token.FileSet, pos token.Pos) bool {
	file := fset.File(pos)
	return file != nil && strings.HasSuffix(file.Name(), "_test.go")
}

// InstrAt returns the instruction of type I that fn has at pos, or nil.
func InstrAt[I ssa.Instruction](fn *ssa.Function, pos token.Pos) (none I) {
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			if found, ok := instr.(I); ok && instr.Pos() == pos {
				return found
			}
		}
	}
	return none
}

// Instrs yields all instructions of a function.
func Instrs(fn *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, instr := range block.Instrs {
				if !yield(instr) {
					return
				}
			}
		}
	}
}

// Variable returns the variable or the new value that an address lies in, or nil.
func Variable(address ssa.Value) *ssa.Alloc {
	for {
		switch a := address.(type) {
		case *ssa.FieldAddr:
			address = a.X
		case *ssa.IndexAddr:
			address = a.X
		case *ssa.Alloc:
			return a
		default:
			return nil
		}
	}
}
