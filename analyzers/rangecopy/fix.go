package rangecopy

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/copies"
)

// writeThrough returns the fix that turns a copy into a pointer to the element. The element must stay
// where and as it is for as long as the copy is used.
func writeThrough(s *finding.Set, copied copies.Copy) *analysis.SuggestedFix {
	path := s.Enclosing(copied.Variable.Pos())
	name, ok := path[0].(*ast.Ident)
	slice := copied.Slice()
	// Through a pointer, the writes that are read would reach the element too.
	if !ok || copied.Scratch || s.Func.Specialised() || s.TypesInfo.Defs[name] == nil || slice == nil || s.MayBeShared(s.Func, s.Func.ValueOf(slice), s.Func.Now()) {
		return nil
	}
	variable, fix := s.TypesInfo.Defs[name], edit.At(s.Pass, name.Pos())
	if _, isStruct := variable.Type().Underlying().(*types.Struct); !isStruct || edit.Assigns(s.TypesInfo, path[len(path)-2], variable) {
		return nil
	}
	switch declaration := path[1].(type) {
	case *ast.RangeStmt:
		// The range goes on over the old slice if the body replaces it, and an index does not.
		body := s.Func.Stretch(declaration.Body.Pos(), declaration.End())
		if !body.Keeps(slice) || !body.KeepsOperand(slice) || !pointIntoRange(s, fix, declaration, name) {
			return nil
		}
		adaptUses(s, fix, declaration.Body, variable)
	case *ast.AssignStmt:
		element, ok := declaration.Rhs[0].(*ast.IndexExpr)
		if !ok || len(declaration.Lhs) != 1 {
			return nil
		}
		fix.Insert(element.Pos(), "&")
		if last := adaptUses(s, fix, path[2], variable); !s.Func.Stretch(declaration.End(), endOfUse(s, path[2], last)).Keeps(slice) {
			return nil
		}
	default:
		return nil
	}
	return fix.Done("Make " + name.Name + " point to the element")
}

// endOfUse returns the end of the statement of scope that has the last use of a variable, since that may be a loop.
func endOfUse(s *finding.Set, scope ast.Node, last token.Pos) token.Pos {
	path := s.Enclosing(last)
	if i := slices.Index(path, scope); i > 0 {
		return path[i-1].End()
	}
	return scope.End()
}

func pointIntoRange(s *finding.Set, fix *edit.Fix, loop *ast.RangeStmt, name *ast.Ident) bool {
	if loop.Value != name || s.TypesInfo.Scopes[loop.Body].Lookup(name.Name) != nil || !edit.Pure(loop.X) || !edit.KeepsNames(s.TypesInfo, loop.X, loop) {
		return false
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
