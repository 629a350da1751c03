package nilmap

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// allocateFirst returns the fix that makes the map before the write, if the new map
// ends up where the old one would have been.
func allocateFirst(s *finding.Set, m ast.Expr, w model.Witness, e *flow.Event) *analysis.SuggestedFix {
	stmt := edit.Listed(s.Enclosing(e.Stand))
	if stmt == nil || !edit.Pure(m) || !s.TypesInfo.Types[m].Assignable() || !unconditional(stmt) || !reachesOwner(s, m, w, e) {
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

func reachesOwner(s *finding.Set, m ast.Expr, w model.Witness, e *flow.Event) bool {
	switch m := ast.Unparen(m).(type) {
	case *ast.StarExpr, *ast.IndexExpr:
		return true
	case *ast.SelectorExpr:
		selection := s.TypesInfo.Selections[m]
		return selection == nil || selection.Indirect() || reachesOwner(s, m.X, w, e)
	case *ast.Ident:
		variable, ok := s.TypesInfo.Uses[m].(*types.Var)
		if !ok || variable.Kind() == types.ParamVar || variable.Kind() == types.RecvVar || e.Instr.Pos() != e.Stand {
			return false
		}
		if !isMap(variable.Type()) {
			return isOriginal(s, variable)
		}
		return ownsMap(s.Func, w, e)
	}
	return false
}

// isOriginal reports whether a struct variable starts as a value of its own, and not as a copy of another.
func isOriginal(s *finding.Set, variable *types.Var) bool {
	for _, node := range s.Enclosing(variable.Pos()) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			return !slices.ContainsFunc(node.Values, isCopied)
		case *ast.AssignStmt:
			return !slices.ContainsFunc(node.Rhs, isCopied)
		case ast.Stmt:
			return false
		}
	}
	return false
}

func isCopied(e ast.Expr) bool {
	switch e.(type) {
	case *ast.CompositeLit, *ast.CallExpr:
		return false
	}
	return true
}

// ownsMap reports whether a local variable is the only holder of its nil map.
func ownsMap(f *flow.Func, w model.Witness, e *flow.Event) bool {
	v := e.Args[0]
	if cloned := v.Kind == summary.Copy && v.Tag != model.Detached; v.Home != nil || !cloned && (!w.Literal() || w.Value.Text != "" || w.Value.Tag != "") {
		return false
	}
	return !slices.ContainsFunc(f.Events, func(other *flow.Event) bool {
		return other.Kind == flow.Write && other.Time < e.Time && other.Args[0].Kind == summary.Address && f.Stored(other) == v
	})
}
