package loopaddr

import (
	"go/ast"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/loopvars"
)

// copyFirst returns the fix that gives each iteration its own variables, as Go 1.22 would.
func copyFirst(s *finding.Set, leaked []*loopvars.Variable) *analysis.SuggestedFix {
	fix := edit.At(s.Pass, leaked[0].Body.Pos())
	var names []string
	for _, v := range leaked {
		name := v.Name.Name
		// The next iteration of a three-clause loop would miss what the body does to the copy.
		_, counts := v.Loop.(*ast.ForStmt)
		if counts && (edit.Assigns(s.TypesInfo, v.Body, s.TypesInfo.Defs[v.Name]) || v.ChangesInBody(s.Func)) || s.TypesInfo.Scopes[v.Body].Lookup(name) != nil {
			return nil
		}
		fix.Prepend(v.Body, name+" := "+name)
		names = append(names, name)
	}
	return fix.Done("Copy " + strings.Join(names, " and ") + " in each iteration")
}
