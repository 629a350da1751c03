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

var (
	sortsInPlace = regexp.MustCompile(`^(sort\.(Sort|Stable|Slice|SliceStable|Strings|Ints|Float64s)|(golang.org/x/exp/)?slices\.Sort(Func|StableFunc)?)$`)
	listsMap     = regexp.MustCompile(`^((golang.org/x/exp/)?maps|github.com/samber/lo)\.(Keys|Values)$|/sets\.UnsortedList$`)
)

// dropSort drops the sort of a list that its function has built from a map.
func dropSort(c *code, node inspector.Cursor) *mutation {
	call, ok := node.Node().(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	path, name := c.callee(call)
	if path == "slices" && strings.HasPrefix(name, "Sorted") && c.isInMapOrder(call.Args[0]) {
		edits := c.unwrap(call, call.Args[0], strings.TrimSuffix(types.ExprString(call.Fun), name)+"Collect")
		edits[0].moves = true
		return &mutation{at: call, edits: edits}
	}
	statement, ok := node.Parent().Node().(*ast.ExprStmt)
	if !ok || !sortsInPlace.MatchString(path+"."+name) {
		return nil
	}
	if !c.isBuiltFromMap(declarationOf(node), types.ExprString(withoutWrappers(call.Args[0])), call.Pos()) {
		return nil
	}
	return &mutation{at: call, edits: []edit{c.drop(statement, statement.Pos())}}
}

// withoutWrappers returns the list in sort.Reverse(byName(list)).
func withoutWrappers(e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 1 {
		return withoutWrappers(call.Args[0])
	}
	return e
}

func (c *code) isInMapOrder(e ast.Expr) bool {
	path, name := c.callee(e)
	if path == "slices" && name == "Collect" {
		return c.isInMapOrder(e.(*ast.CallExpr).Args[0])
	}
	return listsMap.MatchString(path + "." + name)
}

// isBuiltFromMap reports whether, before pos, the named list is set to a map's keys or values, or grows in a range over one.
func (c *code) isBuiltFromMap(function inspector.Cursor, list string, pos token.Pos) bool {
	if slices.ContainsFunc(assignments(function.Node()), func(a assignment) bool {
		return a.value.End() <= pos && types.ExprString(a.target) == list && c.isInMapOrder(a.value)
	}) {
		return true
	}
	grows := func(a assignment) bool {
		if element, ok := a.target.(*ast.IndexExpr); ok && types.ExprString(element.X) == list {
			return true
		}
		path, name := c.callee(a.value)
		return path == "" && name == "append" && types.ExprString(a.target) == list
	}
	for node := range function.Preorder((*ast.RangeStmt)(nil)) {
		loop := node.Node().(*ast.RangeStmt)
		if loop.End() <= pos && (c.isMap(loop.X) || c.isInMapOrder(loop.X)) && slices.ContainsFunc(assignments(loop.Body), grows) {
			return true
		}
	}
	return false
}
