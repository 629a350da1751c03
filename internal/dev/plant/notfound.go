package main

import (
	"go/ast"

	"golang.org/x/tools/go/ast/inspector"
)

// dropIgnoreNotFound leaves the argument of IgnoreNotFound in its place.
func dropIgnoreNotFound(c *code, node inspector.Cursor) *mutation {
	if path, name := c.callee(node.Node()); path != clientPackage || name != "IgnoreNotFound" {
		return nil
	}
	call := node.Node().(*ast.CallExpr)
	return &mutation{at: call, edits: c.unwrap(call, call.Args[0], "")}
}
