// Package sharedmap reports maps that are changed while two fields of API objects hold them.
package sharedmap

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/sharing"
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
	for _, w := range sharing.Writes(s.Package, f) {
		report(s, w)
	}
}

func report(s *finding.Set, w sharing.Write) {
	category := ""
	if w.OnlyMetadata {
		if category = metadata; !rule.Enabled(s.Pass, category) {
			return
		}
	}
	var trace finding.Trace
	var names []string
	for _, h := range w.Holders {
		name := h.Name
		if h.Pos.IsValid() {
			trace = trace.At(h.Pos, name+" gets the map here")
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
	var severity rule.Severity
	outcome := "so this write changes " + all
	switch w.Harm {
	case sharing.Unseen:
		severity, outcome = rule.Note, outcome+", though this package does not read or save the first again"
	case sharing.Repeated:
		severity, outcome = rule.Note, "though this call only writes again what an earlier one has written"
	case sharing.ExtraMetadata:
		severity, outcome = rule.Note, "so what is meant for the template also shows in the metadata outside it"
	case sharing.OneRun:
		severity, outcome = rule.Note, "so the Job and its pods get the same entries"
	case sharing.StoredBack:
		severity, outcome = rule.Note, "which does no harm while the changed copy is stored back"
	case sharing.Seen:
	}
	s.Add(finding.Finding{
		Pos: stand(s, w.Event), Category: category, Severity: severity, Cause: w.Map, Trace: trace.Into(w.Trail),
		Message: fmt.Sprintf("%s and %s are one map, %s; give each its own copy", strings.Join(names[:len(names)-1], ", "), names[len(names)-1], outcome),
	})
}

// stand returns the first call on the way to a write that passes a map, or else the write's own place.
func stand(s *finding.Set, e *flow.Event) token.Pos {
	for step := e.Trail; step != nil && step.Site.Remote == nil; step = step.Inner {
		call, ok := s.NodeAt(step.Site.Pos).(*ast.CallExpr)
		if ok && len(call.Args) > 0 && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return ssautil.IsMap(s.TypesInfo.TypeOf(arg)) }) {
			return step.Site.Pos
		}
	}
	return e.Stand
}
