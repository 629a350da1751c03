package loopaddr

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// A variable is one that all iterations of its loop share.
type variable struct {
	name *ast.Ident
	loop ast.Stmt
	body *ast.BlockStmt
}

func (v *variable) encloses(pos token.Pos) bool { return v.body.Pos() <= pos && pos < v.body.End() }

// sharedVariables returns the loop variables of the files before Go 1.22, by position.
func sharedVariables(pass *analysis.Pass) map[token.Pos]*variable {
	variables := map[token.Pos]*variable{}
	add := func(loop ast.Stmt, body *ast.BlockStmt, names ...ast.Expr) {
		for _, name := range names {
			if name, ok := name.(*ast.Ident); ok && pass.TypesInfo.Defs[name] != nil {
				variables[name.Pos()] = &variable{name, loop, body}
			}
		}
	}
	for _, file := range pass.Files {
		if goVersion := pass.TypesInfo.FileVersions[file]; goVersion == "" || version.Compare(version.Lang(goVersion), "go1.22") >= 0 {
			continue
		}
		for node := range ast.Preorder(file) {
			switch loop := node.(type) {
			case *ast.RangeStmt:
				add(loop, loop.Body, loop.Key, loop.Value)
			case *ast.ForStmt:
				if init, ok := loop.Init.(*ast.AssignStmt); ok {
					add(loop, loop.Body, init.Lhs...)
				}
			}
		}
	}
	return variables
}

// reference returns the expression that made the address or closure that e keeps.
func (v *variable) reference(s *finding.Set, made *flow.Value, e *flow.Event) ast.Expr {
	if code := made.Func(); code != nil && code.Parent() != nil {
		literal, _ := code.Syntax().(*ast.FuncLit)
		return literal
	}
	var last string
	if field := made.Field(); field != nil {
		last = field.Name
	}
	references := v.references(s.TypesInfo, made.Kind == summary.Closure, last)
	if len(references) == 0 {
		return nil
	}
	// Several expressions make the same address. One that is only lent to a call is the last choice.
	end := v.body.End()
	if stmt := finding.Inside[ast.Stmt](s, flow.Pos(e.Instr)); stmt != nil && e.Kind != flow.Carried {
		end = stmt.End()
		if i := slices.IndexFunc(references, func(r ast.Expr) bool { return stmt.Pos() <= r.Pos() && r.End() <= end }); i >= 0 {
			return references[i]
		}
	}
	for _, r := range slices.Backward(references) {
		if r.End() <= end && !lent(s, r) {
			return r
		}
	}
	return references[0]
}

func lent(s *finding.Set, reference ast.Expr) bool {
	path := s.Enclosing(reference.Pos())
	call, ok := path[slices.Index(path, ast.Node(reference))+1].(*ast.CallExpr)
	return ok && !s.TypesInfo.Types[call.Fun].IsBuiltin()
}

// references lists the method values, or else the expressions, that take the address of the variable or of its named field.
func (v *variable) references(info *types.Info, methods bool, field string) (found []ast.Expr) {
	for node := range ast.Preorder(v.body) {
		var operand ast.Expr
		switch node := node.(type) {
		case *ast.UnaryExpr:
			if node.Op == token.AND && !methods {
				operand = node.X
			}
		case *ast.SliceExpr:
			if !methods {
				operand = node.X
			}
		case *ast.SelectorExpr:
			if selection := info.Selections[node]; selection != nil && selection.Kind() == types.MethodVal {
				if _, byAddress := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer); byAddress {
					operand = node.X
				}
			}
		}
		selector, isField := ast.Unparen(operand).(*ast.SelectorExpr)
		if operand != nil && v.holds(info, operand) && (methods || !isField || selector.Sel.Name == field) {
			found = append(found, node.(ast.Expr))
		}
	}
	return found
}

// holds reports whether e is the variable, or is selected from it.
func (v *variable) holds(info *types.Info, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.Uses[e] == info.Defs[v.name]
	case *ast.SelectorExpr:
		return v.holds(info, e.X)
	case *ast.IndexExpr:
		return v.holds(info, e.X)
	}
	return false
}

// copyFirst returns the fix that gives each iteration its own variable, as Go 1.22 would.
func (v *variable) copyFirst(s *finding.Set) *analysis.SuggestedFix {
	name := v.name.Name
	if s.TypesInfo.Scopes[v.body].Lookup(name) != nil {
		return nil
	}
	// The next iteration of a three-clause loop would miss what the body does to the copy.
	if _, counts := v.loop.(*ast.ForStmt); counts && v.changedInBody(s.TypesInfo) {
		return nil
	}
	fix := edit.At(s.Pass, v.body.Pos())
	if first := v.body.List[0]; s.Fset.Position(first.Pos()).Line == s.Fset.Position(v.body.Lbrace).Line {
		fix.Insert(first.Pos(), name+" := "+name+"; ")
	} else {
		file := s.Fset.File(first.Pos())
		fix.Insert(file.LineStart(file.Line(v.body.Lbrace)+1), strings.Repeat("\t", s.Fset.Position(first.Pos()).Column-1)+name+" := "+name+"\n")
	}
	return fix.Done("Copy " + name + " in each iteration")
}

func (v *variable) changedInBody(info *types.Info) bool {
	for node := range ast.Preorder(v.body) {
		var targets []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			targets = node.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{node.X}
		case *ast.CallExpr:
			if !info.Types[node.Fun].IsBuiltin() {
				for _, arg := range node.Args {
					if address, ok := arg.(*ast.UnaryExpr); ok && address.Op == token.AND {
						targets = append(targets, address.X)
					}
				}
			}
		}
		if slices.ContainsFunc(targets, func(e ast.Expr) bool { return v.holds(info, e) }) {
			return true
		}
	}
	return false
}
