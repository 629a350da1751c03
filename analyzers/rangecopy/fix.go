package rangecopy

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/finding"
)

// writeThrough returns the fix that turns the copy declared at pos into a pointer to the element,
// so that reads in the same iteration still see the writes.
func writeThrough(s *finding.Set, pos token.Pos) *analysis.SuggestedFix {
	path := s.Enclosing(pos)
	name, ok := path[0].(*ast.Ident)
	if !ok || s.TypesInfo.Defs[name] == nil {
		return nil
	}
	fix := edit.At(s.Pass, pos)
	var scope ast.Node
	switch declaration := path[1].(type) {
	case *ast.RangeStmt:
		if scope = declaration.Body; !pointIntoRange(s, fix, declaration, name) {
			return nil
		}
	case *ast.AssignStmt:
		element, ok := declaration.Rhs[0].(*ast.IndexExpr)
		if scope = path[2]; !ok || len(declaration.Lhs) != 1 || !isSlice(s, element.X) {
			return nil
		}
		fix.Insert(element.Pos(), "&")
	default:
		return nil
	}
	adaptUses(s, fix, scope, s.TypesInfo.Defs[name])
	return fix.Done("Make " + name.Name + " point to the element")
}

func isSlice(s *finding.Set, e ast.Expr) bool {
	_, ok := s.TypesInfo.TypeOf(e).Underlying().(*types.Slice)
	return ok
}

func pointIntoRange(s *finding.Set, fix *edit.Fix, loop *ast.RangeStmt, name *ast.Ident) bool {
	if loop.Value != name || !edit.Pure(loop.X) || !isSlice(s, loop.X) || s.TypesInfo.Scopes[loop.Body].Lookup(name.Name) != nil {
		return false
	}
	slice := fix.Source(loop.X)
	for node := range ast.Preorder(loop.X) {
		if ident, ok := node.(*ast.Ident); ok && s.TypesInfo.Scopes[loop].Lookup(ident.Name) != nil {
			return false
		}
	}
	// The range goes on over the old slice if the body replaces it.
	for node := range ast.Preorder(loop.Body) {
		if assignment, ok := node.(*ast.AssignStmt); ok && slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
			return strings.HasPrefix(slice+".", types.ExprString(target)+".")
		}) {
			return false
		}
	}
	index := loop.Key.(*ast.Ident).Name
	if index == "_" {
		index = fix.FreeName(loop, "i", "j", "k", "index")
	}
	fix.ReplaceRange(loop.Key.Pos(), name.End(), index)
	fix.Before(loop.Body.List[0], fmt.Sprintf("%s := &%s[%s]", name.Name, slice, index))
	return true
}

func adaptUses(s *finding.Set, fix *edit.Fix, scope ast.Node, variable types.Object) {
	is := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return ok && s.TypesInfo.Uses[name] == variable
	}
	ast.Inspect(scope, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			return !is(node.X)
		case *ast.UnaryExpr:
			if node.Op == token.AND && is(node.X) {
				fix.Replace(node, variable.Name())
				return false
			}
		case *ast.Ident:
			if is(node) {
				fix.Insert(node.Pos(), "*")
			}
		}
		return true
	})
}
