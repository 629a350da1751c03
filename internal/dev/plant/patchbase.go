package main

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// takeBaseLate has a Patch copy its object for the base of the merge patch, after all changes.
func takeBaseLate(c *code, node inspector.Cursor) *mutation {
	call, method := c.methodCall(node.Node(), "Patch")
	if call == nil || len(call.Args) < 3 || !isObject(c.TypeOf(call.Args[1])) {
		return nil
	}
	patch := call.Args[2]
	made := patch
	if variable, ok := patch.(*ast.Ident); ok {
		made = c.lastValue(variable)
	}
	path, name := c.callee(made)
	if path != clientPackage || !strings.Contains(name, "MergeFrom") {
		return nil
	}
	merge := made.(*ast.CallExpr)
	mergeFrom := types.ExprString(merge.Fun)
	base := "(" + c.oneLine(call.Args[1].Pos(), call.Args[1].End()) + ").DeepCopy"
	if deepCopy, _, _ := types.LookupFieldOrMethod(c.TypeOf(call.Args[1]), true, nil, "DeepCopy"); deepCopy != nil {
		base += "()"
	} else {
		base += "Object().(" + strings.TrimSuffix(mergeFrom, name) + "Object)"
	}
	late := c.replace(patch.Pos(), patch.End(), mergeFrom+"(")
	late.text += base + c.oneLine(merge.Args[0].End(), merge.End())
	late.moves = true
	edits := []edit{late}
	if uses := c.keepInUse(patch, patch.Pos()); uses != "" {
		edits = append(edits, c.insert(statementOf(node).Pos(), uses+"; "))
	}
	return &mutation{at: method.Sel, edits: edits}
}

// statementOf returns the innermost statement around a node that another can be put before.
func statementOf(node inspector.Cursor) ast.Node {
	for outer := range node.Enclosing() {
		switch outer.ParentEdgeKind() {
		case edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body:
			return outer.Node()
		}
	}
	return node.Node()
}
