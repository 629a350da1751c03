package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// Misapplied returns the function's own write of the spec or the status into the configuration of an apply that
// ignores that part, or nil. There is none if the configuration may also go to the other endpoint.
func (h *History) Misapplied(r model.Request) *flow.Event {
	ignored := kube.StatusField
	if r.WritesStatus() {
		ignored = kube.SpecField
	}
	// A configuration that a helper fills may serve both endpoints, in different functions.
	if !r.Own() || r.Object.Kind != summary.Fresh || !r.HasStatusEndpoint(h.Func) || slices.ContainsFunc(h.Events, func(e *flow.Event) bool { return h.sharesConfiguration(e, r) }) {
		return nil
	}
	for _, change := range h.Changes(r.Object, 0, r.Time, r.Cond) {
		if change.Kind == flow.Write && change.Own() && len(change.Path) == 1 && change.In(ignored) {
			if now := h.Load(change.Args[0], r.Time); h.Overlap(r.Cond, h.Nil(now).Not()) {
				return change.Event
			}
		}
	}
	return nil
}

// sharesConfiguration reports whether an event may take the configuration of r to the other endpoint.
func (h *History) sharesConfiguration(e *flow.Event, r model.Request) bool {
	switch e.Kind {
	case model.Requested:
		return model.RequestOf(h.Func, e).WritesStatus() != r.WritesStatus() && h.leadsTo(e.Args[0], r.Object, e)
	case flow.Called:
		if e.Instr == r.Instr || e.Call.Callee != nil && (kube.OpOf(e.Call.Callee) == kube.Configure || kube.OnlyReads(e.Call.Callee)) {
			return false
		}
	case flow.Write:
		return e.Args[0].Root().Kind != summary.Fresh && h.leadsTo(e.Args[1], r.Object, e)
	case flow.Returned, flow.Keep, flow.Deferred:
	default:
		return false
	}
	return slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return !arg.Type.Named("error") && h.leadsTo(arg, r.Object, e) })
}
