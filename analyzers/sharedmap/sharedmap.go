// Package sharedmap reports maps that are changed while two fields of API objects hold them.
package sharedmap

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the sharedmap analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "sharedmap",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: metadata, OptIn: true, Severity: rule.Warning}},
	Requires:   enginepass.Requires,
	Run:        func(pass *analysis.Pass) { finding.Check(pass, check) },
})

const metadata = "metadata"

func check(s *finding.Set, f *flow.Func) {
	var stores *stores
	for _, e := range f.Events {
		m := model.WrittenMap(e)
		if m == nil || e.Repeat || f.Implies(e.Cond, f.Nil(m)) {
			continue
		}
		if stores == nil {
			stores = storesOf(f)
		}
		w := write{f, e, m}
		live := slices.DeleteFunc(slices.Clone(stores.holders(m)), func(h *holder) bool { return stores.isDropped(h, e) })
		if holders := w.sharers(live); len(holders) > 1 && !w.keepsEntry() && !w.areVersions(holders) && !w.judgedInCallee(holders) {
			report(s, w, holders)
		}
	}
}

func report(s *finding.Set, w write, holders []*holder) {
	category := ""
	if w.spillsIntoMetadata(holders) {
		if category = metadata; !rule.Enabled(s.Pass, category) {
			return
		}
	}
	var trace finding.Trace
	var names []string
	for _, h := range holders {
		name := h.last().nameWhere(w.f, w.Cond)
		if h.event != nil {
			trace = trace.At(h.pos, name+" gets the map here")
		}
		if slices.Contains(names, name) {
			name = "another " + name
		}
		names = append(names, name)
	}
	const longest = 3
	names, all := names[:min(len(names), longest)], "both"
	if len(names) > 2 {
		all = "all"
	}
	s.Add(finding.Finding{
		Pos: stand(s, w.Event), Category: category, Cause: w.m, Trace: trace.Into(w.Trail),
		Message: fmt.Sprintf("%s and %s are one map, so this write changes %s; give each its own copy", strings.Join(names[:len(names)-1], ", "), names[len(names)-1], all),
	})
}

// stand returns the first call on the way to a write that passes a map, or else the write's own place.
func stand(s *finding.Set, e *flow.Event) token.Pos {
	for step := e.Trail; step != nil && step.Site.Remote == nil; step = step.Inner {
		call, ok := s.NodeAt(step.Site.Pos).(*ast.CallExpr)
		if ok && len(call.Args) > 0 && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return isMap(s.TypesInfo.TypeOf(arg)) }) {
			return step.Site.Pos
		}
	}
	return e.Stand
}

func isMap(t types.Type) bool {
	_, ok := t.Underlying().(*types.Map)
	return ok
}
