package lostupdate

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// checkMutate reports what is set before a CreateOrUpdate whose mutate function sets nothing but an owner.
func (c checker) checkMutate(r model.Request) {
	if slices.ContainsFunc(c.Changes(r.Object, r.Time, c.Now(), r.Cond), func(change query.Change) bool {
		return change.Instr == r.Instr && !change.InMetadata(kube.OwnerReferencesField)
	}) || c.RunsUnknownCode(r.Event) {
		return
	}
	report := func(pos token.Pos, path []*flow.Field, trail *flow.Trail) {
		c.findings.Add(finding.Finding{
			Pos: pos, Category: mutate, Cause: r.Event,
			Trace:   finding.Trace(nil).Into(trail).Into(r.Trail).At(r.Stand, "this fetches into the object, and its mutate function sets nothing"),
			Message: fmt.Sprintf("%s is set before %s, so an existing object never gets it; set it in the mutate function", model.Spell(path), c.findings.CallName(r.Stand)),
		})
	}
	changes := c.Pending(r.Object, r.Time, r.Cond)
	switch e, content := c.Built(r); {
	case e == nil || e.Instr == r.Instr:
	case content.Kind == summary.Snapshot:
		changes = append(c.Pending(content.Args[0], e.Time, r.Cond), changes...)
	default:
		if path := c.firstContent(content, nil); path != nil {
			report(ssautil.Pos(e.Instr), path, nil)
		}
	}
	for _, change := range changes {
		if isContent(change.Path) && !change.JudgedInCallee(r) {
			report(change.Entry, change.Path, change.Trail)
		}
	}
}

// isContent reports whether a path leads to something that an existing object is updated with.
func isContent(path []*flow.Field) bool {
	if path[0].Name == model.Meta.Name {
		return len(path) > 1 && (path[1].Name == kube.LabelsField || path[1].Name == kube.AnnotationsField)
	}
	// The content of an Unstructured may be no more than its kind and name.
	return path[0].Name != kube.TypeMetaField && !kube.IsMadeOnce(path[0].Owner.Name) && !path[0].Owner.Named(kube.Unstructured)
}

// checkMutatedStatus reports a status that the mutate function of a CreateOrUpdate sets. CreateOrPatch would send it.
func (c checker) checkMutatedStatus(r model.Request) {
	if call := query.CallOf(c.Func, r.Event); !r.Own() || call == nil || call.Name() != model.CreateOrUpdate || !r.Object.Type.Has(model.StatusSubresource) {
		return
	}
	for _, change := range c.Changes(r.Object, r.Time, c.Now(), r.Cond) {
		if change.Instr == r.Instr && change.Certain() && change.In(kube.StatusField) && c.IsMeant(change, r) && !c.MaySend(change, r, statusEndpoint.receives, c.Now()) {
			c.report(status, r, change, nil, fmt.Sprintf("is lost, since %s %s", r.Verb, statusEndpoint.misdirected))
			return
		}
	}
}

// firstContent returns the path to a field of a literal for which isContent holds, or nil.
func (c checker) firstContent(literal *flow.Value, outer []*flow.Field) []*flow.Field {
	if literal.Kind != summary.Record {
		return nil
	}
	for _, field := range literal.Fields {
		path := append(slices.Clone(outer), field)
		if outer == nil && field.Name == model.Meta.Name {
			path = c.firstContent(c.Part(literal, field), path)
		}
		if path != nil && !field.Ghost() && isContent(path) {
			return path
		}
	}
	return c.firstContent(literal.Args[0], outer)
}
