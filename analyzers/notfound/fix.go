package notfound

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// filter returns the fix for the escapes at one place, if one repairs them all.
func filter(s *finding.Set, r *reconciler, pos token.Pos, escapes []escape, complete bool) *analysis.SuggestedFix {
	fix := edit.At(s.Pass, pos)
	if !fix.Available(kube.Client) {
		return nil
	}
	var filtered []ast.Expr
	for _, e := range escapes {
		var expr ast.Expr
		switch {
		case e.category == deleted:
			expr = deleteCall(s, r, e)
		case e.category != other && e.Flattened == nil && complete && !slices.ContainsFunc(escapes, func(e escape) bool { return e.category == other }):
			// Filtering any earlier would let the code go on with an object that is gone.
			if ret := finding.Inside[*ast.ReturnStmt](s, pos); ret != nil && len(ret.Results) == r.SSA.Signature.Results().Len() {
				expr = ret.Results[len(ret.Results)-1]
			}
		}
		if expr == nil {
			return nil
		}
		if !slices.Contains(filtered, expr) {
			filtered = append(filtered, expr)
		}
	}
	for _, expr := range filtered {
		fix.Insert(expr.Pos(), fix.Import(kube.Client, "client", "ctrlclient")+"IgnoreNotFound(")
		fix.Insert(expr.End(), ")")
	}
	return fix.Done("Ignore NotFound")
}

// deleteCall returns the Delete of an escape if that is in the reconciler itself: a helper
// may have other callers, and the names in scope differ there.
func deleteCall(s *finding.Set, r *reconciler, e escape) ast.Expr {
	trail := e.Origin.Trail
	if call, ok := s.NodeAt(trail.Site.Pos).(*ast.CallExpr); ok && trail.Inner == nil && r.SSA.Syntax().Pos() <= call.Pos() {
		return call
	}
	return nil
}
