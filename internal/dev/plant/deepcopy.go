package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

const (
	cachePackage = "k8s.io/client-go/tools/cache"
	eventPackage = "sigs.k8s.io/controller-runtime/pkg/event"
)

// dropDeepCopy leaves an informer's object, or a part of it, in the place of its copy.
func dropDeepCopy(c *code, node inspector.Cursor) *mutation {
	call, method := c.methodCall(node.Node(), "DeepCopy", "DeepCopyObject")
	if call == nil || !c.isCached(method.X, map[ast.Expr]bool{}) {
		return nil
	}
	edits := c.unwrap(call, method.X, "")
	if _, asserted := node.Parent().Node().(*ast.TypeAssertExpr); asserted {
		edits = c.unwrap(call, method.X, "any")
	} else if types.Identical(c.TypeOf(call), types.NewPointer(c.TypeOf(method.X))) {
		edits[0].text += "&"
	}
	return &mutation{at: method.Sel, edits: edits}
}

// isCached follows an expression back to a lister or an event handler: through the last assignment to each
// variable, and through the parameters and results of the package's functions.
func (c *code) isCached(e ast.Expr, seen map[ast.Expr]bool) bool {
	if e == nil || seen[e] {
		return false
	}
	seen[e] = true
	cached := func(e ast.Expr) bool { return c.isCached(e, seen) }
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if value := c.lastValue(e); value != nil {
			return cached(value)
		}
		return slices.ContainsFunc(c.argumentsFor(c.Uses[e]), cached)
	case *ast.SelectorExpr:
		return strings.HasPrefix(typeName(c.TypeOf(e.X)), eventPackage+".") || c.Selections[e] != nil && cached(e.X)
	case *ast.IndexExpr:
		return cached(e.X)
	case *ast.StarExpr:
		return cached(e.X)
	case *ast.UnaryExpr:
		return cached(e.X)
	case *ast.TypeAssertExpr:
		return c.isHandlerParameter(e.X) && isObject(c.TypeOf(e.Type)) || cached(e.X)
	case *ast.CallExpr:
		return c.readsCache(e) || slices.ContainsFunc(c.returnedBy(typeutil.StaticCallee(c.Info, e)), cached)
	}
	return false
}

func (c *code) readsCache(call *ast.CallExpr) bool {
	if _, method := c.methodCall(call, "Get", "GetByKey", "List", "ByIndex", "Index"); method == nil {
		return false
	}
	path, name := c.callee(call)
	switch {
	case path == cachePackage:
		return true
	case len(call.Args) != 1:
		return false
	case name == "List":
		return typeName(c.TypeOf(call.Args[0])) == "k8s.io/apimachinery/pkg/labels.Selector"
	}
	return name == "Get" && types.Identical(c.TypeOf(call.Args[0]), types.Typ[types.String]) && isObject(c.firstResult(call))
}

// isHandlerParameter takes a parameter of type any for that of an informer's handler, if its function has no result.
func (c *code) isHandlerParameter(e ast.Expr) bool {
	id, _ := e.(*ast.Ident)
	v, ok := c.Uses[id].(*types.Var)
	if !ok || v.Kind() != types.ParamVar || !types.Identical(v.Type(), types.NewInterfaceType(nil, nil)) {
		return false
	}
	declared, _ := c.pkg.FindByPos(v.Pos(), v.Pos()+1)
	for signature := range declared.Enclosing((*ast.FuncType)(nil)) {
		return signature.Node().(*ast.FuncType).Results == nil
	}
	return false
}

// argumentsFor returns what the package's calls pass for a parameter.
func (c *code) argumentsFor(parameter types.Object) []ast.Expr {
	if v, ok := parameter.(*types.Var); !ok || v.Kind() != types.ParamVar {
		return nil
	}
	var arguments []ast.Expr
	for node := range c.pkg.Preorder((*ast.CallExpr)(nil)) {
		call := node.Node().(*ast.CallExpr)
		if callee := typeutil.StaticCallee(c.Info, call); callee != nil {
			parameters := callee.Signature().Params()
			for i := range min(parameters.Len(), len(call.Args)) {
				if parameters.At(i) == parameter {
					arguments = append(arguments, call.Args[i])
				}
			}
		}
	}
	return arguments
}

// returnedBy returns the first result of each return statement in a function of the package.
func (c *code) returnedBy(callee *types.Func) []ast.Expr {
	if callee == nil {
		return nil
	}
	name, ok := c.pkg.FindByPos(callee.Pos(), callee.Pos()+1)
	if !ok {
		return nil
	}
	var results []ast.Expr
	ast.Inspect(declarationOf(name).Node(), func(node ast.Node) bool {
		if exit, ok := node.(*ast.ReturnStmt); ok && len(exit.Results) > 0 {
			results = append(results, exit.Results[0])
		}
		_, nested := node.(*ast.FuncLit)
		return !nested
	})
	return results
}
