// Package cachemutate reports writes to objects that an informer shares.
package cachemutate

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the cachemutate analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "cachemutate",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	isHandler := enginepass.Of(s.Pass).Roles[f.SSA]&kube.Handler != 0
	for _, e := range f.Events {
		var target *flow.Value
		under, trail := e.Cond, e.Trail
		switch e.Kind {
		case flow.Write, flow.Overwritten:
			target = e.Args[0].Object()
		case model.Requested:
			target, under, trail = e.Args[0], model.RequestOf(f, e).Replaces, e.Steps()
		default:
			continue
		}
		for _, c := range f.Sources(target, under) {
			if c.Copy != nil || c.Echo != nil || f.Implies(c.Cond, f.Nil(c.Value)) {
				continue
			}
			origin := sharedOrigin(f, c.Value, isHandler)
			if origin == nil {
				continue
			}
			writer := "this write"
			if _, isCall := s.NodeAt(e.Entry).(*ast.CallExpr); isCall {
				writer = s.CallName(e.Entry)
			}
			s.Add(finding.Finding{
				Pos: e.Entry, Cause: c.Value.Root(), Trace: finding.From(origin).Into(trail),
				Message: fmt.Sprintf("%s changes %s that the informer's cache shares with all its readers; make a DeepCopy first", writer, part(e, c.Value)),
			})
		}
	}
}

// sharedOrigin returns where the pointer, map or slice v comes from if an informer shares it, or nil.
func sharedOrigin(f *flow.Func, v *flow.Value, isHandler bool) *flow.Trail {
	root := v.Root()
	switch {
	case root.Marked(model.Cached) && v.Hops() >= int(root.Int):
		return root.Trail
	case root.Kind != summary.Input || int(root.Int) >= len(f.SSA.Params) || root.Int == 0 && f.SSA.Signature.Recv() != nil:
	case isHandler && (root.Type.Has(model.Object) || root.Type.Is(summary.Interface) && !root.Type.Named("context.Context")),
		f.Open() && root.Type != nil && kube.IsInformerEvent(root.Type.Name) && v != root:
		return &flow.Trail{Site: summary.Site{Pos: root.Source.Pos()}, Text: "%s comes from the informer, which does not copy it", Subject: root.Text}
	}
	return nil
}

func part(e *flow.Event, shared *flow.Value) string {
	if path := e.Args[0].Path(); len(path) > 0 {
		return finding.Spell(path) + " of an object"
	}
	if name := finding.Describe(shared, ""); name != "" {
		return name + " of an object"
	}
	return "an object"
}
