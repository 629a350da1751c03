// Package patchbase reports merge patches that are computed against the wrong base.
package patchbase

import (
	_ "embed" // for the doc
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the patchbase analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "patchbase",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	h := model.HistoryOf(f)
	if h == nil {
		return
	}
	for _, r := range h.Requests {
		if r.Base == nil || r.Repeat || r.Base.Kind == summary.Part && r.Base.Field() != nil && r.Base.Field().Ghost() && r.Base != r.Object {
			continue
		}
		if fault, trace := diagnose(h, r); fault != "" && !inCallee(r, trace) {
			s.Add(finding.Finding{Pos: r.Stand, Message: fault, Trace: trace.Into(r.Trail)})
		}
	}
}

func inCallee(r model.Request, trace finding.Trace) bool { return !r.Own() && trace == nil }

// diagnose returns what is wrong with a patch's base, and the steps that made it so.
// There are none if all of them are in the call that patches.
func diagnose(h *model.History, r model.Request) (string, finding.Trace) {
	object, base := r.Object, r.Base
	switch {
	case base == object:
		var trace finding.Trace
		if call := mergeFrom(h, base); call != nil {
			trace = trace.At(call.Stand, "this keeps the pointer, and compares only during Patch")
		}
		return "the base of this patch is the object itself, so the patch is empty; pass a DeepCopy made before the change", trace
	case isCopy(h, base, object):
		if len(h.Changes(object, base.Time-1, r.Time, r.Cond)) > 0 || changesElsewhere(h, base, r) {
			break
		}
		if changed := certain(h.Changes(base, base.Time-1, r.Time, r.Cond)); len(changed) > 0 {
			return onlyBase(h, r, changed)
		}
		if pending := h.Pending(object, base.Time, r.Cond); len(pending) > 0 && len(h.Changes(base, 0, r.Time, r.Cond)) == 0 {
			return fmt.Sprintf("the base of this patch was copied after the change to %s, so the patch is empty; copy it first", finding.Spell(pending[0].Path)), changeTrace(r, pending[0])
		}
	case isCopy(h, object, base):
		changed := certain(h.Changes(base, object.Time-1, r.Time, r.Cond))
		if len(changed) > 0 && len(h.Changes(object, 0, r.Time, r.Cond)) == 0 && !changesElsewhere(h, object, r) {
			return onlyBase(h, r, changed)
		}
	}
	return "", nil
}

func mergeFrom(h *model.History, base *flow.Value) *flow.Event {
	for _, e := range h.Events {
		if e.Kind == flow.Called && e.Call.Callee != nil && (kube.OpOf(e.Call.Callee) == kube.MergeFrom && e.Args[0] == base ||
			e.Call.Summary != nil && len(e.Args) > 1 && slices.Contains(e.Args[slices.Index(e.Args, base)+1:], base)) {
			return e
		}
	}
	return nil
}

// isCopy reports whether v is a copy of original that has not been fetched anew.
func isCopy(h *model.History, v, original *flow.Value) bool {
	return v.Kind == summary.Copy && h.Only(v.Args[0], v.Cond) == original && !slices.ContainsFunc(slices.Concat(v.Writes(), original.Writes()), func(e *flow.Event) bool {
		return e.Kind == flow.Quiet && e.Time > v.Time && slices.ContainsFunc(h.Requests, func(r model.Request) bool { return r.Instr == e.Instr && r.Base == nil })
	})
}

// changesElsewhere reports whether, since the copy, a write went through a reference that may lead into the object.
func changesElsewhere(h *model.History, copied *flow.Value, r model.Request) bool {
	return slices.ContainsFunc(h.Events, func(e *flow.Event) bool {
		if e.Kind != flow.Write && e.Kind != flow.Havoc || e.Time < copied.Time || e.Time > r.Time || !h.Overlap(e.Cond, r.Cond) {
			return false
		}
		object := e.Args[0].Object()
		if object.Kind == summary.Fresh && object.Time > copied.Time || object == copied || object == r.Base {
			return false
		}
		return !slices.ContainsFunc(h.Changes(r.Base, e.Time-1, e.Time+1, r.Cond), model.Change.Certain)
	})
}

func certain(changes []model.Change) []model.Change {
	if slices.ContainsFunc(changes, func(c model.Change) bool { return !c.Certain() || len(c.Path) == 0 }) {
		return nil
	}
	return changes
}

// onlyBase allows for a base that is cleared or given old values on purpose, to force a field into the patch.
func onlyBase(h *model.History, r model.Request, changed []model.Change) (string, finding.Trace) {
	if len(h.Pending(r.Object, r.Time, r.Cond)) > 0 || slices.ContainsFunc(changed, func(c model.Change) bool {
		v := c.Args[1]
		return v.Kind == summary.Zero && c.Args[0].Field() != nil || v.Kind == summary.Const && v.Text == "" && v.Int == 0 || len(c.Path) == 1
	}) {
		return "", nil
	}
	return fmt.Sprintf("only the base of this patch has the change to %s, so the patch undoes it; swap the object and the base", finding.Spell(changed[0].Path)), changeTrace(r, changed[0])
}

func changeTrace(r model.Request, c model.Change) finding.Trace {
	if c.Instr == r.Instr {
		return nil
	}
	return finding.Trace(nil).Into(c.Steps())
}
