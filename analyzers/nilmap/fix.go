package nilmap

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// allocateFirst returns the fix that makes the map m before the write at pos. It changes only
// the paths that would panic, and the new map must reach all that would have had the old one.
func allocateFirst(s *finding.Set, m ast.Expr, pos token.Pos) *analysis.SuggestedFix {
	f, stmt := s.FuncAt(pos), edit.Listed(s.Enclosing(pos))
	if f == nil || stmt == nil || !edit.Pure(m) || !s.TypesInfo.Types[m].Assignable() || !unconditional(stmt) {
		return nil
	}
	operand, at := query.SurelyWritten(f, pos)
	if operand == nil || !s.IsSoleHolder(m, operand, query.Site{Func: f, Event: at}) {
		return nil
	}
	fix := edit.At(s.Pass, stmt.Pos())
	name := fix.Source(m)
	fix.Before(stmt, "if "+name+" == nil {", "\t"+name+" = "+fix.Type(s.TypesInfo.TypeOf(m))+"{}", "}")
	return fix.Done("Make " + name + " if it is nil")
}

// unconditional reports whether all of a statement runs at once, so that its operands can be evaluated before it.
func unconditional(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.AssignStmt, *ast.IncDecStmt, *ast.ExprStmt:
		for node := range ast.Preorder(stmt) {
			if binary, ok := node.(*ast.BinaryExpr); ok && (binary.Op == token.LAND || binary.Op == token.LOR) {
				return false
			}
		}
		return true
	}
	return false
}
