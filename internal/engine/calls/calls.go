// Package calls is the one answer to "what can this call run?", and to "who can call this function?".
package calls

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// An Index knows how one package's code passes functions around.
type Index struct {
	// uses are where a function is a value, and sites where it is called by name.
	uses  map[*ssa.Function][]Use
	sites map[*ssa.Function][]*ssa.CallCommon
	// stores are what is put in each field.
	stores map[*types.Var][]ssa.Value
	// interfaces are those that the package declares, by the names of their methods.
	interfaces map[string][]*types.Interface
}

// A Use is an operand that is a function.
type Use struct {
	Instr   ssa.Instruction
	Operand *ssa.Value
}

// New indexes the functions of a package. What tests do to other code is left out.
func New(pkg *ssa.Package, funcs []*ssa.Function) *Index {
	x := &Index{
		uses: map[*ssa.Function][]Use{}, sites: map[*ssa.Function][]*ssa.CallCommon{},
		stores: map[*types.Var][]ssa.Value{}, interfaces: interfacesByMethod(pkg),
	}
	var operands []*ssa.Value
	for _, user := range append(slices.Clone(funcs), pkg.Func("init")) {
		for _, block := range user.Blocks {
			for _, instr := range block.Instrs {
				operands = instr.Operands(operands[:0])
				x.add(instr, operands)
			}
		}
	}
	return x
}

func (x *Index) add(instr ssa.Instruction, operands []*ssa.Value) {
	fset := instr.Parent().Prog.Fset
	inTest := func() bool { return ssautil.InTestFile(fset, ssautil.Pos(instr)) }
	for _, operand := range operands {
		if fn := FuncOf(*operand); fn != nil && (!inTest() || ssautil.InTestFile(fset, fn.Pos())) {
			x.uses[fn] = append(x.uses[fn], Use{instr, operand})
		}
	}
	switch instr := instr.(type) {
	case *ssa.Call:
		if callee := instr.Call.StaticCallee(); callee != nil && !inTest() {
			x.sites[ssautil.Generic(callee)] = append(x.sites[ssautil.Generic(callee)], &instr.Call)
		}
	case *ssa.Store:
		if field := ssautil.Field(instr.Addr); field != nil && isFunc(field.Type()) && !inTest() {
			x.stores[field] = append(x.stores[field], instr.Val)
		}
	}
}

func isFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

// Uses lists, for each function that the package mentions, where it does.
func (x *Index) Uses() map[*ssa.Function][]Use { return x.uses }

// Implements reports whether a method is that of an interface of its own package.
func (x *Index) Implements(method *ssa.Function) bool {
	receiver := method.Signature.Recv().Type()
	if _, isPointer := types.Unalias(receiver).(*types.Pointer); !isPointer {
		receiver = types.NewPointer(receiver)
	}
	return slices.ContainsFunc(x.interfaces[method.Name()], func(declared *types.Interface) bool { return types.Implements(receiver, declared) })
}

func interfacesByMethod(pkg *ssa.Package) map[string][]*types.Interface {
	byMethod := map[string][]*types.Interface{}
	for _, member := range pkg.Members {
		declared, ok := member.Type().Underlying().(*types.Interface)
		if _, isType := member.(*ssa.Type); ok && isType && !ssautil.InTestFile(pkg.Prog.Fset, member.Pos()) {
			for method := range declared.ExplicitMethods() {
				byMethod[method.Name()] = append(byMethod[method.Name()], declared)
			}
		}
	}
	return byMethod
}
