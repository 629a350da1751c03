package enginepass

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A scheduler executes a function when its summary is first needed.
//
// In a cycle of calls, the call that closes it is unknown at first. The cycle then runs
// once more with those summaries. More rounds would only unroll it further: a summary
// shows real paths, so it grows with each round and needs no fixed point to be right.
type scheduler struct {
	source     *source
	facts      *facts
	library    flow.Library
	calls      *calls.Index
	executions map[*ssa.Function]*execution
	active     []*execution
	cycle      []*execution // finished, but waiting for a function that is still active
}

type execution struct {
	fn      *ssa.Function
	record  *flow.Func
	summary *summary.Summary
	err     error
	// depth is its place among the active, and lowest that of the outermost one that it calls back.
	depth, lowest   int
	done, recursive bool
}

func newScheduler(source *source, facts *facts, library flow.Library) *scheduler {
	return &scheduler{source: source, facts: facts, library: library, calls: calls.New(source.pkg, source.funcs), executions: map[*ssa.Function]*execution{}}
}

// summary is a flow.Summaries.
func (s *scheduler) summary(code *ssa.Function, object *types.Func) *summary.Summary {
	if origin := code.Origin(); origin != nil {
		code = origin
	}
	if _, own := s.source.generated[code]; own {
		return s.execution(code).summary
	}
	if object == nil || code.Signature.Recv() == nil != (object.Signature().Recv() == nil) {
		return nil
	}
	return s.facts.imported(object.Origin())
}

func (s *scheduler) execution(fn *ssa.Function) *execution {
	e := s.executions[fn]
	if e == nil {
		e = &execution{fn: fn, depth: len(s.active), lowest: len(s.active)}
		s.executions[fn] = e
		s.execute(e)
	} else if !e.done {
		e.recursive = true
	}
	if !e.done && len(s.active) > 0 {
		caller := s.active[len(s.active)-1]
		caller.lowest = min(caller.lowest, e.lowest)
	}
	return e
}

func (s *scheduler) execute(e *execution) {
	waiting := len(s.cycle)
	s.active = append(s.active, e)
	s.attempt(e)
	s.active = s.active[:e.depth]
	if s.cycle = append(s.cycle, e); e.lowest < e.depth {
		return
	}
	members := append([]*execution(nil), s.cycle[waiting:]...)
	s.cycle = s.cycle[:waiting]
	for _, member := range members {
		member.done = true
	}
	if e.recursive {
		for _, member := range members {
			s.attempt(member)
		}
	}
}

func (s *scheduler) attempt(e *execution) {
	e.record, e.summary, e.err = flow.Execute(e.fn, s.callers(e.fn), s.library, s.summary)
}

func (s *scheduler) callers(fn *ssa.Function) flow.Callers {
	stored, passed := s.calls.Escapes(fn)
	if stored {
		return flow.Anyone
	}
	for _, arg := range passed {
		object, _ := arg.Callee.Object().(*types.Func)
		if callee := s.summary(arg.Callee, object); callee == nil || !flow.Invokes(callee, arg.Index) {
			return flow.Anyone
		}
	}
	switch {
	case fn.Signature.Recv() == nil || !fn.Object().Exported():
		return flow.Known
	case s.calls.Implements(fn):
		return flow.Dispatched
	}
	return flow.Anyone
}
