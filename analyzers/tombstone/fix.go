package tombstone

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// unwrapFirst returns the fix that replaces a tombstone by its last known object, right before
// the assertion at pos. So it changes only what would have panicked.
func unwrapFirst(s *finding.Set, handler *flow.Func, pos token.Pos) *analysis.SuggestedFix {
	assertion, _ := s.NodeAt(pos).(*ast.TypeAssertExpr)
	f := s.FuncAt(pos)
	// A filter that no longer panics would pass the tombstone on to its handler.
	if assertion == nil || f == nil || handler.SSA.Signature.Results().Len() > 0 || hasCase(handler) || hasCase(f) {
		return nil
	}
	name, _ := assertion.X.(*ast.Ident)
	object, ok := s.TypesInfo.Uses[name].(*types.Var)
	stmt := startedBy(s, assertion)
	if !ok || stmt == nil || object.Name() == "ok" || object.Pos() < f.SSA.Syntax().Pos() || object.Pos() >= stmt.Pos() ||
		!types.AssignableTo(types.Universe.Lookup("any").Type(), object.Type()) {
		return nil
	}
	fix := edit.At(s.Pass, stmt.Pos())
	if !fix.Available(kube.Cache) {
		return nil
	}
	missed := fix.FreeName(assertion, "tombstone", "missed")
	lines := []string{
		fmt.Sprintf("if %s, ok := %s.(%sDeletedFinalStateUnknown); ok {", missed, name, fix.Import(kube.Cache, "cache", "toolscache")),
		fmt.Sprintf("\t%s = %s.Obj", name, missed),
	}
	// A return must not leave earlier work half done, such as a lock held.
	if f.SSA.Signature.Results().Len() == 0 && f.SSA.Synthetic == "" && finding.Inside[*ast.ForStmt](s, pos) == nil && finding.Inside[*ast.RangeStmt](s, pos) == nil &&
		f.Stretch(f.SSA.Syntax().Pos(), stmt.Pos()).Idle() {
		lines = append(lines, fmt.Sprintf("\tif %s == nil {", name), "\t\treturn", "\t}")
	}
	fix.Before(stmt, append(lines, "}")...)
	return fix.Done("Unwrap the tombstone first")
}

// hasCase reports whether a function tests for a tombstone somewhere, which unwrapping might switch off.
func hasCase(f *flow.Func) bool {
	return f.Any(flow.Probed, func(e *flow.Event) bool { return e.Note == kube.Tombstone })
}

// startedBy returns the statement that always evaluates an assertion, and calls nothing before it.
func startedBy(s *finding.Set, assertion *ast.TypeAssertExpr) ast.Stmt {
	path := s.Enclosing(assertion.Lparen)
	i := slices.IndexFunc(path, func(node ast.Node) bool { _, ok := node.(ast.Stmt); return ok })
	if branch, ok := path[i+1].(*ast.IfStmt); ok && branch.Init == path[i] {
		i++
	}
	stmt := edit.Listed(path[i:])
	switch stmt.(type) {
	case nil, *ast.ForStmt:
		return nil
	}
	for node := range ast.Preorder(stmt) {
		switch node := node.(type) {
		case *ast.CallExpr, *ast.AssignStmt:
			if node.End() <= assertion.Pos() {
				return nil
			}
		case *ast.BinaryExpr:
			if (node.Op == token.LAND || node.Op == token.LOR) && node.OpPos < assertion.Pos() && assertion.End() <= node.End() {
				return nil
			}
		}
	}
	return stmt
}
