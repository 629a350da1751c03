package main

import (
	"go/ast"
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// dropStatus turns a write of the status into a write of the object.
func dropStatus(c *code, node inspector.Cursor) *mutation {
	if call, method := c.methodCall(node.Node(), "UpdateStatus"); call != nil {
		if len(call.Args) != 3 || typeName(c.TypeOf(call.Args[2])) != metaPackage+".UpdateOptions" {
			return nil
		}
		return &mutation{at: method.Sel, edits: []edit{c.replace(method.Sel.Pos(), method.Sel.End(), "Update")}}
	}
	call, method := c.methodCall(node.Node(), "Update", "Patch")
	if call == nil {
		return nil
	}
	writer, status := c.methodCall(method.X, "Status", "SubResource")
	if writer == nil {
		if name := typeName(c.TypeOf(method.X)); name == clientPackage+".SubResourceWriter" || name == clientPackage+".StatusWriter" {
			return &mutation{at: method.Sel, obstacle: "the status writer is made elsewhere"}
		}
		return nil
	}
	if path, _ := c.callee(call); path != clientPackage || len(writer.Args) == 1 && !c.isText(writer.Args[0], "status") {
		return nil
	}
	edits := []edit{c.replace(status.Sel.Pos(), method.Sel.Pos(), "")}
	return &mutation{at: method.Sel, edits: append(edits, c.dropStatusOptions(call, method.Sel.Name)...)}
}

func (c *code) isText(e ast.Expr, text string) bool {
	value := c.Types[e].Value
	return value != nil && value.Kind() == constant.String && constant.StringVal(value) == text
}

// dropStatusOptions drops the options of an Update or Patch if one of them suits only a subresource.
func (c *code) dropStatusOptions(call *ast.CallExpr, verb string) []edit {
	fixed := c.TypeOf(call.Fun).(*types.Signature).Params().Len() - 1
	for _, option := range call.Args[min(fixed, len(call.Args)):] {
		if apply, _, _ := types.LookupFieldOrMethod(c.TypeOf(option), false, nil, "ApplyTo"+verb); apply == nil {
			return []edit{c.replace(call.Args[fixed-1].End(), call.Rparen, ",")}
		}
	}
	return nil
}
