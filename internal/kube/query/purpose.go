package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// HasStatusEndpoint reports whether a type has the status subresource, by its markers or because the package writes to that.
func (p *Package) HasStatusEndpoint(t *flow.Type) bool {
	if p.statusWritten == nil {
		p.statusWritten = map[string]bool{}
		for _, f := range p.Funcs {
			for e := range f.All(model.Requested) {
				if object := e.Args[0].Type; object.Is(summary.Pointer) && !object.Named(kube.Unstructured) && (model.Request{Verb: e.Note}).WritesStatus() {
					p.statusWritten[object.Name] = true
				}
			}
		}
	}
	return t.Has(model.StatusSubresource) || t.Has(model.Object) && !t.Has(model.NoStatusSubresource) && p.statusWritten[t.Name]
}

// OnlyForStatus tells why a write to the main endpoint can have no other purpose than the status: a change to that is
// all that is pending, or a comparison of it decides whether the request is made. It returns nils if it may have another.
func (h *History) OnlyForStatus(r model.Request) (change *Change, test *flow.Event) {
	if r.Verb != model.Update && (r.Verb != model.Patch || r.Base == nil || r.Base.Kind == summary.Part) || r.Trail != nil && r.Trail.Innermost().Site.Remote != nil {
		return nil, nil
	}
	pending := h.Pending(r.Object, r.Time, r.Cond)
	if h.hasOtherWork(r, Change{Path: []*flow.Field{{Name: kube.StatusField}}}) || h.isSentAsStatus(r, pending) {
		return nil, nil
	}
	if test = h.statusTest(r); test != nil && !slices.ContainsFunc(pending, func(c Change) bool { return c.Instr != r.Instr }) {
		return nil, test
	}
	// What unknown code has done to the object may be the purpose.
	if test == nil && slices.ContainsFunc(h.Changes(r.Object, 0, r.Time, r.Cond), func(c Change) bool {
		return !c.Certain() && !c.In(kube.StatusField) && (len(pending) == 0 || c.Time > pending[len(pending)-1].Time || !pending[len(pending)-1].Own())
	}) {
		return nil, nil
	}
	for _, c := range pending {
		if c.In(kube.StatusField) && h.IsMeant(c, r) && !c.JudgedInCallee(r) && c.Async == r.Async && (r.Own() || c.Instr != r.Instr && r.Trail.Len() <= 2) {
			return &c, nil
		}
	}
	return nil, nil
}

// isSentAsStatus reports whether a status write follows that has a pending change, or a new one to the same field.
func (h *History) isSentAsStatus(r model.Request, pending []Change) bool {
	return slices.ContainsFunc(h.Requests, func(later model.Request) bool {
		if later.Time <= r.Time || !later.WritesStatus() || !h.Overlap(later.Cond, r.Cond) {
			return false
		}
		next := h.Pending(later.Object, later.Time, h.And(later.Cond, r.Cond))
		return len(pending) == 0 || len(next) == 0 || r.Replaces == bdd.False && later.Object == r.Object ||
			!slices.ContainsFunc(pending, func(c Change) bool { return !slices.ContainsFunc(next, c.Touches) })
	})
}

// statusTest returns the call of a predicate on the whole status of the object and another, on which the request depends.
func (h *History) statusTest(r model.Request) *flow.Event {
	status := h.Taken(r.Object, kube.StatusField)
	if status == nil {
		return nil
	}
	for _, e := range slices.Backward(flow.During(h.Events, 0, r.Time)) {
		if e.Kind != flow.Called || e.Call.Result == nil || !e.Call.Result.Type.Is(summary.Bool) || e.Call.Signature.Results().Len() != 1 {
			continue
		}
		i := slices.IndexFunc(e.Args, func(arg *flow.Value) bool {
			return arg == status || arg.Kind == summary.Snapshot && arg.Args[0] == status || arg == h.Narrow(h.Load(status, e.Time), e.Cond)
		})
		if i < 0 || e.Args[i].Type == nil || !slices.ContainsFunc(e.Args, func(other *flow.Value) bool { return other != e.Args[i] && other.Type.Named(e.Args[i].Type.Name) }) {
			continue
		}
		if verdict := h.Holds(e.Call.Result); e.Cond != r.Cond && (h.Implies(r.Cond, verdict) || h.Implies(r.Cond, verdict.Not())) && !h.Implies(e.Cond, verdict) && !h.Implies(e.Cond, verdict.Not()) {
			return e
		}
	}
	return nil
}
