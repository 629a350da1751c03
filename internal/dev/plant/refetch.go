package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// hoistFetch moves the fetch of a conflict retry in front of it, with the statements that lead up to it:
//
//	Retry(backoff, func() error { FETCH; REST })
//	(func() error { FETCH; return Retry(backoff, func() error { REST }) })()
//
// Merely to drop it would often leave an empty object, which is another bug.
func hoistFetch(c *code, node inspector.Cursor) *mutation {
	path, name := c.callee(node.Node())
	if path != "k8s.io/client-go/util/retry" {
		return nil
	}
	call := node.Node().(*ast.CallExpr)
	if name != "RetryOnConflict" && (name != "OnError" || !c.namesIsConflict(call.Args[1])) {
		return nil
	}
	retried, ok := call.Args[len(call.Args)-1].(*ast.FuncLit)
	if !ok {
		return &mutation{at: call, obstacle: "the retried function is made elsewhere"}
	}
	if !hasCall(retried, c.fetches) {
		return nil
	}
	hoisted := c.throughFetch(retried.Body.List)
	if hoisted == 0 || hoisted == len(retried.Body.List) {
		return &mutation{at: call, obstacle: "no fetch has a statement of its own before the write"}
	}
	head := c.replace(call.Pos(), retried.Pos(), "(")
	head.moves = true
	return &mutation{at: call, edits: []edit{
		head,
		c.insert(retried.Body.List[hoisted].Pos(), "return "+c.oneLine(call.Pos(), retried.Body.Lbrace)+" { "),
		c.replace(retried.End(), call.Rparen, ") })("),
	}}
}

func (c *code) namesIsConflict(predicate ast.Expr) bool {
	return strings.Contains(c.oneLine(predicate.Pos(), predicate.End()), "IsConflict")
}

// throughFetch counts the statements up to the last fetch before a write, and the tests of its error.
func (c *code) throughFetch(statements []ast.Stmt) int {
	count := 0
	for i, statement := range statements {
		test, isTest := statement.(*ast.IfStmt)
		switch {
		case hasCall(statement, c.writes):
			return count
		case hasCall(statement, c.fetches), isTest && count > 0 && count == i && test.Init == nil && c.namesError(test.Cond):
			count = i + 1
		}
	}
	return count
}

func (c *code) namesError(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if id, ok := node.(*ast.Ident); ok && c.TypeOf(id) == types.Universe.Lookup("error").Type() {
			return true
		}
	}
	return false
}

var (
	fetchName = regexp.MustCompile(`(?i)^(get|fetch)`)
	writeName = regexp.MustCompile(`^(Update|UpdateStatus|Patch)$`)
)

// fetches knows a Get, and a helper of that name, by the object that it fills or returns beside an error.
func (c *code) fetches(call *ast.CallExpr) bool {
	_, name := c.callee(call)
	_, fallible := c.TypeOf(call).(*types.Tuple)
	return fetchName.MatchString(name) && fallible && isObject(c.firstResult(call)) ||
		name == "Get" && len(call.Args) > 2 && isObject(c.TypeOf(call.Args[2]))
}

func (c *code) writes(call *ast.CallExpr) bool {
	_, name := c.callee(call)
	return writeName.MatchString(name)
}

func hasCall(within ast.Node, matches func(*ast.CallExpr) bool) bool {
	for node := range ast.Preorder(within) {
		if call, ok := node.(*ast.CallExpr); ok && matches(call) {
			return true
		}
	}
	return false
}
