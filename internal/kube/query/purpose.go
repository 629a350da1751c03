package query

import (
	"regexp"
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

// A Purpose is the evidence that a write to the main endpoint is made for the status alone. One of its fields is set.
type Purpose struct {
	// Change is to the status, and nothing else is pending. It may be an unknown call that is given only the status.
	Change *Change
	// Test compares the status, and decides whether the request is made.
	Test *flow.Event
	// Function says by its name that it writes the status, and sends nothing else.
	Function string
}

// OnlyForStatus tells why a request can have no other purpose than the status. It returns nil if it may have another.
func (h *History) OnlyForStatus(r model.Request) *Purpose {
	if !sendsContentFromHere(r) {
		return nil
	}
	pending := h.Pending(r.Object, r.Time, r.Cond)
	if c := statusOfBareLiteral(r, pending); c != nil {
		return &Purpose{Change: c}
	}
	if h.hasOtherWork(r, Change{Path: []*flow.Field{{Name: kube.StatusField}}}) || h.isSentAsStatus(r, pending) {
		return nil
	}
	test := h.statusTest(r)
	if test != nil && areAllMadeBy(r, pending) {
		return &Purpose{Test: test}
	}
	replaced := h.lastReplaced(r)
	unknown := slices.DeleteFunc(h.Changes(r.Object, replaced, r.Time, r.Cond), func(c Change) bool { return c.Certain() || h.sparesObject(c) })
	if test == nil && mayBePurpose(unknown, pending) {
		return nil
	}
	// All changes are in sight if the function fetches the object, or copies it to change it.
	if len(pending) == 0 && (replaced > 0 || r.Object.Kind == summary.Copy) {
		pending = unknown
	}
	if i := slices.IndexFunc(pending, func(c Change) bool { return h.isStatusChangeFor(r, c) }); i >= 0 {
		return &Purpose{Change: &pending[i]}
	}
	if h.isNamedForStatus() && h.isSoleWrite(r) {
		return &Purpose{Function: h.SSA.Name()}
	}
	return nil
}

// sendsContentFromHere reports whether a request is this package's, and sends the object's content to the main endpoint.
func sendsContentFromHere(r model.Request) bool {
	return (r.Verb == model.Update || r.Verb == model.Patch && r.IsMerge()) && (r.Trail == nil || r.Trail.Innermost().Site.Remote == nil)
}

// areAllMadeBy reports whether the call that makes a request also makes each of the changes.
func areAllMadeBy(r model.Request, changes []Change) bool {
	return !slices.ContainsFunc(changes, func(c Change) bool { return c.Instr != r.Instr })
}

// mayBePurpose reports whether unknown code may have changed more than the status, unless the function's own change comes after it.
func mayBePurpose(unknown, pending []Change) bool {
	return slices.ContainsFunc(unknown, func(c Change) bool {
		return !c.In(kube.StatusField) && (len(pending) == 0 || c.Time > pending[len(pending)-1].Time || !pending[len(pending)-1].Own())
	})
}

// isStatusChangeFor reports whether a change is to the status, and near enough to a request to be what that is made for.
func (h *History) isStatusChangeFor(r model.Request, c Change) bool {
	return c.In(kube.StatusField) && (!c.Certain() || h.IsMeant(c, r)) && !c.JudgedInCallee(r) && c.Async == r.Async &&
		(r.Own() || c.Instr != r.Instr && r.Trail.Len() <= 2 || h.isInOwnText(r))
}

// isNamedForStatus reports whether the function's name says that it writes the status, and no more.
func (h *History) isNamedForStatus() bool {
	return statusWriter.MatchString(h.SSA.Name()) && !twoPurposes.MatchString(h.SSA.Name())
}

// isSoleWrite reports whether the function makes a request itself, and nothing else on its paths may write the status.
func (h *History) isSoleWrite(r model.Request) bool {
	return h.isInOwnText(r) && !h.Escapes(Change{Event: r.Event, Object: r.Object}, r.Cond, h.Now()) &&
		!slices.ContainsFunc(h.Requests, func(other model.Request) bool { return other.WritesStatus() && h.Overlap(other.Cond, r.Cond) })
}

var (
	statusWriter = regexp.MustCompile(`^(?i:update|patch|write|save|persist)\w*Status$`)
	twoPurposes  = regexp.MustCompile(`And|With|From|For|Spec|Meta|Annotation|Label|Finalizer`)
)

// isInOwnText reports whether the function or one of its literals makes the request.
func (h *History) isInOwnText(r model.Request) bool {
	pos, text := r.Steps().Innermost().Site.Pos, h.SSA.Syntax()
	return text != nil && text.Pos() <= pos && pos < text.End()
}

// statusOfBareLiteral returns the status of a literal that has only that, and the metadata of another object.
func statusOfBareLiteral(r model.Request, pending []Change) *Change {
	if r.Verb != model.Update || !r.Own() || r.Object.Kind != summary.Fresh || r.Object.Args[0].Kind != summary.Zero || len(pending) != 2 ||
		!pending[0].In(model.Meta.Name) || len(pending[0].Path) > 1 || !pending[1].In(kube.StatusField) || len(r.Object.Writes()) > 1 {
		return nil
	}
	return &pending[1]
}

// lastReplaced returns the time of the last request that, on all paths to r, has put the server's version into the object, or 0.
func (h *History) lastReplaced(r model.Request) int {
	for _, earlier := range slices.Backward(h.Requests) {
		if earlier.Time < r.Time && earlier.Object == r.Object && earlier.Verb != model.CreateOrUpdate && h.Implies(r.Cond, earlier.Replaces) {
			return earlier.Time
		}
	}
	return 0
}

// sparesObject reports whether c only stands for what a callback may have captured, and that callback is given the status.
func (h *History) sparesObject(c Change) bool {
	return c.Note == flow.Callback && !c.In(kube.StatusField) && slices.ContainsFunc(flow.During(h.Events, 0, c.Time), func(e *flow.Event) bool {
		return e.Instr == c.Instr && e.Kind.IsCallback() && slices.Contains(e.Args, h.Taken(c.Object, kube.StatusField)) && !slices.Contains(e.Args, c.Object)
	})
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
