package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// dropGuard drops an if statement that makes a nil map of labels or annotations, if a write to it follows.
func dropGuard(c *code, node inspector.Cursor) *mutation {
	guard, ok := node.Node().(*ast.IfStmt)
	if !ok || guard.Else != nil {
		return nil
	}
	for _, tested := range c.testedForEmpty(guard.Cond) {
		name := mapName(tested)
		if !slices.ContainsFunc(guard.Body.List, func(s ast.Stmt) bool { return c.makes(s, name) }) {
			continue
		}
		function := declarationOf(node).Node()
		if !holdsLabels(function, name) || !c.writesAfter(function, guard.End(), name) {
			continue
		}
		if _, isElse := node.Parent().Node().(*ast.IfStmt); isElse || guard.Init != nil {
			// An else needs a statement, and the one before the condition must still run.
			emptied := c.drop(guard, guard.Cond.Pos())
			emptied.text = "false {" + emptied.text + "}"
			return &mutation{at: guard, edits: []edit{emptied}}
		}
		return &mutation{at: guard, edits: []edit{c.drop(guard, guard.Pos())}}
	}
	return nil
}

// testedForEmpty returns the maps m for which a condition has m == nil or len(m) == 0.
func (c *code) testedForEmpty(condition ast.Expr) []ast.Expr {
	test, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	switch {
	case ok && (test.Op == token.LAND || test.Op == token.LOR):
		return append(c.testedForEmpty(test.X), c.testedForEmpty(test.Y)...)
	case !ok || test.Op != token.EQL:
		return nil
	}
	tested, other := test.X, test.Y
	if c.Types[tested].IsNil() {
		tested, other = other, tested
	}
	if path, name := c.callee(tested); path == "" && name == "len" && types.ExprString(other) == "0" {
		tested = tested.(*ast.CallExpr).Args[0]
	}
	if !c.isMap(tested) {
		return nil
	}
	return []ast.Expr{tested}
}

var spellings = strings.NewReplacer(".ObjectMeta.", ".", "GetLabels()", "Labels", "GetAnnotations()", "Annotations")

// mapName is equal for the ways to spell one map.
func mapName(e ast.Expr) string { return spellings.Replace(types.ExprString(ast.Unparen(e))) }

// makes reports whether the statement assigns or sets a new map to the named one.
func (c *code) makes(statement ast.Stmt, name string) bool {
	isNew := func(e ast.Expr) bool {
		_, literal := e.(*ast.CompositeLit)
		path, callee := c.callee(e)
		return literal || path == "" && callee == "make"
	}
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		return slices.ContainsFunc(assignments(statement), func(a assignment) bool { return mapName(a.target) == name && isNew(a.value) })
	case *ast.ExprStmt:
		call, setter := c.methodCall(statement.X, "SetLabels", "SetAnnotations")
		return call != nil && len(call.Args) == 1 && isNew(call.Args[0]) &&
			spellings.Replace(mapName(setter.X)+"."+strings.TrimPrefix(setter.Sel.Name, "Set")) == name
	}
	return false
}

var labelsName = regexp.MustCompile(`(?i)(labels|annotations)$`)

func holdsLabels(function ast.Node, name string) bool {
	return labelsName.MatchString(name) || slices.ContainsFunc(assignments(function), func(a assignment) bool {
		return mapName(a.target) == name && labelsName.MatchString(mapName(a.value))
	})
}

// writesAfter reports whether the named map, or a variable that is set to it, gets an entry after pos.
func (c *code) writesAfter(function ast.Node, pos token.Pos, name string) bool {
	names := []string{name}
	for _, a := range assignments(function) {
		if a.target.Pos() < pos {
			continue
		}
		if entry, ok := a.target.(*ast.IndexExpr); ok && slices.Contains(names, mapName(entry.X)) {
			return true
		}
		if mapName(a.value) == name {
			names = append(names, mapName(a.target))
		}
	}
	for node := range ast.Preorder(function) {
		path, callee := c.callee(node)
		if (path == "maps" || path == "golang.org/x/exp/maps") && (callee == "Copy" || callee == "Insert") &&
			node.Pos() > pos && slices.Contains(names, mapName(node.(*ast.CallExpr).Args[0])) {
			return true
		}
	}
	return false
}
