package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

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

func assignments(within ast.Node) []assignment {
	var all []assignment
	for node := range ast.Preorder(within) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				all = append(all, assignment{target, node.Rhs[min(i, len(node.Rhs)-1)]})
			}
		case *ast.ValueSpec:
			for i := 0; i < len(node.Names) && len(node.Values) > 0; i++ {
				all = append(all, assignment{node.Names[i], node.Values[min(i, len(node.Values)-1)]})
			}
		}
	}
	return all
}

// replace puts text in the place of a range, and then the range's line breaks.
func (c *code) replace(start, end token.Pos, text string) edit {
	return edit{c.lines.Offset(start), c.lines.Offset(end), text + c.breaks(start, end)}
}

func (c *code) breaks(start, end token.Pos) string {
	return strings.Repeat("\n", c.line(end)-c.line(start))
}

// drop takes a statement out from start on. The local variables that it names stay in use.
func (c *code) drop(statement ast.Stmt, start token.Pos) edit {
	var uses []string
	for node := range ast.Preorder(statement) {
		id, _ := node.(*ast.Ident)
		v, ok := c.Uses[id].(*types.Var)
		if ok && id.Pos() >= start && v.Kind() == types.LocalVar && v.Pos() < statement.Pos() && !slices.Contains(uses, "_ = "+id.Name) {
			uses = append(uses, "_ = "+id.Name)
		}
	}
	return c.replace(start, statement.End(), strings.Join(uses, "; "))
}

func (c *code) importUses(syntax *ast.File) []importUse {
	offsets := map[types.Object][]int{}
	for node := range ast.Preorder(syntax) {
		id, _ := node.(*ast.Ident)
		if name, ok := c.Uses[id].(*types.PkgName); ok {
			offsets[name] = append(offsets[name], c.lines.Offset(id.Pos()))
		}
	}
	var imports []importUse
	for _, spec := range syntax.Imports {
		if uses := offsets[c.PkgNameOf(spec)]; len(uses) > 0 {
			imports = append(imports, importUse{uses, c.replace(spec.Pos(), spec.Path.Pos(), "_ ")})
		}
	}
	return imports
}
