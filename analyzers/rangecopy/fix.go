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

// writeThrough returns the fix that turns the copy declared at pos into a pointer to the element.
func writeThrough(s *finding.Set, pos token.Pos) *analysis.SuggestedFix {
	path := s.Enclosing(pos)
	name, ok := path[0].(*ast.Ident)
	if !ok || s.TypesInfo.Defs[name] == nil {
		return nil
	}
	variable, fix := s.TypesInfo.Defs[name], edit.At(s.Pass, pos)
	var scope ast.Node
	var slice ast.Expr
	switch declaration := path[1].(type) {
	case *ast.RangeStmt:
		if scope, slice = declaration.Body, declaration.X; !pointIntoRange(s, fix, declaration, name) {
			return nil
		}
	case *ast.AssignStmt:
		element, ok := declaration.Rhs[0].(*ast.IndexExpr)
		if !ok || len(declaration.Lhs) != 1 {
			return nil
		}
		scope, slice = path[2], element.X
		fix.Insert(element.Pos(), "&")
	default:
		return nil
	}
	_, isSlice := s.TypesInfo.TypeOf(slice).Underlying().(*types.Slice)
	_, isStruct := variable.Type().Underlying().(*types.Struct)
	if !isSlice || !isStruct || !edit.Pure(slice) {
		return nil
	}
	lastUse := adaptUses(s, fix, scope, variable)
	if assigns(scope, name, name.End(), scope.End()) || mayChange(s, scope, slice, name.End(), lastUse) {
		return nil
	}
	return fix.Done("Make " + name.Name + " point to the element")
}

func pointIntoRange(s *finding.Set, fix *edit.Fix, loop *ast.RangeStmt, name *ast.Ident) bool {
	// The range goes on over the old slice if the body replaces it.
	if loop.Value != name || s.TypesInfo.Scopes[loop.Body].Lookup(name.Name) != nil || assigns(loop.Body, loop.X, loop.Pos(), loop.End()) {
		return false
	}
	for node := range ast.Preorder(loop.X) {
		if ident, ok := node.(*ast.Ident); ok && s.TypesInfo.Scopes[loop].Lookup(ident.Name) != nil {
			return false
		}
	}
	index := loop.Key.(*ast.Ident).Name
	if index == "_" {
		index = fix.FreeName(loop, "i", "j", "k", "index")
	}
	fix.ReplaceRange(loop.Key.Pos(), name.End(), index)
	fix.Prepend(loop.Body, fmt.Sprintf("%s := &%s[%s]", name.Name, fix.Source(loop.X), index))
	return true
}

// adaptUses rewrites the uses of a variable that becomes a pointer, and returns where the last one is.
func adaptUses(s *finding.Set, fix *edit.Fix, scope ast.Node, variable types.Object) (last token.Pos) {
	is := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		if ok = ok && s.TypesInfo.Uses[name] == variable; ok {
			last = max(last, name.Pos())
		}
		return ok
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
	return last
}

// targets lists what the statements of scope between two positions assign.
func targets(scope ast.Node, from, to token.Pos) (found []ast.Expr) {
	for node := range ast.Preorder(scope) {
		if node.Pos() < from || node.Pos() > to {
			continue
		}
		switch node := node.(type) {
		case *ast.AssignStmt:
			found = append(found, node.Lhs...)
		case *ast.IncDecStmt:
			found = append(found, node.X)
		}
	}
	return found
}

// assigns reports whether e, or an operand of it, is assigned between two positions.
func assigns(scope ast.Node, e ast.Expr, from, to token.Pos) bool {
	return slices.ContainsFunc(targets(scope, from, to), func(target ast.Expr) bool { return hasOperand(e, target) })
}

func hasOperand(e, operand ast.Expr) bool {
	text := types.ExprString(operand)
	for node := range ast.Preorder(e) {
		if part, ok := node.(ast.Expr); ok && types.ExprString(part) == text {
			return true
		}
	}
	return false
}

// mayChange reports whether the elements of a slice may change between two positions, where a copy would not.
func mayChange(s *finding.Set, scope ast.Node, slice ast.Expr, from, to token.Pos) bool {
	element := types.ExprString(slice) + "["
	if slices.ContainsFunc(targets(scope, from, to), func(target ast.Expr) bool { return strings.HasPrefix(types.ExprString(target), element) }) {
		return true
	}
	for node := range ast.Preorder(scope) {
		if call, ok := node.(*ast.CallExpr); ok && from < call.Pos() && call.End() < to && !s.TypesInfo.Types[call.Fun].IsBuiltin() &&
			slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return hasOperand(slice, arg) || hasOperand(arg, slice) }) {
			return true
		}
	}
	return false
}
