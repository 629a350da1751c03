package query

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// sites has the package's calls and writes by position. They tell what a summary does not:
// that a write is a goroutine's, or, in a large helper, that two branches exclude each other.
type sites map[token.Pos]ssa.Instruction

func (s sites) note(e *flow.Event) {
	if e.Own() && e.Instr != nil && e.Instr.Pos().IsValid() {
		s[e.Instr.Pos()] = e.Instr
	}
}

// along lists the instructions of this package that lead to an event.
func (s sites) along(e *flow.Event) []ssa.Instruction {
	instrs := []ssa.Instruction{e.Instr}
	for step := e.Trail; step != nil; step = step.Inner {
		if instr := s[step.Site.Pos]; instr != nil {
			instrs = append(instrs, instr)
		}
	}
	return instrs
}

// Precedes reports whether the code lets a change come before a request, in the same goroutine.
func (p *Package) Precedes(change Change, r model.Request) bool {
	if p.sites == nil {
		p.sites = sites{}
		for _, f := range p.Funcs {
			for e := range f.All(flow.Called, flow.Write) {
				p.sites.note(e)
			}
		}
	}
	s := p.sites
	toRequest := s.along(r.Event)
	return !slices.ContainsFunc(s.along(change.Event), func(from ssa.Instruction) bool {
		if _, spawns := from.(*ssa.Go); spawns {
			return !slices.Contains(toRequest, from)
		}
		return change.Instr == r.Instr && slices.ContainsFunc(toRequest, func(to ssa.Instruction) bool { return neverFollows(to, from) })
	})
}

// neverFollows reports whether two instructions are in one function, and no path leads from the first to the later.
func neverFollows(later, first ssa.Instruction) bool {
	if _, deferred := later.(*ssa.Defer); deferred || later.Parent() != first.Parent() {
		return false
	}
	blocks, seen := []*ssa.BasicBlock{first.Block()}, map[*ssa.BasicBlock]bool{first.Block(): true}
	for i := 0; i < len(blocks) && !seen[later.Block()]; i++ {
		for _, next := range blocks[i].Succs {
			if !seen[next] {
				seen[next], blocks = true, append(blocks, next)
			}
		}
	}
	return !seen[later.Block()]
}
