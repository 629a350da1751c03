package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

const (
	clientPackage = "sigs.k8s.io/controller-runtime/pkg/client"
	metaPackage   = "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A code is one type-checked file, as the kinds read it and edit it.
type code struct {
	*types.Info
	// pkg is the root of the package's files.
	pkg     inspector.Cursor
	lines   *token.File
	content []byte
}

func (c *code) line(pos token.Pos) int { return c.lines.PositionFor(pos, false).Line }

// callee returns the import path and name of the function or method that a node calls.
func (c *code) callee(node ast.Node) (path, name string) {
	if call, ok := node.(*ast.CallExpr); ok {
		if object := typeutil.Callee(c.Info, call); object != nil {
			if object.Pkg() != nil {
				path = object.Pkg().Path()
			}
			return path, object.Name()
		}
	}
	return "", ""
}

// methodCall takes apart x.Name(...), if Name is a method with one of the names.
func (c *code) methodCall(node ast.Node, names ...string) (*ast.CallExpr, *ast.SelectorExpr) {
	if call, ok := node.(*ast.CallExpr); ok {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && slices.Contains(names, method.Sel.Name) {
			if selection := c.Selections[method]; selection != nil && selection.Kind() == types.MethodVal {
				return call, method
			}
		}
	}
	return nil, nil
}

// typeName returns "import/path.Name" for a named type or a pointer to one, and otherwise "".
func typeName(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// declarationOf returns the top-level declaration around a node.
func declarationOf(node inspector.Cursor) inspector.Cursor {
	for {
		if _, top := node.Parent().Node().(*ast.File); top {
			return node
		}
		node = node.Parent()
	}
}

// An assignment gives one expression to one target. With several results, each target has the whole call.
type assignment struct{ target, value ast.Expr }

// assignments includes the value of a range, which it gives the whole collection.
func assignments(within ast.Node) []assignment {
	var all []assignment
	for node := range ast.Preorder(within) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				all = append(all, assignment{target, node.Rhs[min(i, len(node.Rhs)-1)]})
			}
		case *ast.RangeStmt:
			if node.Value != nil {
				all = append(all, assignment{node.Value, node.X})
			}
		case *ast.ValueSpec:
			for i := 0; i < len(node.Names) && len(node.Values) > 0; i++ {
				all = append(all, assignment{node.Names[i], node.Values[min(i, len(node.Values)-1)]})
			}
		}
	}
	return all
}

// lastValue returns what the source last assigns to a variable before its use, or nil.
func (c *code) lastValue(use *ast.Ident) (value ast.Expr) {
	node, _ := c.pkg.FindByPos(use.Pos(), use.End())
	for _, a := range assignments(declarationOf(node).Node()) {
		if target, ok := a.target.(*ast.Ident); ok && c.ObjectOf(target) == c.Uses[use] && a.value.End() <= use.Pos() {
			value = a.value
		}
	}
	return value
}

// isObject reports whether t, which may be nil, is an API object or a pointer to one.
func isObject(t types.Type) bool {
	if t == nil {
		return false
	}
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, "GetResourceVersion")
	return method != nil
}

// firstResult returns the type of a call's first result, or nil.
func (c *code) firstResult(call *ast.CallExpr) types.Type {
	results, ok := c.TypeOf(call).(*types.Tuple)
	switch {
	case !ok:
		return c.TypeOf(call)
	case results.Len() == 0:
		return nil
	}
	return results.At(0).Type()
}

func (c *code) isMap(e ast.Expr) bool {
	t := c.TypeOf(e)
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Map)
	return ok
}
