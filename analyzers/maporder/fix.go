package maporder

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// sortKeys returns the fix that ranges over the sorted keys, or nil.
func sortKeys(s *finding.Set, loop *ast.RangeStmt) *analysis.SuggestedFix {
	fix := edit.At(s.Pass, loop.Pos())
	if loop.Tok != token.DEFINE || !fix.Since("go1.23") || !hasOrderedKeys(s.TypesInfo.TypeOf(loop.X)) || !keepsMap(s, loop) {
		return nil
	}
	m, key := fix.Source(loop.X), loop.Key.(*ast.Ident).Name
	if key == "_" {
		key = fix.FreeName(loop, "key", "k", "mapKey")
	}
	fix.ReplaceRange(loop.Key.Pos(), loop.X.End(),
		fmt.Sprintf("_, %s := range %sSorted(%sKeys(%s))", key, fix.Import("slices", "slices", "stdslices"), fix.Import("maps", "maps", "stdmaps"), m))
	if value := valueOf(loop); value != nil {
		if s.TypesInfo.Scopes[loop.Body].Lookup(value.Name) != nil {
			return nil
		}
		if _, isStar := loop.X.(*ast.StarExpr); isStar {
			m = "(" + m + ")"
		}
		fix.Prepend(loop.Body, fmt.Sprintf("%s := %s[%s]", value.Name, m, key))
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

// keepsMap reports whether the loop leaves the map's entries alone, and each pass can look its value up again.
func keepsMap(s *finding.Set, loop *ast.RangeStmt) bool {
	f := s.FuncAt(loop.X.Pos())
	if f == nil {
		return false
	}
	ranged, body := ssautil.InstrAt[*ssa.Range](f.SSA, loop.For), f.Stretch(loop.Body.Pos(), loop.End())
	if ranged == nil || !body.Keeps(ranged.X) {
		return false
	}
	return valueOf(loop) == nil || edit.Pure(loop.X) && body.KeepsOperand(ranged.X) && edit.KeepsNames(s.TypesInfo, loop.X, loop)
}

func valueOf(loop *ast.RangeStmt) *ast.Ident {
	if value, ok := loop.Value.(*ast.Ident); ok && value.Name != "_" {
		return value
	}
	return nil
}
