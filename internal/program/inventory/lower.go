package inventory

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// A lowerer makes the Code of a package. It lowers each effect, and the values that those lead to.
type lowerer struct {
	typeReader
	*places
	code   Code
	funcs  map[*ssa.Function]int32
	values map[ssa.Value]Ref
	calls  map[ssa.CallInstruction]Ref
	consts map[string]Ref
	guards map[*ssa.BasicBlock][]guard
	// bindings has what each free variable stands for.
	bindings map[*ssa.FreeVar]ssa.Value
	syntax   syntaxIndex
}

func lowerPackage(pass *analysis.Pass, pkg *ssa.Package, places *places) Code {
	l := &lowerer{
		typeReader: typeReader{pass, map[*types.Package]bool{}, map[*types.Package]bool{}, map[*types.Interface]string{}},
		places:     places,
		code:       Code{Nodes: []Node{Unknown: {Op: OpUnknown}, Nothing: {Op: OpUnion}}},
		funcs:      map[*ssa.Function]int32{},
		values:     map[ssa.Value]Ref{},
		calls:      map[ssa.CallInstruction]Ref{},
		consts:     map[string]Ref{},
		guards:     map[*ssa.BasicBlock][]guard{},
		bindings:   map[*ssa.FreeVar]ssa.Value{},
		syntax:     indexSyntax(pass),
	}
	l.code.Types = l.declaredTypes()
	funcs := l.declare(pkg.Func("init"), nil)
	for _, file := range pass.Files {
		if isTest(pass.Fset.Position(file.Package).Filename) || hasStandardHeader(file) {
			continue
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil {
				object, _ := pass.TypesInfo.Defs[decl.Name].(*types.Func)
				if fn := pkg.Prog.FuncValue(object); fn != nil && len(fn.Blocks) > 0 {
					funcs = l.declare(fn, funcs)
				} else if fn != nil {
					l.outline(fn, decl)
				}
			}
		}
	}
	for _, fn := range funcs {
		l.function(fn)
	}
	return l.code
}

func hasStandardHeader(file *ast.File) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return group.Pos() < file.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return kube.IsStandardGenerator(c.Text) })
	})
}

func funcName(fn *ssa.Function) string {
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	switch {
	case fn.Parent() != nil:
		return funcName(fn.Parent()) + fn.Name()[strings.LastIndexByte(fn.Name(), '$'):]
	case fn.Object() == nil || strings.HasPrefix(fn.Name(), "init#"):
		if fn.Pkg == nil {
			return fn.Name()
		}
		return fn.Pkg.Pkg.Path() + "." + fn.Name()
	}
	return kube.Name(fn.Object())
}

// declare adds a function and its literals to the code and to the list.
func (l *lowerer) declare(fn *ssa.Function, list []*ssa.Function) []*ssa.Function {
	f := Func{Name: funcName(fn), Params: int32(fn.Signature.Params().Len() + 1)}
	if fn.Parent() != nil {
		f.Parent = l.funcs[fn.Parent()] + 1
	}
	if receiver := fn.Signature.Recv(); receiver != nil {
		f.Receiver = kube.TypeName(receiver.Type())
	}
	l.funcs[fn] = int32(len(l.code.Funcs))
	l.code.Funcs, list = append(l.code.Funcs, f), append(list, fn)
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			if closure, ok := instr.(*ssa.MakeClosure); ok {
				for i, free := range closure.Fn.(*ssa.Function).FreeVars {
					l.bindings[free] = closure.Bindings[i]
				}
			}
		}
	}
	for _, literal := range fn.AnonFuncs {
		list = l.declare(literal, list)
	}
	return list
}

// outline stands in for a generated function that has no SSA: all that it names may run, and its results are unknown.
func (l *lowerer) outline(fn *ssa.Function, decl *ast.FuncDecl) {
	l.declare(fn, nil)
	f := l.funcOf(fn)
	f.Results = make([]Ref, fn.Signature.Results().Len())
	for node := range ast.Preorder(decl.Body) {
		if name, ok := node.(*ast.Ident); ok {
			switch object := l.pass.TypesInfo.Uses[name].(type) {
			case *types.Func:
				addOnce(&f.Mentions, kube.Name(object))
			case *types.TypeName:
				l.noteBoxed(fn, object.Type())
			}
		}
	}
}

func (l *lowerer) funcOf(fn *ssa.Function) *Func { return &l.code.Funcs[l.funcs[fn]] }

func addOnce[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (l *lowerer) add(fn *ssa.Function, n Node) Ref {
	n.Func = l.funcs[fn]
	l.code.Nodes = append(l.code.Nodes, n)
	return Ref(len(l.code.Nodes) - 1)
}

func (l *lowerer) effect(fn *ssa.Function, n Node) {
	l.funcOf(fn).Effects = append(l.funcOf(fn).Effects, l.add(fn, n))
}

// extend adds an operand to a union or an object.
func (l *lowerer) extend(node, operand Ref) {
	if node > Nothing && operand != Nothing && operand != node {
		addOnce(&l.code.Nodes[node].In, operand)
	}
}

func (l *lowerer) function(fn *ssa.Function) {
	results := make([]Ref, fn.Signature.Results().Len())
	for i := range results {
		if followed(fn.Signature.Results().At(i).Type()) {
			results[i] = l.add(fn, Node{Op: OpUnion})
		}
	}
	l.funcOf(fn).Results = results
	var operands []*ssa.Value
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			operands = instr.Operands(operands[:0])
			l.noteMentions(instr, operands)
			switch instr := instr.(type) {
			case ssa.CallInstruction:
				l.callEffect(instr)
			case *ssa.Store:
				l.noteStatus(instr.Addr)
				l.store(instr, instr.Addr, func() Ref { return l.guarded(instr.Val, block) })
			case *ssa.MapUpdate:
				l.mapUpdate(instr)
			case *ssa.Send:
				l.store(instr, instr.Chan, func() Ref { return l.value(instr.X) })
			case *ssa.Return:
				for i, result := range instr.Results {
					if results[i] != Unknown {
						l.extend(results[i], l.guarded(result, block))
					}
				}
			case *ssa.MakeInterface:
				if len(*instr.Referrers()) > 0 {
					l.noteBoxed(fn, instr.X.Type())
					l.noteInterface(fn, instr.Type())
				}
			case *ssa.ChangeInterface:
				l.noteInterface(fn, instr.Type())
			case *ssa.ChangeType: // between interfaces with the same methods
				l.noteInterface(fn, instr.Type())
			case *ssa.TypeAssert:
				l.noteInterface(fn, instr.AssertedType)
			case *ssa.Alloc:
				if kube.TypeName(instr.Type()) == kube.LeaseLock {
					lock := l.value(instr)
					l.funcOf(fn).Effects = append(l.funcOf(fn).Effects, lock)
				}
			}
		}
	}
}

func (l *lowerer) noteMentions(instr ssa.Instruction, operands []*ssa.Value) {
	if l.noteInitialValue(instr) {
		return
	}
	call, isCall := instr.(ssa.CallInstruction)
	for _, operand := range operands {
		if variable, ok := (*operand).(*ssa.Global); ok && holdsFunction(variable) {
			addOnce(&l.funcOf(instr.Parent()).Mentions, globalName(variable))
		}
		fn, ok := (*operand).(*ssa.Function)
		if !ok || isCall && operand == &call.Common().Value {
			continue
		}
		f := l.funcOf(instr.Parent())
		addOnce(&f.Mentions, funcName(fn))
		if method, ok := fn.Object().(*types.Func); ok && method.Signature().Recv() != nil && types.IsInterface(method.Signature().Recv().Type()) {
			addOnce(&f.HandsOver, methodKey(method))
		}
		for _, argument := range fn.TypeArgs() {
			l.noteBoxed(instr.Parent(), argument)
		}
	}
}

// noteInitialValue keeps the function with which a variable starts from counting as used unless the variable is.
// The variable becomes a function that mentions it.
func (l *lowerer) noteInitialValue(instr ssa.Instruction) bool {
	store, ok := instr.(*ssa.Store)
	if !ok || instr.Parent().Synthetic != packageInitializer {
		return false
	}
	variable, isGlobal := store.Addr.(*ssa.Global)
	fn, isFunction := store.Val.(*ssa.Function)
	if !isGlobal || !isFunction || fn.Signature.Recv() != nil || len(fn.TypeArgs()) > 0 || registers(fn.Signature) {
		return false
	}
	l.code.Funcs = append(l.code.Funcs, Func{Name: globalName(variable), Mentions: []string{funcName(fn)}})
	return true
}

func holdsFunction(variable *ssa.Global) bool {
	_, ok := variable.Type().(*types.Pointer).Elem().Underlying().(*types.Signature)
	return ok
}

// noteBoxed also notes the arguments of a generic type, which its methods cannot learn from a call through an interface.
func (l *lowerer) noteBoxed(fn *ssa.Function, t types.Type) {
	if !l.isOwnType(t) || types.IsInterface(t) {
		return
	}
	addOnce(&l.funcOf(fn).Boxes, kube.TypeName(t))
	for i, argument := range slices.Collect(kube.Named(t).TypeArgs().Types()) {
		l.effect(fn, Node{Op: OpSet, Name: TypeArgument(kube.TypeName(t), i), In: []Ref{l.typeValue(fn, argument)}})
	}
}

// TypeArgument names the variable that stands for a type parameter of a generic type.
func TypeArgument(typeName string, i int) string { return typeName + "#" + string(rune('a'+i)) }

func (l *lowerer) noteInterface(fn *ssa.Function, t types.Type) {
	if methods := l.interfaceOf(t); methods != "" && kube.Named(t) != nil && !l.isOwnType(t) {
		addOnce(&l.funcOf(fn).HandsOver, methods)
	}
}

// noteStatus notes a write to an address, if that lies in the status of an object.
func (l *lowerer) noteStatus(address ssa.Value) {
	for {
		switch a := address.(type) {
		case *ssa.FieldAddr:
			if fields := structOf(a.X.Type()); fields != nil && fields.Field(a.Field).Name() == kube.StatusField && kube.IsKind(a.X.Type()) {
				if _, fresh := a.X.(*ssa.Alloc); !fresh {
					addOnce(&l.funcOf(a.Parent()).SetsStatus, kube.TypeName(a.X.Type()))
				}
				return
			}
			address = a.X
		case *ssa.IndexAddr:
			address = a.X
		default:
			return
		}
	}
}

func (l *lowerer) mapUpdate(update *ssa.MapUpdate) {
	l.store(update, update.Map, func() Ref {
		key := l.add(update.Parent(), Node{Op: OpKey, In: []Ref{l.value(update.Key)}})
		// The value that a selector asks for must not decide where a finding about its key stands.
		element := Unknown
		if _, isText := update.Value.Type().Underlying().(*types.Basic); !isText {
			element = l.guarded(update.Value, update.Block())
		}
		return l.add(update.Parent(), Node{Op: OpUnion, In: []Ref{key, element}})
	})
}

// store adds a value to a variable, a field, or a collection that one of them holds.
func (l *lowerer) store(instr ssa.Instruction, address ssa.Value, value func() Ref) {
	fn := instr.Parent()
	for range 16 {
		switch a := address.(type) {
		case *ssa.FreeVar:
			address = l.bindings[a]
		case *ssa.IndexAddr:
			address = a.X
		case *ssa.Slice:
			address = a.X
		case *ssa.ChangeType:
			address = a.X
		case *ssa.Lookup:
			address = a.X
		case *ssa.UnOp:
			address = a.X
		case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeSlice, *ssa.MakeChan, *ssa.Phi:
			if holder := l.value(a); holder > Nothing {
				l.extend(holder, value())
			}
			return
		case *ssa.Global:
			// Generated code, which has no SSA, may register more.
			if kube.TypeName(a.Type().(*types.Pointer).Elem()) == kube.Scheme && l.syntax.isGenerated(a.Pos()) {
				l.effect(fn, Node{Op: OpSet, Name: globalName(a), In: []Ref{Unknown}})
			} else if followed(a.Type()) {
				l.effect(fn, Node{Op: OpSet, Name: globalName(a), In: []Ref{value()}})
			}
			return
		case *ssa.FieldAddr:
			switch f := fieldOf(a.X.Type(), a.Field); {
			case f.merged:
				if _, local := a.X.(*ssa.Alloc); local {
					l.extend(l.value(a.X), value())
				}
			case f.followed:
				l.storeField(instr, a.X, f.name, value())
			case f.name == kube.RequeueAfter:
				l.storeField(instr, a.X, f.name, Unknown)
			}
			return
		default:
			return
		}
	}
}

func (l *lowerer) storeField(instr ssa.Instruction, base ssa.Value, name string, value Ref) {
	store := Node{Op: OpStore, Name: name, In: []Ref{l.holder(instr, base), value}, At: l.storeSpan(instr.Pos())}
	if _, inLiteral := l.syntax.at[instr.Pos()].(*ast.KeyValueExpr); inLiteral {
		store.Index = 1
	}
	l.effect(instr.Parent(), store)
}

// holder returns the struct that a store goes into. One that lies within another is made for the purpose.
func (l *lowerer) holder(instr ssa.Instruction, base ssa.Value) Ref {
	var inner Ref
	switch b := base.(type) {
	case *ssa.FieldAddr:
		if f := fieldOf(b.X.Type(), b.Field); f.merged {
			return l.holder(instr, b.X)
		} else if !isStruct(f.typ) || !f.followed {
			return l.value(base)
		}
	case *ssa.IndexAddr, *ssa.Global:
	default:
		return l.value(base)
	}
	// The fields of one literal share an address, and so an object.
	if inner, ok := l.values[part{base}]; ok {
		return inner
	}
	inner = l.add(instr.Parent(), Node{Op: OpObject, Name: kube.TypeName(base.Type())})
	l.values[part{base}] = inner
	l.store(instr, base, func() Ref { return inner })
	return inner
}

// A part is the key of the object that holder made for an address.
type part struct{ ssa.Value }

func globalName(g *ssa.Global) string {
	if g.Object() == nil {
		return g.Name()
	}
	return kube.Name(g.Object())
}

func (l *lowerer) storeSpan(pos token.Pos) Span {
	if node := l.syntax.at[pos]; node != nil {
		return l.span(node.Pos(), node.End())
	}
	return l.span(pos, pos)
}
