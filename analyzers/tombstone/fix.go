package tombstone

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// unwrapFirst returns the fix that replaces a tombstone by its last known object.
func unwrapFirst(s *finding.Set, handler *flow.Func, object *flow.Value) *analysis.SuggestedFix {
	var body *ast.BlockStmt
	switch syntax := handler.SSA.Syntax().(type) {
	case *ast.FuncDecl:
		body = syntax.Body
	case *ast.FuncLit:
		body = syntax.Body
	}
	// Unwrapping would switch off a case for tombstones further down.
	hasCase := slices.ContainsFunc(handler.Events, func(e *flow.Event) bool { return e.Kind == flow.Probed && e.Note == kube.Tombstone })
	if body == nil || handler.SSA.Signature.Results().Len() > 0 || hasCase || object.Text == "ok" {
		return nil
	}
	fix := edit.At(s.Pass, body.List[0].Pos())
	if !fix.Available(kube.Cache) {
		return nil
	}
	name := fix.FreeName(body, "tombstone", "missed")
	fix.Prepend(body,
		fmt.Sprintf("if %s, ok := %s.(%sDeletedFinalStateUnknown); ok {", name, object.Text, fix.Import(kube.Cache, "cache", "toolscache")),
		fmt.Sprintf("\tif %s = %s.Obj; %[1]s == nil {", object.Text, name), "\t\treturn", "\t}", "}")
	return fix.Done("Unwrap the tombstone first")
}
