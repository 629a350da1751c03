// Package jsonpatch reports RFC 6902 patches that cannot apply as meant.
package jsonpatch

import (
	_ "embed" // for the doc
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/patches"
)

//go:embed doc.md
var doc string

// Analyzer is the jsonpatch analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "jsonpatch",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: shift}, {Name: escape}, {Name: missing}, {Name: syntax}},
	Requires:   enginepass.Requires,
	Run:        func(pass *analysis.Pass) { finding.Check(pass, check) },
})

const (
	shift   = "shift"
	escape  = "escape"
	missing = "missing"
	syntax  = "syntax"
)

// A fault is what is wrong with an op. It has no message if nothing is.
type fault struct {
	message string
	trace   finding.Trace
}

// judges look at the i-th op of a patch. The first fault stands for all.
var judges = []struct {
	category string
	judge    func(s *finding.Set, p patches.Patch, i int) fault
}{{syntax, judgeSyntax}, {escape, judgeEscape}, {missing, judgeMissing}, {shift, judgeShift}}

func check(s *finding.Set, _ *flow.Func) {
	for _, p := range patches.Find(s.Scope) {
		if p.Invalid != nil {
			s.Add(finding.Finding{Pos: p.Pos, Category: syntax, Message: fmt.Sprintf("this is no valid JSON patch, so it is rejected: %v", p.Invalid)})
		}
		for i, o := range p.Ops {
			for _, j := range judges {
				if found := j.judge(s, p, i); found.message != "" {
					s.Add(finding.Finding{Pos: o.Pos, Category: j.category, Message: found.message, Trace: found.trace})
					break
				}
			}
		}
	}
}
