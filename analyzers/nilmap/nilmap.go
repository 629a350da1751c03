// Package nilmap reports writes to maps that may be nil.
package nilmap

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the nilmap analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "nilmap",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: held, OptIn: true}},
	Requires:   enginepass.Requires,
	Run:        func(pass *analysis.Pass) { finding.Check(pass, check) },
})

const held = "held"

// maxFixes bounds those of one function, since each is proved against all of it.
const maxFixes = 32

func check(s *finding.Set, f *flow.Func) {
	guarded, fixes := map[*flow.Value]flow.Cond{}, 0
	for e := range f.All(flow.MapWrite) {
		witnesses := slices.DeleteFunc(query.Nils(f, e), func(w query.Witness) bool {
			return model.Held(f, w.Value) && !rule.Enabled(s.Pass, held) || s.SeenWithEntries(e, w) || s.CallersRuleOut(f, w)
		})
		if len(witnesses) == 0 || s.FollowsExtract(e) {
			continue
		}
		w := witnesses[0]
		written := writtenMap(s, e.Stand)
		name := finding.Describe(w.Value, "the map")
		if written != nil {
			name = finding.Text(written)
		}
		writer := "this write"
		if _, isCall := s.NodeAt(e.Stand).(*ast.CallExpr); isCall {
			writer = "the write in " + s.CallName(e.Stand)
		}
		severity, when := grade(s, e, witnesses)
		found := finding.Finding{
			Pos: e.Stand, Severity: severity, Cause: w.Value, Trace: s.NilTrace(w, e),
			Message: fmt.Sprintf("%s %s, and then %s panics; make the map first", name, when, writer),
		}
		if e.Trail != nil && written == nil {
			found.Also = name + " may be nil too, and is written here"
		}
		if model.Held(f, w.Value) {
			found.Category = held
		}
		// One guard serves the later writes to the same map on its paths.
		if written != nil && fixes < maxFixes && !f.Implies(e.Cond, guarded[e.Args[0]]) {
			fixes++
			found.Fix = allocateFirst(s, written, e.Stand)
			guarded[e.Args[0]] = f.Or(guarded[e.Args[0]], e.Cond)
		}
		s.Add(found)
	}
}

// grade returns the severity of a write, and says when its map is nil. It is a note if each witness needs an unusual object.
func grade(s *finding.Set, e *flow.Event, witnesses []query.Witness) (_ rule.Severity, when string) {
	for _, w := range slices.Backward(witnesses) {
		switch {
		case s.CreatedWithEntries(e, w) != nil:
			when = "is created with entries, but is nil if someone else made or emptied the object"
		case s.IsUsuallyFilled(e, w):
			when = "is nil if no kubelet has registered the Node"
		case model.IsRefusedEmpty(w.Value):
			when = "is nil in a workload that the server has yet to refuse"
		case query.IsStoredEvenEmpty(w):
			when = "is stored even when empty, but is nil if the object was made without it"
		default:
			return "", "may be nil"
		}
	}
	return rule.Note, when
}

// writtenMap returns the expression of the map that is written at pos, or nil if there is none or several.
func writtenMap(s *finding.Set, pos token.Pos) ast.Expr {
	switch node := s.NodeAt(pos).(type) {
	case *ast.IndexExpr:
		return node.X
	case *ast.CallExpr:
		operands := node.Args
		if method, ok := node.Fun.(*ast.SelectorExpr); ok {
			operands = append([]ast.Expr{method.X}, operands...)
		}
		operands = slices.DeleteFunc(slices.Clone(operands), func(e ast.Expr) bool { return !ssautil.IsMap(s.TypesInfo.TypeOf(e)) })
		if index := query.NilOperand(s.Func, node.Lparen, len(operands)); index >= 0 {
			return operands[index]
		}
	}
	return nil
}
