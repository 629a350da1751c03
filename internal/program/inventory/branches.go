package inventory

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// maxConjuncts bounds the further tests between a nil test and the error that it leads to.
const maxConjuncts = 6

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.IsNil()
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return nil
}

// pointerAt returns the pointer that an address is that of.
func pointerAt(address ssa.Value) (s subject, ok bool) {
	if t := pointee(address.Type()); t == nil || pointee(t) == nil {
		return s, false
	}
	switch address := address.(type) {
	case *ssa.FieldAddr:
		s.field, ok = apiField(address.X.Type(), address.Field)
	case *ssa.Parameter:
		return parameter(address)
	}
	return s, ok
}

func parameter(p *ssa.Parameter) (subject, bool) {
	return subject{param: slices.Index(p.Parent().Params, p)}, p.Parent().Parent() == nil
}

// subjectOf returns what the pointer v is the value of.
func subjectOf(v ssa.Value) (s subject, ok bool) {
	if pointee(v.Type()) == nil {
		return s, false
	}
	switch v := v.(type) {
	case *ssa.UnOp:
		return pointerAt(v.X)
	case *ssa.Field:
		s.field, ok = apiField(v.X.Type(), v.Field)
	case *ssa.Call:
		if method, isFunc := ssautil.Callee(&v.Call).(*types.Func); isFunc && isGetter(method.Signature()) {
			return subject{getter: method.Name()}, true
		}
	case *ssa.Parameter:
		if pointee(pointee(v.Type())) == nil {
			return parameter(v)
		}
	}
	return s, ok
}

// isMade reports whether an address lies in a struct that its function has made, and not filled from elsewhere.
func isMade(address ssa.Value) bool { return ssautil.Variable(address) != nil }

// nilTest returns what a condition compares with nil, and its value if that is nil.
func nilTest(cond ssa.Value) (s subject, whenNil, ok bool) {
	test, ok := cond.(*ssa.BinOp)
	if !ok || !isNil(test.X) && !isNil(test.Y) {
		return s, false, false
	}
	pointer := test.X
	if isNil(pointer) {
		pointer = test.Y
	}
	s, ok = subjectOf(pointer)
	return s, test.Op == token.EQL, ok
}

func successor(branch *ssa.If, taken bool) *ssa.BasicBlock {
	if taken {
		return branch.Block().Succs[0]
	}
	return branch.Block().Succs[1]
}

// A branch is a condition, its value, and the blocks that this and the other value lead to.
type branch struct {
	cond           ssa.Value
	taken          bool
	entered, other *ssa.BasicBlock
}

// branchesTo lists the branches that every way to a block takes.
func branchesTo(block *ssa.BasicBlock) (branches []branch) {
	for ; block != nil; block = block.Idom() {
		if len(block.Preds) != 1 {
			continue
		}
		if test := lastIf(block.Preds[0]); test != nil {
			taken := successor(test, true) == block
			branches = append(branches, branch{test.Cond, taken, block, successor(test, !taken)})
		}
	}
	return branches
}

func lastIf(block *ssa.BasicBlock) *ssa.If {
	test, _ := block.Instrs[len(block.Instrs)-1].(*ssa.If)
	return test
}

// modesOf leaves out the branches whose other side is an error, since no valid object takes that.
func modesOf(block *ssa.BasicBlock, own subject) (modes []Mode) {
	for _, b := range branchesTo(block) {
		if mode, ok := modeOf(b.cond, b.taken); ok && mode.Field != own.field && !refuses(b.other) {
			modes = append(modes, mode)
		}
	}
	return modes
}

// modeOf reads a condition that compares a field which users write with a constant.
func modeOf(cond ssa.Value, taken bool) (mode Mode, ok bool) {
	operand := cond
	mode.Passes = !taken
	if test, isTest := cond.(*ssa.BinOp); isTest {
		c, isConstant := test.Y.(*ssa.Const)
		if !isConstant || test.Op != token.EQL && test.Op != token.NEQ && test.Op != token.GTR {
			return mode, false
		}
		operand, mode.Passes = test.X, taken == (test.Op == token.EQL)
		switch {
		case c.Value == nil:
			if !c.IsNil() {
				return mode, false
			}
		case c.Value.Kind() == constant.String:
			if mode.Value = constant.StringVal(c.Value); mode.Value != "" && isOnlyConstant(c.Type()) {
				return mode, false
			}
		case c.Value.Kind() != constant.Int || constant.Sign(c.Value) != 0:
			return mode, false
		}
	}
	if call, isCall := operand.(*ssa.Call); isCall {
		if builtin, isBuiltin := call.Call.Value.(*ssa.Builtin); isBuiltin && builtin.Name() == "len" {
			operand = call.Call.Args[0]
		}
	}
	for {
		var field claim.Field
		switch v := operand.(type) {
		case *ssa.UnOp:
			operand = v.X
			continue
		case *ssa.FieldAddr:
			field, ok = apiField(v.X.Type(), v.Field)
			operand = v.X
		case *ssa.Field:
			field, ok = apiField(v.X.Type(), v.Field)
			operand = v.X
		default:
			ok = false
		}
		if !ok {
			return mode, mode.Within != nil
		}
		if field.Name == kube.StatusField || field.Name == kube.ObjectMetaField {
			return mode, false
		}
		if mode.Within == nil {
			mode.Field = field
		}
		mode.Within = append(mode.Within, field.Owner)
	}
}

// isOnlyConstant reports whether t is an enumeration with one value, which every object then has.
func isOnlyConstant(t types.Type) bool {
	named := kube.Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return false
	}
	scope, count := named.Obj().Pkg().Scope(), 0
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Type() == named {
			count++
		}
	}
	return count == 1
}

// refusals lists the ways from a block to an error, through nothing but further tests, each as the modes that it needs.
func refusals(block *ssa.BasicBlock, own subject, depth int) (ways [][]Mode) {
	if refuses(block) {
		return [][]Mode{nil}
	}
	test := lastIf(block)
	// Where other ways join, the error no longer rests on the nil.
	if test == nil || depth == 0 || len(block.Preds) > 1 && block.Comment != "cond.true" && block.Comment != "if.then" {
		return nil
	}
	for _, taken := range []bool{true, false} {
		for _, modes := range refusals(successor(test, taken), own, depth-1) {
			if mode, ok := modeOf(test.Cond, taken); ok && mode.Field != own.field {
				modes = append(modes, mode)
			} else if isErrorTest(test.Cond) {
				continue
			}
			ways = append(ways, modes)
		}
	}
	return ways
}

func isErrorTest(cond ssa.Value) bool {
	test, ok := cond.(*ssa.BinOp)
	return ok && kube.IsRefusal(test.X.Type())
}

// refuses reports whether a block makes an error, as opposed to calling something that may fail.
func refuses(block *ssa.BasicBlock) bool {
	for _, instr := range block.Instrs {
		switch instr := instr.(type) {
		case *ssa.Call:
			if callee := ssautil.Callee(&instr.Call); callee != nil && kube.IsDenial(callee) {
				return true
			}
			if isNewError(instr) {
				return true
			}
		case *ssa.MakeInterface:
			if kube.IsRefusal(instr.Type()) {
				return true
			}
		case *ssa.UnOp:
			if _, isVariable := instr.X.(*ssa.Global); isVariable && kube.IsRefusal(instr.Type()) {
				return true
			}
		}
	}
	return false
}

// isNewError recognises a constructor by its text or path, and by not being asked whether it failed.
func isNewError(call *ssa.Call) bool {
	isRefusal := kube.IsRefusal(call.Type())
	hasText := slices.ContainsFunc(call.Call.Args, func(arg ssa.Value) bool {
		basic, ok := arg.Type().Underlying().(*types.Basic)
		return ok && basic.Info()&types.IsString != 0
	})
	takesObject := slices.ContainsFunc(call.Call.Args, func(arg ssa.Value) bool { return kube.TypeName(arg.Type()) == "context.Context" })
	return isRefusal && hasText && !takesObject && !slices.ContainsFunc(*call.Referrers(), func(user ssa.Instruction) bool {
		_, isTest := user.(*ssa.BinOp)
		return isTest
	})
}

func makesErrors(fn *ssa.Function) bool {
	results := fn.Signature.Results()
	return results.Len() > 0 && kube.IsRefusal(results.At(results.Len()-1).Type())
}

func isPredicate(signature *types.Signature) bool {
	return signature.Results().Len() == 1 && types.Identical(signature.Results().At(0).Type(), types.Typ[types.Bool])
}

// counts reports whether a block adds one to a number.
func counts(block *ssa.BasicBlock) bool {
	return block.Comment == "if.then" && slices.ContainsFunc(block.Instrs, func(instr ssa.Instruction) bool {
		sum, ok := instr.(*ssa.BinOp)
		if !ok || sum.Op != token.ADD {
			return false
		}
		one, ok := sum.Y.(*ssa.Const)
		return ok && one.Value != nil && one.Value.ExactString() == "1"
	})
}

// canSayNo is false for a predicate that only hears of events, and lets all through.
func canSayNo(predicate *ssa.Function) bool {
	for instr := range ssautil.Instrs(predicate) {
		if ret, ok := instr.(*ssa.Return); ok && ret.Block() != predicate.Recover && !isTrue(ret.Results[0]) {
			return true
		}
	}
	return false
}

// isTrue also looks into the variable that holds the result of a function with a defer.
func isTrue(v ssa.Value) bool {
	if load, ok := v.(*ssa.UnOp); ok {
		variable, ok := load.X.(*ssa.Alloc)
		return ok && !slices.ContainsFunc(*variable.Referrers(), func(user ssa.Instruction) bool {
			store, ok := user.(*ssa.Store)
			return ok && store.Val != v && !isConstantTrue(store.Val)
		})
	}
	return isConstantTrue(v)
}

func isConstantTrue(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value != nil && constant.BoolVal(c.Value)
}

// sidesOf lists the blocks that are entered only by a branch on a scalar.
func sidesOf(v ssa.Value) (sides []*ssa.BasicBlock) {
	if _, isScalar := v.Type().Underlying().(*types.Basic); !isScalar {
		return nil
	}
	for _, user := range *v.Referrers() {
		switch user := user.(type) {
		case *ssa.BinOp:
			if user.Op == token.EQL || user.Op == token.NEQ {
				sides = append(sides, sidesOf(user)...)
			}
		case *ssa.If:
			for _, side := range user.Block().Succs {
				if len(side.Preds) == 1 || side.Comment == "if.then" {
					sides = append(sides, side)
				}
			}
		}
	}
	return sides
}

// extent returns the first and the last position in the blocks that one dominates.
func extent(block *ssa.BasicBlock) (from, to token.Pos) {
	for todo := []*ssa.BasicBlock{block}; len(todo) > 0; todo = append(todo[1:], todo[0].Dominees()...) {
		for _, instr := range todo[0].Instrs {
			if _, isPhi := instr.(*ssa.Phi); instr.Pos().IsValid() && !isPhi {
				from, to = min(cmp.Or(from, instr.Pos()), instr.Pos()), max(to, instr.Pos())
			}
		}
	}
	return from, to
}

// notes reports whether the body of an if or a case calls something, as it does to list a problem.
func notes(block *ssa.BasicBlock) bool {
	return (block.Comment == "if.then" || block.Comment == "switch.body") && slices.ContainsFunc(block.Instrs, func(instr ssa.Instruction) bool {
		_, isCall := instr.(*ssa.Call)
		return isCall
	})
}

func isGetter(signature *types.Signature) bool {
	return signature.Recv() != nil && signature.Params().Len() == 0 && signature.Results().Len() == 1
}
