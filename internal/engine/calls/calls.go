// Package calls is the one answer to "what can this call run?", and to "who can call this function?".
//
// The executor knows a function or a concrete type that flows to a call in sight. For the rest it asks
// here: what the package stores in a field or a package variable, and which types implement an own interface.
package calls

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// An Index knows how one package's code passes functions and interfaces around.
type Index struct {
	pkg *ssa.Package
	// uses are where a function is a value, and sites where it is called by name.
	uses  map[*ssa.Function][]Use
	sites map[*ssa.Function][]*ssa.CallCommon
	// slots are the fields and package variables, by name and by object.
	slots    map[string]*slot
	byObject map[types.Object]*slot
	resolved map[ssa.Value]Resolution
	bySlot   map[*slot]Resolution
	// interfaces are those that the package declares, by the names of their methods.
	interfaces map[string][]*types.Interface
	conversions
}

// A slot is a field of a named struct, or a package variable.
type slot struct {
	// stores are what is assigned to it, and entries what is put in the map or slice that it holds.
	stores, entries []ssa.Value
	// open is set if code out of sight may assign it.
	open bool
}

// A Use is an operand that is a function.
type Use struct {
	Instr   ssa.Instruction
	Operand *ssa.Value
}

// A Target is what a function value is, or what a method of an interface runs.
type Target struct {
	// Code is nil for the method of an interface, and for what only Summary is known of.
	Code    *ssa.Function
	Summary *summary.Summary
	// Method is set if the first argument is its receiver, of type Receiver.
	Method   *types.Func
	Receiver types.Type
	// Bound is set if the function value has captured that argument.
	Bound bool
	// Name is for traces, where there is no Code.
	Name string
}

// New indexes the functions of a package. What tests do to other code is left out.
func New(pkg *ssa.Package, funcs []*ssa.Function, imports Imports) *Index {
	x := &Index{
		pkg: pkg, uses: map[*ssa.Function][]Use{}, sites: map[*ssa.Function][]*ssa.CallCommon{}, interfaces: interfacesByMethod(pkg),
		slots: map[string]*slot{}, byObject: map[types.Object]*slot{},
		resolved: map[ssa.Value]Resolution{}, bySlot: map[*slot]Resolution{}, conversions: newConversions(imports),
	}
	var operands []*ssa.Value
	for _, user := range append(slices.Clone(funcs), pkg.Func("init")) {
		inTest := ssautil.InTestFile(pkg.Prog.Fset, user.Pos())
		for instr := range ssautil.Instrs(user) {
			if user.Synthetic != "" {
				inTest = ssautil.InTestFile(pkg.Prog.Fset, ssautil.Pos(instr))
			}
			operands = instr.Operands(operands[:0])
			for _, operand := range operands {
				if fn := FuncOf(*operand); fn != nil && (!inTest || ssautil.InTestFile(pkg.Prog.Fset, fn.Pos())) {
					x.uses[fn] = append(x.uses[fn], Use{instr, operand})
				}
			}
			if !inTest {
				x.add(instr)
			}
		}
	}
	return x
}

func (x *Index) add(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case ssa.CallInstruction:
		if callee := instr.Common().StaticCallee(); callee != nil {
			x.sites[ssautil.Generic(callee)] = append(x.sites[ssautil.Generic(callee)], instr.Common())
		}
		for _, arg := range instr.Common().Args {
			if s := x.slotAt(arg); s != nil {
				s.open = true
			}
		}
	case *ssa.Store:
		if s := x.slotAt(instr.Addr); s != nil {
			s.stores = append(s.stores, instr.Val)
		} else if element, ok := instr.Addr.(*ssa.IndexAddr); ok {
			x.addEntry(element.X, instr.Val)
		}
	case *ssa.MapUpdate:
		x.addEntry(instr.Map, instr.Value)
	case *ssa.MakeInterface:
		x.convert(instr.X.Type(), instr.Type())
	case *ssa.ChangeInterface:
		x.convert(instr.X.Type(), instr.Type())
	case *ssa.TypeAssert:
		if x.isOwnInterface(instr.AssertedType) && !types.Identical(instr.AssertedType, instr.X.Type()) {
			x.asserted[interfaceName(instr.AssertedType)] = true
		}
	}
}

func (x *Index) addEntry(container, v ssa.Value) {
	if load, ok := container.(*ssa.UnOp); ok {
		if s := x.slotAt(load.X); s != nil {
			s.entries = append(s.entries, v)
		}
	}
}

// slotAt returns the slot at an address if it can hold a function or an interface, or nil.
func (x *Index) slotAt(address ssa.Value) *slot {
	var object types.Object
	var name func() string
	switch address := address.(type) {
	case *ssa.Global:
		object, name = address.Object(), func() string { return address.RelString(nil) }
	case *ssa.FieldAddr:
		if field := ssautil.Field(address); field != nil {
			object, name = field, func() string { return typeName(address.X.Type()) + "." + field.Name() }
		}
	}
	if object == nil {
		return nil
	}
	s, ok := x.byObject[object]
	if !ok {
		if carriesCode(object.Type(), 0) {
			s = &slot{open: object.Pkg() != x.pkg.Pkg || object.Exported() && x.pkg.Pkg.Name() != "main"}
			x.slots[name()] = s
		}
		x.byObject[object] = s
	}
	return s
}

// carriesCode reports whether t is a function or an interface, or a table of those.
func carriesCode(t types.Type, depth int) bool {
	const deepest = 3
	switch t := t.Underlying().(type) {
	case *types.Signature:
		return true
	case *types.Interface:
		return t.NumMethods() > 0
	case *types.Pointer:
		return depth > 0 && depth < deepest && carriesCode(t.Elem(), depth+1)
	case interface{ Elem() types.Type }:
		return depth < deepest && carriesCode(t.Elem(), depth+1)
	case *types.Struct:
		return depth > 0 && depth < deepest && slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return carriesCode(field.Type(), deepest) })
	}
	return false
}

// typeName returns "import/path.Name" of t or of what it points to, as in a summary.Type.
func typeName(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// Uses lists, for each function that the package mentions, where it does.
func (x *Index) Uses() map[*ssa.Function][]Use { return x.uses }
