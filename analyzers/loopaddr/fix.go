package loopaddr

import (
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// copyFirst returns the fix that gives each iteration its own variables, as Go 1.22 would.
func copyFirst(s *finding.Set, leaked []*variable) *analysis.SuggestedFix {
	fix := edit.At(s.Pass, leaked[0].body.Pos())
	var names []string
	for _, v := range leaked {
		name := v.name.Name
		// The next iteration of a three-clause loop would miss what the body does to the copy.
		if _, counts := v.loop.(*ast.ForStmt); counts && v.changesInBody(s.Func) || v.info.Scopes[v.body].Lookup(name) != nil {
			return nil
		}
		fix.Prepend(v.body, name+" := "+name)
		names = append(names, name)
	}
	return fix.Done("Copy " + strings.Join(names, " and ") + " in each iteration")
}

func (v *variable) changesInBody(f *flow.Func) bool {
	this := variables{v.name.Pos(): v}
	return !f.RanAll() || edit.Assigns(v.info, v.body, v.info.Defs[v.name]) || slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return (e.Kind == flow.Write || e.Kind == flow.Havoc) && this.at(e.Args[0]) != nil && v.encloses(flow.Pos(e.Instr))
	})
}
