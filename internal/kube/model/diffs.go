package model

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// targetField holds the object that the body of a merge patch leads to, as baseField does the one that it starts from.
var targetField = ghost("target", pointerType)

// diff computes the body of a merge patch from the JSON of two objects.
func (m modelled) diff() *flow.Value {
	body := m.Compute(flow.Opaque, m.Call, m.Args[:2]...)
	if base, target := m.marshalled(m.Args[0]), m.marshalled(m.Args[1]); base != nil && target != nil {
		body = m.Record(body, []*flow.Field{baseField, targetField}, base, target)
	}
	return m.Tuple(body, m.errorUnless(m.Maybe()))
}

// marshalled returns the object that data is the JSON of, if nothing has been changed since. Otherwise it returns nil.
func (m modelled) marshalled(data *flow.Value) *flow.Value {
	if data = m.Only(data, m.Path()); data == nil || data.Tag != flow.Mixed || data.Text != "Marshal" || !data.Args[0].Type.Has(Object) || !m.isStillAsAt(data.Time) {
		return nil
	}
	return data.Args[0]
}

func (m modelled) isStillAsAt(time int) bool {
	return !slices.ContainsFunc(flow.During(m.Events, time, m.Now()), func(e *flow.Event) bool {
		changes := e.Kind == flow.Write || e.Kind == flow.Quiet || e.Kind == flow.Foreign || e.Kind == flow.Havoc || e.Kind == flow.Hidden
		return changes && (e.Args[0].Root().Kind != summary.Fresh || e.Args[0].Root().Time < time)
	})
}

func (m modelled) rawPatch() *flow.Value {
	body := m.Only(m.Args[1], m.Path())
	if body == nil || body.Kind != summary.Record || !m.isStillAsAt(body.Time) {
		return nil
	}
	return m.Record(m.Something(m.resultType(0)), []*flow.Field{baseField, targetField, lockedField}, m.Part(body, baseField), m.Part(body, targetField), m.Bool(truth(false)))
}

// baseOf returns what a patch for an object is computed against.
func (m modelled) baseOf(patch, object *flow.Value) *flow.Value {
	if target := m.Part(patch, targetField); patch.Kind == summary.Record && slices.Contains(patch.Fields, targetField) && target != object {
		return m.Unknown(pointerType)
	}
	return m.Part(patch, baseField)
}

// sendDiff notes the Patch of a generated client whose body is the difference between two objects.
func (m modelled) sendDiff() {
	args, verb := m.spread(), Patch
	i := slices.IndexFunc(args, func(arg *flow.Value) bool {
		return arg.Kind == summary.Record && slices.Contains(arg.Fields, targetField)
	})
	if i < 0 || !m.isStillAsAt(args[i].Time) {
		return
	}
	if subresources := args[min(i+2, len(args)):]; len(subresources) == 1 && subresources[0] == m.String(kube.StatusName) {
		verb = PatchStatus
	} else if len(subresources) > 0 {
		return
	}
	no := m.Bool(truth(false))
	m.EmitNote(Requested, verb, m.Part(args[i], targetField), no, m.Part(args[i], baseField), no)
}
