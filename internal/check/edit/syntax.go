package edit

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Pure reports whether evaluating e again gives the same, and does nothing.
func Pure(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch node := node.(type) {
		case *ast.CallExpr, *ast.FuncLit, *ast.CompositeLit:
			return false
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}

// Listed returns the innermost statement of a path if it stands in a list, where others can go before it.
func Listed(path []ast.Node) ast.Stmt {
	for i, node := range path {
		if stmt, ok := node.(ast.Stmt); ok {
			switch parent := path[i+1].(type) {
			case *ast.BlockStmt:
				switch stmt.(type) {
				case *ast.CaseClause, *ast.CommClause:
				default:
					return stmt
				}
			case *ast.CaseClause:
				return stmt
			case *ast.CommClause:
				if parent.Comm != stmt {
					return stmt
				}
			}
			return nil
		}
	}
	return nil
}

// KeepsNames reports whether each variable in e is the same throughout a node: that neither declares its name nor assigns it.
func KeepsNames(info *types.Info, e ast.Expr, within ast.Node) bool {
	for node := range ast.Preorder(e) {
		name, _ := node.(*ast.Ident)
		if variable, ok := info.Uses[name].(*types.Var); ok && !variable.IsField() {
			if scope := info.Scopes[within]; scope != nil && scope.Lookup(name.Name) != nil || Assigns(info, within, variable) {
				return false
			}
		}
	}
	return true
}

// Assigns reports whether a statement within a node assigns a variable as a whole, other than by declaring it.
func Assigns(info *types.Info, within ast.Node, variable types.Object) bool {
	is := func(e ast.Expr) bool {
		name, ok := ast.Unparen(e).(*ast.Ident)
		return ok && info.Uses[name] == variable
	}
	for node := range ast.Preorder(within) {
		var targets []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			targets = node.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{node.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{node.Key, node.Value}
		}
		if slices.ContainsFunc(targets, is) {
			return true
		}
	}
	return false
}
