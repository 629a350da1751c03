package edit

import (
	"go/ast"
	"go/token"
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
