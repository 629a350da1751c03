package maporder

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
)

// sortKeys returns the fix that ranges over the sorted keys, or nil.
func sortKeys(pass *analysis.Pass, loop *ast.RangeStmt) *analysis.SuggestedFix {
	fix := edit.At(pass, loop.Pos())
	if loop.Tok != token.DEFINE || !fix.Since("go1.23") || !hasOrderedKeys(pass.TypesInfo.TypeOf(loop.X)) || !edit.Pure(loop.X) || !keepsMap(pass.TypesInfo, loop) {
		return nil
	}
	m, key := fix.Source(loop.X), loop.Key.(*ast.Ident).Name
	if key == "_" {
		key = fix.FreeName(loop, "key", "k", "mapKey")
	}
	fix.ReplaceRange(loop.Key.Pos(), loop.X.End(),
		fmt.Sprintf("_, %s := range %sSorted(%sKeys(%s))", key, fix.Import("slices", "slices", "stdslices"), fix.Import("maps", "maps", "stdmaps"), m))
	if value, ok := loop.Value.(*ast.Ident); ok && value.Name != "_" {
		first := loop.Body.List[0]
		if pass.TypesInfo.Scopes[loop.Body].Lookup(value.Name) != nil || pass.Fset.Position(first.Pos()).Line == pass.Fset.Position(loop.Body.Pos()).Line {
			return nil
		}
		if _, isStar := loop.X.(*ast.StarExpr); isStar {
			m = "(" + m + ")"
		}
		// It goes above any comment on the first statement.
		file := pass.Fset.File(loop.Pos())
		indent := strings.Repeat("\t", file.Position(first.Pos()).Column-1)
		fix.Insert(file.LineStart(file.PositionFor(loop.Body.Pos(), false).Line+1), fmt.Sprintf("%s%s := %s[%s]\n", indent, value.Name, m, key))
	}
	return fix.Done("Range over the sorted keys")
}

// hasOrderedKeys leaves out floats, since a NaN can't be looked up.
func hasOrderedKeys(t types.Type) bool {
	m, ok := t.Underlying().(*types.Map)
	if !ok {
		return false
	}
	key, ok := m.Key().Underlying().(*types.Basic)
	return ok && key.Info()&(types.IsString|types.IsInteger) != 0
}

// keepsMap reports whether, in each pass, the ranged expression still names the same map with the same keys.
func keepsMap(info *types.Info, loop *ast.RangeStmt) bool {
	// named holds the expression, and the variables and fields on the way to it.
	named := map[string]bool{}
	for node := range ast.Preorder(loop.X) {
		if ident, ok := node.(*ast.Ident); ok && info.Scopes[loop].Lookup(ident.Name) != nil {
			return false
		}
		if e, ok := node.(ast.Expr); ok {
			named[types.ExprString(e)] = true
		}
	}
	isNamed := func(e ast.Expr) bool { return named[types.ExprString(ast.Unparen(e))] }
	for node := range ast.Preorder(loop.Body) {
		if slices.ContainsFunc(changedBy(info, node), isNamed) {
			return false
		}
	}
	return true
}

// changedBy lists the expressions that a node may assign to, or write through.
func changedBy(info *types.Info, node ast.Node) (changed []ast.Expr) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			if entry, ok := target.(*ast.IndexExpr); ok {
				changed = append(changed, entry.X)
			}
		}
		return append(changed, node.Lhs...)
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			return []ast.Expr{node.X}
		}
	case *ast.CallExpr:
		if name, ok := node.Fun.(*ast.Ident); ok && info.Uses[name] == types.Universe.Lookup("len") {
			return nil
		}
		if method, ok := node.Fun.(*ast.SelectorExpr); ok && info.Selections[method] != nil {
			changed = append(changed, method.X)
		}
		return append(changed, node.Args...)
	}
	return nil
}
