// Package patchbase reports merge patches that are computed against the wrong base.
package patchbase

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

//go:embed doc.md
var doc string

// Analyzer is the patchbase analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "patchbase",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, p := range query.MergePatches(f) {
		// A callee that makes the whole mistake has its own finding.
		if fault, trace := diagnose(p); fault != "" && (p.Own() || trace != nil) {
			s.Add(finding.Finding{Pos: p.Stand, Message: fault, Trace: trace.Into(p.Trail)})
		}
	}
}

// diagnose returns what is wrong with the base, and the steps that made it so.
// There are none if all of them are in the call that patches.
func diagnose(p query.MergePatch) (string, finding.Trace) {
	if p.Base == p.Object {
		return "the base of this patch is the object itself, so the patch is empty; pass a DeepCopy made before the change", finding.From(p.MadeFromObject())
	}
	if copied, ok := p.CopiedAt(p.Base, p.Object); ok && p.Unchanged(p.Object, copied) {
		if changes := p.Changes(p.Base, copied); len(changes) > 0 {
			return reversed(p, changes)
		}
		return late(p, copied)
	}
	if copied, ok := p.CopiedAt(p.Object, p.Base); ok && p.Unchanged(p.Object, copied) {
		return reversed(p, p.Changes(p.Base, copied))
	}
	return shallow(p)
}

// late diagnoses a base that was copied at the given time, and still equals the object.
func late(p query.MergePatch, copied int) (string, finding.Trace) {
	pending := slices.DeleteFunc(p.History.Pending(p.Object, copied, p.Cond), p.MaySend)
	if len(pending) == 0 {
		return "", nil
	}
	return fmt.Sprintf("the base of this patch was copied after the change to %s, so the patch is empty; copy it first", model.Spell(pending[0].Path)), traceOf(p, pending[0])
}

// reversed diagnoses changes that only the base has. It allows for a base that is cleared
// or given old values on purpose, to force a field into the patch.
func reversed(p query.MergePatch, changes []query.Change) (string, finding.Trace) {
	if len(changes) == 0 || len(p.History.Pending(p.Object, p.Time, p.Cond)) > 0 || slices.ContainsFunc(changes, mayForce) {
		return "", nil
	}
	return fmt.Sprintf("only the base of this patch has the change to %s, so the patch undoes it; swap the object and the base", model.Spell(changes[0].Path)), traceOf(p, changes[0])
}

func mayForce(c query.Change) bool {
	if !c.Certain() || len(c.Path) == 0 {
		return true
	}
	v := c.Args[1]
	cleared := v.Kind == summary.Zero && c.Args[0].Field() != nil || v.Kind == summary.Const && v.Text == "" && v.Int == 0
	return cleared || len(c.Path) == 1 && v.Type.Is(summary.Struct)
}

// shallow diagnoses a base that is a plain copy of the struct, where all changes are to maps, slices and pointers that the two share.
func shallow(p query.MergePatch) (string, finding.Trace) {
	writes := p.Base.Writes()
	if len(writes) != 1 || writes[0].Kind != flow.Write || len(p.Base.Written()) > 0 || !p.IsContent(writes[0].Args[1], p.Object, writes[0].Time) {
		return "", nil
	}
	changes := p.Changes(p.Object, writes[0].Time)
	if len(changes) == 0 || slices.ContainsFunc(changes, func(c query.Change) bool { return c.Kind != flow.Write || c.Args[0].Object() == p.Object }) {
		return "", nil
	}
	return fmt.Sprintf("the base of this patch is a shallow copy that shares %s, so the patch is empty; use DeepCopy", model.Spell(changes[0].Path)), traceOf(p, changes[0])
}

func traceOf(p query.MergePatch, c query.Change) finding.Trace {
	// What a function literal of this package changes is out of a callee's sight.
	if c.Instr == p.Instr && (c.Trail == nil || c.Trail.Innermost().Site.Remote != nil) {
		return nil
	}
	return finding.Trace(nil).Into(c.Steps())
}
