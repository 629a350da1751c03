package inventory

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

func (l *lowerer) value(v ssa.Value) Ref {
	if v == nil || !followed(v.Type()) {
		return Unknown
	}
	ref, ok := l.values[v]
	if !ok {
		ref = l.lower(v)
		l.values[v] = ref
	}
	return ref
}

func (l *lowerer) lower(v ssa.Value) Ref {
	fn := v.Parent()
	over := func(op Op, name string, x ssa.Value) Ref {
		return l.add(fn, Node{Op: op, Name: name, In: []Ref{l.value(x)}})
	}
	switch v := v.(type) {
	case *ssa.Const:
		if text, ok := constText(v); ok {
			return l.constant(text)
		}
		return Nothing
	case *ssa.Parameter:
		index := slices.Index(fn.Params, v)
		if fn.Signature.Recv() == nil {
			index++
		}
		return l.add(fn, Node{Op: OpParam, Index: int32(index)})
	case *ssa.FreeVar:
		return l.value(l.bindings[v])
	case *ssa.Alloc:
		if isStruct(v.Type().Underlying().(*types.Pointer).Elem()) {
			return l.add(fn, Node{Op: OpObject, Name: kube.TypeName(v.Type()), At: l.storeSpan(v.Pos())})
		}
		return l.add(fn, Node{Op: OpUnion})
	case *ssa.MakeMap, *ssa.MakeSlice, *ssa.MakeChan:
		return l.add(fn, Node{Op: OpUnion})
	case *ssa.Phi:
		union := l.add(fn, Node{Op: OpUnion})
		l.values[v] = union
		for i, edge := range v.Edges {
			l.extend(union, l.guarded(edge, v.Block().Preds[i]))
		}
		return union
	case *ssa.Global:
		return l.global(v)
	case *ssa.Function:
		return l.functionValue(v.Parent(), v, nil)
	case *ssa.MakeClosure:
		if target := v.Fn.(*ssa.Function); target.Parent() == nil {
			return l.functionValue(fn, target, []Ref{l.value(v.Bindings[0])})
		}
		return l.value(v.Fn)
	case *ssa.FieldAddr:
		return l.field(v.X, v.Field, fn)
	case *ssa.Field:
		return l.field(v.X, v.Field, fn)
	case *ssa.UnOp:
		if v.Op == token.MUL || v.Op == token.ARROW {
			return l.value(v.X)
		}
	case *ssa.IndexAddr:
		return l.value(v.X)
	case *ssa.Index:
		return l.value(v.X)
	case *ssa.Slice:
		if _, isText := v.Type().Underlying().(*types.Basic); !isText {
			return l.value(v.X)
		}
	case *ssa.Lookup:
		return over(OpElements, "", v.X)
	case *ssa.ChangeType:
		return l.convert(v, v.X)
	case *ssa.Convert:
		return l.convert(v, v.X)
	case *ssa.MultiConvert:
		return l.convert(v, v.X)
	case *ssa.ChangeInterface:
		return l.convert(v, v.X)
	case *ssa.MakeInterface:
		return l.convert(v, v.X)
	case *ssa.TypeAssert:
		if !types.IsInterface(v.AssertedType) {
			return over(OpUnbox, kube.TypeName(v.AssertedType), v.X)
		}
		return l.add(fn, Node{Op: OpTest, In: []Ref{l.value(v.X)}, Test: &Test{Interface: l.interfaceOf(v.AssertedType)}})
	case *ssa.Call:
		return l.result(v, 0)
	case *ssa.Extract:
		switch tuple := v.Tuple.(type) {
		case *ssa.Call:
			return l.result(tuple, v.Index)
		case *ssa.Next:
			if all, ok := tuple.Iter.(*ssa.Range); ok && v.Index > 0 {
				return over([]Op{1: OpKeys, 2: OpElements}[v.Index], "", all.X)
			}
		case *ssa.TypeAssert, *ssa.Lookup, *ssa.UnOp:
			if v.Index == 0 {
				return l.value(tuple)
			}
		}
	}
	return Unknown
}

func constText(c *ssa.Const) (string, bool) {
	switch {
	case c.Value == nil:
	case c.Value.Kind() == constant.String:
		// A longer one is no name of a kind, an index or a namespace.
		text := constant.StringVal(c.Value)
		return text[:min(len(text), 256)], true
	case c.Value.Kind() == constant.Bool:
		return c.Value.String(), true
	}
	return "", false
}

func (l *lowerer) constant(text string) Ref {
	ref, ok := l.consts[text]
	if !ok {
		ref = l.add(nil, Node{Op: OpConst, Name: text})
		l.consts[text] = ref
	}
	return ref
}

func (l *lowerer) kindsIndex(pkg *types.Package) int32 {
	if l.declaresKinds(pkg) {
		return 1
	}
	return 0
}

// global treats what registers an own API package like a library's, since generated code may be behind it.
func (l *lowerer) global(g *ssa.Global) Ref {
	object := g.Object()
	if object == nil {
		return Unknown
	}
	if l.isOwn(object) && !(registers(object.Type()) && l.declaresKinds(object.Pkg())) {
		return l.add(nil, Node{Op: OpGlobal, Name: globalName(g)})
	}
	return l.add(nil, Node{Op: OpLibrary, Name: globalName(g), Index: l.kindsIndex(object.Pkg())})
}

// registers reports whether t is a function of a scheme, or has one as its method.
func registers(t types.Type) bool {
	if method, _, _ := types.LookupFieldOrMethod(t, true, nil, "AddToScheme"); method != nil {
		return true
	}
	signature, ok := t.Underlying().(*types.Signature)
	return ok && signature.Params().Len() == 1 && kube.TypeName(signature.Params().At(0).Type()) == kube.Scheme
}

func (l *lowerer) functionValue(in, fn *ssa.Function, receiver []Ref) Ref {
	n := Node{Op: OpFunc, Name: funcName(fn), In: receiver}
	if object := fn.Object(); object != nil && registers(fn.Signature) {
		n.Index = l.kindsIndex(object.Pkg())
	}
	return l.add(in, n)
}

func (l *lowerer) field(base ssa.Value, index int, fn *ssa.Function) Ref {
	switch f := fieldOf(base.Type(), index); {
	case f.merged:
		return l.value(base)
	case f.followed:
		return l.add(fn, Node{Op: OpField, Name: f.name, In: []Ref{l.value(base)}})
	}
	return Unknown
}

// convert boxes x if the conversion v puts it into an interface.
func (l *lowerer) convert(v, x ssa.Value) Ref {
	if _, generic := types.Unalias(v.Type()).(*types.TypeParam); generic || !types.IsInterface(v.Type()) {
		return l.value(x)
	}
	switch {
	case typeParamOf(x.Type()) != nil:
		return l.add(v.Parent(), Node{Op: OpBoxAs, In: []Ref{l.typeValue(v.Parent(), x.Type()), l.value(x)}})
	case types.IsInterface(x.Type()):
		return l.value(x)
	}
	box := Node{Op: OpBox, Name: kube.TypeName(x.Type()), In: []Ref{l.value(x)}}
	if made, ok := x.(*ssa.Alloc); ok {
		box.At = l.storeSpan(made.Pos())
	} else if kube.IsGenerationPredicate(box.Name) {
		if literal := l.syntax.predicateOf(v.(ssa.Instruction)); literal != nil {
			box.At = l.span(literal.Pos(), literal.End())
		}
	}
	return l.add(v.Parent(), box)
}

func typeParamOf(t types.Type) *types.TypeParam {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	param, _ := types.Unalias(t).(*types.TypeParam)
	return param
}

// typeValue returns a type as a value: its name, which is empty for an interface, or the parameter that it is.
func (l *lowerer) typeValue(fn *ssa.Function, t types.Type) Ref {
	param := typeParamOf(t)
	if param == nil {
		if types.IsInterface(t) {
			return l.constant("")
		}
		return l.constant(kube.TypeName(t))
	}
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return l.add(fn, Node{Op: OpParam, Index: l.funcOf(fn).Params + int32(param.Index())})
}
