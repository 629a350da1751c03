package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// IsWatched reports whether a deferred function or a caller looks at the results, and would see others after a fix.
func (r *Reconciler) IsWatched() bool {
	for _, block := range r.SSA.Blocks {
		for _, instr := range block.Instrs {
			if variable, ok := instr.(*ssa.Alloc); ok && variable.Heap && r.isResult(variable.Pos()) {
				return true
			}
		}
	}
	if r.workers == nil {
		return len(r.pkg.CallsOf(r.SSA)) > 0
	}
	return slices.ContainsFunc(r.workers, func(worker *flow.Func) bool {
		return slices.ContainsFunc(worker.Events, func(e *flow.Event) bool {
			return e.Kind == flow.Called && e.Call.Callee != nil && kube.OpOf(e.Call.Callee) == kube.IsNotFound
		})
	})
}

func (r *Reconciler) isResult(pos token.Pos) bool {
	for result := range r.SSA.Signature.Results().Variables() {
		if result.Pos() == pos {
			return true
		}
	}
	return false
}

// OnlyMeansGone reports whether each NotFound that a return can give says that the reconciled object is gone,
// and nothing else, and whether nothing asks for a requeue beside it.
func (r *Reconciler) OnlyMeansGone(returned *flow.Event, escapes []model.NotFound) bool {
	err := returned.Args[len(returned.Args)-1]
	places, complete := FailedRequests(r.Func, err, returned.Cond, r.pkg.Record)
	return complete && r.RanAll() && len(escapes) == len(model.NotFounds(r.Func, err, returned.Cond)) &&
		!slices.ContainsFunc(escapes, func(e model.NotFound) bool {
			return !r.Concerns(e) || !r.Every(e.Name, e.Cond, func(c flow.Case) bool { return r.byRequest(c.Value, c.Cond) }) || e.Flattened != nil || !r.inRequestNamespace(e) || r.requeues(returned, e.Cond) || !hasEndpoint(r.Func, e) && !hasEndpoint(r.pkg.FuncAt(e.Origin.Trail.Innermost().Site.Pos), e)
		}) &&
		!slices.ContainsFunc(places, func(pos token.Pos) bool {
			return !slices.ContainsFunc(escapes, func(e model.NotFound) bool { return e.Origin.Trail.Innermost().Site.Pos == pos })
		})
}

// inRequestNamespace tells the reconciled object from its namesake in another namespace.
func (r *Reconciler) inRequestNamespace(e model.NotFound) bool {
	return r.Every(e.Namespace, e.Cond, func(c flow.Case) bool {
		return c.Value.Kind == summary.Zero || c.Value == r.String("") || keyIn(r.Func, c.Value, c.Cond) == r.request
	})
}

// hasEndpoint reports whether f knows a request to go where the server has something. The write
// to a subresource that the type lacks always ends in NotFound, which is then the only sign of it.
func hasEndpoint(f *flow.Func, e model.NotFound) bool {
	return e.Verb == model.Get || f != nil && slices.ContainsFunc(f.Events, func(request *flow.Event) bool {
		if request.Kind != model.Requested || request.Steps().Innermost().Site != e.Origin.Trail.Innermost().Site {
			return false
		}
		write := model.RequestOf(f, request)
		return !write.WritesStatus() || write.Object.Type.Has(model.StatusSubresource)
	})
}

// requeues reports whether a return may have another result than the zero value where under holds.
func (r *Reconciler) requeues(returned *flow.Event, under flow.Cond) bool {
	return slices.ContainsFunc(returned.Args[:len(returned.Args)-1], func(result *flow.Value) bool {
		return !r.Every(result, r.And(returned.Cond, under), func(c flow.Case) bool { return c.Value.Kind == summary.Zero })
	})
}

// MayGoOn reports whether a Delete's NotFound can count as success: nothing else tells the two
// apart, and success does not poll an object that is gone.
func (r *Reconciler) MayGoOn(returned *flow.Event, e model.NotFound) bool {
	holds := func(err *flow.Value) bool {
		return slices.ContainsFunc(model.NotFounds(r.Func, err, bdd.True), func(found model.NotFound) bool { return found.Origin == e.Origin })
	}
	fetched := slices.ContainsFunc(flow.During(r.Events, 0, e.Origin.Time), func(get *flow.Event) bool {
		return get.Kind == model.Requested && get.Note == model.Get && r.Implies(e.Cond, get.Cond)
	})
	return !r.requeues(returned, e.Cond) && !slices.ContainsFunc(flow.During(r.Events, e.Origin.Time, r.Now()), func(later *flow.Event) bool {
		switch later.Kind {
		case flow.Returned:
			return !fetched && r.requeues(later, r.And(e.Origin.Cond, r.Nil(later.Args[len(later.Args)-1])))
		case flow.Called:
			callee := later.Call.Callee
			return slices.ContainsFunc(later.Args, holds) && (callee == nil || !kube.Reports(callee) && !kube.WrapsError(callee))
		case model.Tested, flow.Keep:
			return holds(later.Args[0])
		}
		return false
	})
}
