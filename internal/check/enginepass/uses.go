package enginepass

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// uses says how a package's functions are used as values.
type uses struct {
	stored map[*ssa.Function]bool
	passed map[*ssa.Function][]argument
	roles  map[*ssa.Function]kube.Role
	// interfaces are those that the package declares, by the names of their methods.
	interfaces map[string][]*types.Interface
}

type argument struct {
	callee *ssa.Function
	index  int
}

func findUses(s *source) *uses {
	u := &uses{stored: map[*ssa.Function]bool{}, passed: map[*ssa.Function][]argument{}, roles: map[*ssa.Function]kube.Role{}}
	u.interfaces = interfacesByMethod(s)
	var operands []*ssa.Value
	for _, user := range append(slices.Clone(s.funcs), s.initializer) {
		if method, ok := user.Object().(*types.Func); ok {
			u.roles[user] |= kube.MethodRole(method)
		}
		for _, block := range user.Blocks {
			for _, instr := range block.Instrs {
				operands = instr.Operands(operands[:0])
				for _, operand := range operands {
					fn := FuncOf(*operand)
					// Tests never cause a finding elsewhere.
					if fn != nil && (!InTestFile(s.fset, flow.Pos(instr)) || InTestFile(s.fset, fn.Pos())) {
						u.note(fn, instr, operand)
					}
				}
			}
		}
	}
	return u
}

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

func (u *uses) note(fn *ssa.Function, instr ssa.Instruction, operand *ssa.Value) {
	switch instr := instr.(type) {
	case *ssa.MakeClosure, *ssa.ChangeType:
	case ssa.CallInstruction:
		call := instr.Common()
		if operand == &call.Value || fn.Synthetic == "range-over-func yield" {
			return
		}
		if callee := flow.Callee(call); callee != nil {
			u.roles[fn] |= kube.ArgumentRole(callee)
		}
		if callee := call.StaticCallee(); callee != nil {
			u.passed[fn] = append(u.passed[fn], argument{callee, slices.Index(call.Args, *operand)})
		} else {
			u.stored[fn] = true
		}
	case *ssa.Store:
		if field, ok := instr.Addr.(*ssa.FieldAddr); ok {
			if owner := kube.Named(field.X.Type()); owner != nil {
				u.roles[fn] |= kube.FieldRole(kube.TypeName(owner), flow.FieldName(field))
			}
		}
		// A local variable that literals capture is still only called here.
		_, local := instr.Addr.(*ssa.Alloc)
		u.stored[fn] = u.stored[fn] || !local && !inStepList(instr.Addr)
	default:
		u.stored[fn] = true
	}
}

// inStepList reports whether place is an element of a slice literal that its function only ranges over.
func inStepList(place ssa.Value) bool {
	element, ok := place.(*ssa.IndexAddr)
	if !ok || element.X.Referrers() == nil {
		return false
	}
	return slices.ContainsFunc(*element.X.Referrers(), func(user ssa.Instruction) bool {
		list, ok := user.(*ssa.Slice)
		return ok && slices.ContainsFunc(*list.Referrers(), func(user ssa.Instruction) bool {
			_, indexed := user.(*ssa.IndexAddr)
			return indexed
		})
	})
}

// ownsInterfaceOf reports whether a method is that of an interface of its own package.
func (u *uses) ownsInterfaceOf(method *ssa.Function) bool {
	return slices.ContainsFunc(u.interfaces[method.Name()], func(declared *types.Interface) bool {
		return types.Implements(types.NewPointer(kube.Named(method.Signature.Recv().Type())), declared)
	})
}

func interfacesByMethod(s *source) map[string][]*types.Interface {
	byMethod := map[string][]*types.Interface{}
	for _, member := range s.initializer.Pkg.Members {
		declared, ok := member.Type().Underlying().(*types.Interface)
		if _, isType := member.(*ssa.Type); ok && isType && !InTestFile(s.fset, member.Pos()) {
			for method := range declared.ExplicitMethods() {
				byMethod[method.Name()] = append(byMethod[method.Name()], declared)
			}
		}
	}
	return byMethod
}
