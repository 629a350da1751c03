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
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the patchbase analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "patchbase",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      run,
})

func run(pass *analysis.Pass) {
	changed := changedBefore{}
	noteChanges := func(_ *finding.Set, f *flow.Func) {
		for _, p := range patchesOf(f) {
			changed.note(p)
		}
	}
	check := func(s *finding.Set, f *flow.Func) {
		for _, p := range patchesOf(f) {
			// A callee that makes the whole mistake has its own finding.
			if fault, trace := p.diagnose(); fault != "" && (p.Own() || trace != nil) && !changed.hides(p) {
				s.Add(finding.Finding{Pos: p.Stand, Message: fault, Trace: trace.Into(p.Trail)})
			}
		}
	}
	finding.Check(pass, noteChanges, check)
}

func patchesOf(f *flow.Func) (patches []patch) {
	h := model.HistoryOf(f)
	if h == nil {
		return nil
	}
	for _, r := range h.Requests {
		if r.Base != nil && !r.Repeat {
			patches = append(patches, patch{h, r})
		}
	}
	return patches
}

// A patch is a request with a base, in the history of its function.
type patch struct {
	h *model.History
	model.Request
}

// diagnose returns what is wrong with the base, and the steps that made it so.
// There are none if all of them are in the call that patches.
func (p patch) diagnose() (string, finding.Trace) {
	if p.Base == p.Object {
		return "the base of this patch is the object itself, so the patch is empty; pass a DeepCopy made before the change", p.madeFromObject()
	}
	if copied, ok := p.copiedAt(p.Base, p.Object); ok && p.unchanged(p.Object, copied) {
		if changes := p.changes(p.Base, copied); len(changes) > 0 {
			return p.reversed(changes)
		}
		return p.late(copied)
	}
	if copied, ok := p.copiedAt(p.Object, p.Base); ok && p.unchanged(p.Object, copied) {
		return p.reversed(p.changes(p.Base, copied))
	}
	return p.shallow()
}

// madeFromObject returns the step that makes the object its own base.
func (p patch) madeFromObject() finding.Trace {
	for _, e := range slices.Backward(flow.During(p.h.Events, 0, p.Time)) {
		if e.Kind != flow.Called || e.Call.Callee == nil {
			continue
		}
		first := slices.Index(e.Args, p.Object)
		switch {
		case first < 0:
		case kube.OpOf(e.Call.Callee) == kube.MergeFrom:
			return finding.Trace(nil).At(e.Stand, "this keeps the pointer, and compares only during Patch")
		case e.Instr == p.Instr && slices.Contains(e.Args[first+1:], p.Object):
			return finding.Trace(nil).At(e.Stand, "this passes one object as both")
		case e.Instr != p.Instr && e.Call.Summary != nil && e.Call.Signature.Results().Len() == 1 && kube.TypeName(e.Call.Signature.Results().At(0).Type()) == kube.Client+".Patch":
			return finding.Trace(nil).At(e.Stand, "this keeps the pointer, and compares only during Patch")
		}
	}
	return nil
}

// late diagnoses a base that was copied at the given time, and still equals the object.
func (p patch) late(copied int) (string, finding.Trace) {
	pending := slices.DeleteFunc(p.h.Pending(p.Object, copied, p.Cond), p.maySend)
	if len(pending) == 0 {
		return "", nil
	}
	return fmt.Sprintf("the base of this patch was copied after the change to %s, so the patch is empty; copy it first", finding.Spell(pending[0].Path)), p.trace(pending[0])
}

// reversed diagnoses changes that only the base has. It allows for a base that is cleared
// or given old values on purpose, to force a field into the patch.
func (p patch) reversed(changes []model.Change) (string, finding.Trace) {
	if len(changes) == 0 || len(p.h.Pending(p.Object, p.Time, p.Cond)) > 0 || slices.ContainsFunc(changes, mayForce) {
		return "", nil
	}
	return fmt.Sprintf("only the base of this patch has the change to %s, so the patch undoes it; swap the object and the base", finding.Spell(changes[0].Path)), p.trace(changes[0])
}

func mayForce(c model.Change) bool {
	if !c.Certain() || len(c.Path) == 0 {
		return true
	}
	v := c.Args[1]
	cleared := v.Kind == summary.Zero && c.Args[0].Field() != nil || v.Kind == summary.Const && v.Text == "" && v.Int == 0
	return cleared || len(c.Path) == 1 && v.Type.Is(summary.Struct)
}

// shallow diagnoses a base that is a plain copy of the struct, where all changes are to maps, slices and pointers that the two share.
func (p patch) shallow() (string, finding.Trace) {
	writes := p.Base.Writes()
	if len(writes) != 1 || writes[0].Kind != flow.Write || len(p.Base.Written()) > 0 || !p.isContent(writes[0].Args[1], p.Object, writes[0].Time) {
		return "", nil
	}
	changes := p.changes(p.Object, writes[0].Time)
	if len(changes) == 0 || slices.ContainsFunc(changes, func(c model.Change) bool { return c.Kind != flow.Write || c.Args[0].Object() == p.Object }) {
		return "", nil
	}
	return fmt.Sprintf("the base of this patch is a shallow copy that shares %s, so the patch is empty; use DeepCopy", finding.Spell(changes[0].Path)), p.trace(changes[0])
}

func (p patch) trace(c model.Change) finding.Trace {
	// What a function literal of this package changes is out of a callee's sight.
	if c.Instr == p.Instr && (c.Trail == nil || c.Trail.Innermost().Site.Remote != nil) {
		return nil
	}
	return finding.Trace(nil).Into(c.Steps())
}
