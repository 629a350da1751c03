package enginepass

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

const (
	// smallCycle is the most functions that are worked out from "never returns", in at most maxRounds.
	smallCycle, maxRounds = 6, 4
	// maxContexts is the most executions of one function for particular callers, and maxNesting of those within each other.
	maxContexts, maxNesting = 24, 5
)

// A scheduler is the flow.Program of a package. It executes a function when its summary is first needed.
//
// In a cycle of calls, the call that closes it is unknown at first. A small cycle then starts again from
// summaries that never return, and grows them until they show nothing new. A large one runs once more.
type scheduler struct {
	source     *source
	facts      *facts
	library    flow.Library
	calls      *calls.Index
	executions map[*ssa.Function]*execution
	active     []*execution
	cycle      []*execution // finished, but waiting for a function that is still active
	nesting    int
	// informed has the functions that are called through a value. It is false if some call's objects are unknown.
	informed map[*ssa.Function]bool
}

type execution struct {
	fn      *ssa.Function
	record  *flow.Func
	summary *summary.Summary
	err     error
	// special are the executions for particular callers.
	special []*flow.Func
	// depth is its place among the active, and lowest that of the outermost one that it calls back.
	depth, lowest          int
	done, recursive, inUse bool
}

func newScheduler(source *source, facts *facts, library flow.Library) *scheduler {
	return &scheduler{
		source: source, facts: facts, library: library, calls: calls.New(source.pkg, source.funcs, facts.imports(source)),
		executions: map[*ssa.Function]*execution{}, informed: map[*ssa.Function]bool{},
	}
}

// Calls implements flow.Program.
func (s *scheduler) Calls() *calls.Index { return s.calls }

// Summary implements flow.Program.
func (s *scheduler) Summary(code *ssa.Function, object *types.Func) *summary.Summary {
	if code = ssautil.Generic(code); s.executes(code) {
		return s.execution(code).summary
	}
	if object == nil || code.Signature.Recv() == nil != (object.Signature().Recv() == nil) {
		return nil
	}
	return s.facts.imported(object.Origin())
}

// executes reports whether code is the package's, or a wrapper that go/ssa has made for an own method.
func (s *scheduler) executes(code *ssa.Function) bool {
	if _, own := s.source.generated[code]; own || code.Syntax() != nil || code.Blocks == nil {
		return own
	}
	method, ok := code.Object().(*types.Func)
	return ok && s.calls.IsOwn(method)
}

// Specialise implements flow.Program.
func (s *scheduler) Specialise(code *ssa.Function, context *flow.Context) *summary.Summary {
	e := s.executions[ssautil.Generic(code)]
	if e == nil || !e.done || e.inUse || e.recursive {
		return nil
	}
	if i := slices.IndexFunc(e.special, context.Fits); i >= 0 {
		return e.special[i].Summary
	}
	if len(e.special) >= maxContexts || s.nesting >= maxNesting {
		return nil
	}
	s.nesting, e.inUse = s.nesting+1, true
	record, err := flow.Execute(e.fn, flow.Known, s.library, s, context)
	if s.nesting, e.inUse = s.nesting-1, false; err != nil {
		return nil
	}
	e.special = append(e.special, record)
	return record.Summary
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
	members := slices.Clone(s.cycle[waiting:])
	s.cycle = s.cycle[:waiting]
	for _, member := range members {
		member.done, member.recursive = true, e.recursive
	}
	switch {
	case !e.recursive:
	case len(members) <= smallCycle && !slices.ContainsFunc(members, isCostly):
		s.solve(members)
	default:
		for _, member := range members {
			if !isCostly(member) {
				s.attempt(member)
			}
		}
	}
}

func isCostly(e *execution) bool {
	const manyEvents = 500
	return e.err != nil || e.record.Hears != flow.Everything || len(e.record.Events) > manyEvents
}

func (s *scheduler) solve(members []*execution) {
	for _, member := range members {
		member.summary = &summary.Summary{Params: len(member.fn.Params), Partial: true, Strays: true}
	}
	for round, grows := 0, true; grows && round < maxRounds; round++ {
		grows = false
		for _, member := range members {
			before := member.summary
			if s.attempt(member); member.summary != nil {
				member.summary.Partial = true
				grows = grows || before == nil || round == 0 || before.Returns == 0 || kindsOf(before) != kindsOf(member.summary)
			}
		}
	}
	for _, member := range members {
		if member.summary != nil {
			member.summary.Partial = false
		}
	}
}

// kindsOf counts the sorts of steps and origins in a summary. Further rounds only repeat them at other depths.
func kindsOf(s *summary.Summary) int {
	kinds := map[[2]any]bool{}
	for _, step := range s.Steps {
		kinds[[2]any{step.Kind, step.Stand}] = true
	}
	for _, n := range s.Nodes {
		if origin := n.Trail.Innermost(); origin != nil {
			kinds[[2]any{n.Tag, origin.Site.Pos}] = true
		}
	}
	return len(kinds)
}

func (s *scheduler) attempt(e *execution) {

	if record, err := flow.Execute(e.fn, s.callers(e.fn), s.library, s, nil); err != nil {
		e.summary, e.err = nil, err
	} else {
		e.record, e.summary, e.err = record, record.Summary, nil
	}
}
