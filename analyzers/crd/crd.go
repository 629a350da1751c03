// Package crd reports markers that contradict the Go types.
package crd

import (
	_ "embed" // for the doc
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/declpass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/schema"
)

//go:embed doc.md
var doc string

// Analyzer is the crd analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "crd",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: path}, {Name: defaults}, {Name: noStatus}},
	Requires:   declpass.Requires,
	Run: func(pass *analysis.Pass) {
		checkMarkers(pass)
		finding.Check(pass, checkStatusWrites)
	},
})

const (
	path     = "path"
	defaults = "default"
	noStatus = "nostatus"
)

// harms have the subject and the reason of a fault put into their messages.
var harms = map[schema.Use]struct {
	category string
	severity rule.Severity
	message  string
}{
	schema.Column:      {path, rule.Warning, "the column for %s is always empty, since %s"},
	schema.Selectable:  {path, rule.Error, "the server refuses the CRD for its selectable field %s, since %s"},
	schema.ScaleSpec:   {path, rule.Error, "scaling by %s has no effect, since %s"},
	schema.ScaleStatus: {path, rule.Warning, "the scale subresource finds nothing at %s, since %s"},
	schema.Default:     {defaults, rule.Error, "the server refuses the CRD for the default of %s, since %s"},
}

func checkMarkers(pass *analysis.Pass) {
	for _, fault := range declpass.Of(pass).Faults {
		harm := harms[fault.Use]
		finding.Report(pass, finding.Declared{
			Node: fault.Marker, Category: harm.category, Severity: harm.severity, Message: fmt.Sprintf(harm.message, fault.Subject, fault.Reason),
			Origin: fault.Declared, Because: "it is declared here",
		})
	}
}

func checkStatusWrites(s *finding.Set, f *flow.Func) {
	for _, r := range query.RefusedStatusWrites(f) {
		pos := ssautil.Pos(r.Instr)
		s.Add(finding.Finding{
			Pos: pos, Category: noStatus, Trace: finding.Trace(nil).Into(r.Trail), Misuse: summary.Site{Pos: pos},
			Message: fmt.Sprintf("%s has no status subresource, so %s always fails with NotFound; mark the type +kubebuilder:subresource:status",
				model.ShortName(r.Object.Type), r.Verb),
		})
	}
}
