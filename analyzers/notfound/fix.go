package notfound

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// filter returns the fix for the escapes at one return, if one repairs them all and hides nothing else.
func filter(s *finding.Set, r *query.Reconciler, returned *flow.Event, escapes []escape) *analysis.SuggestedFix {
	fix := edit.At(s.Pass, returned.Stand)
	if r.IsWatched() {
		return nil
	}
	if !slices.ContainsFunc(escapes, func(e escape) bool { return e.category == deleted }) {
		// Filtering any earlier would let the code go on with an object that is gone.
		ret := finding.Inside[*ast.ReturnStmt](s, returned.Stand)
		if ret == nil || len(ret.Results) != len(returned.Args) || !r.OnlyMeansGone(returned, notFounds(escapes)) || !filterReturn(s, fix, ret) {
			return nil
		}
		return fix.Done("Ignore NotFound")
	}
	var filtered []*ast.CallExpr
	for _, e := range escapes {
		// A helper may have other callers, and the names in scope differ there.
		call, ok := s.NodeAt(e.Origin.Trail.Site.Pos).(*ast.CallExpr)
		if !ok || e.category != deleted || e.Origin.Trail.Inner != nil || finding.Inside[*ast.ForStmt](s, call.Pos()) != nil || !r.MayGoOn(returned, e.NotFound) {
			return nil
		}
		if !slices.Contains(filtered, call) && !filterCall(s, fix, call) {
			return nil
		}
		filtered = append(filtered, call)
	}
	return fix.Done("Ignore NotFound")
}

func filterReturn(s *finding.Set, fix *edit.Fix, ret *ast.ReturnStmt) bool {
	err := ret.Results[len(ret.Results)-1]
	call, isCall := err.(*ast.CallExpr)
	wraps := isCall && kube.WrapsError(s.Callee(call))
	if !wraps && fix.Imports(kube.Client) {
		ignore(fix, err)
		return true
	}
	if wraps {
		i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return kube.TypeName(s.TypesInfo.TypeOf(arg)) == "error" })
		if i < 0 || !s.Func.Stretch(ret.Pos(), ret.End()).Idle() {
			return false
		}
		err = call.Args[i]
	}
	if _, isVariable := err.(*ast.Ident); !isVariable || edit.Listed(s.Enclosing(ret.Pos())) != ret || !fix.Available(kube.APIErrors) {
		return false
	}
	var results []string
	for _, result := range ret.Results[:len(ret.Results)-1] {
		results = append(results, fix.Source(result))
	}
	fix.Before(ret, fmt.Sprintf("if %s {", isNotFound(fix, err)), "\treturn "+strings.Join(append(results, "nil"), ", "), "}")
	return true
}

func filterCall(s *finding.Set, fix *edit.Fix, call *ast.CallExpr) bool {
	if fix.Imports(kube.Client) {
		ignore(fix, call)
		return true
	}
	// Without controller-runtime, the test of "if err := Delete(); err != nil" is narrowed.
	branch := finding.Inside[*ast.IfStmt](s, call.Pos())
	if branch == nil || branch.Else != nil || !fix.Available(kube.APIErrors) {
		return false
	}
	init, _ := branch.Init.(*ast.AssignStmt)
	test, _ := branch.Cond.(*ast.BinaryExpr)
	if init == nil || test == nil || init.Tok != token.DEFINE || init.Rhs[0] != call || test.Op != token.NEQ ||
		fix.Source(test.X) != fix.Source(init.Lhs[0]) || !s.TypesInfo.Types[test.Y].IsNil() {
		return false
	}
	fix.Insert(test.End(), " && !"+isNotFound(fix, test.X))
	return true
}

func ignore(fix *edit.Fix, err ast.Expr) {
	fix.Insert(err.Pos(), fix.Import(kube.Client, "client", "ctrlclient")+"IgnoreNotFound(")
	fix.Insert(err.End(), ")")
}

func isNotFound(fix *edit.Fix, err ast.Expr) string {
	return fix.Import(kube.APIErrors, "apierrors", "k8serrors") + "IsNotFound(" + fix.Source(err) + ")"
}

func notFounds(escapes []escape) (found []model.NotFound) {
	for _, e := range escapes {
		found = append(found, e.NotFound)
	}
	return found
}
