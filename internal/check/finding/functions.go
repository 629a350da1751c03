package finding

import (
	"cmp"
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// A Site is an event in the record of its function.
type Site struct {
	Func *flow.Func
	*flow.Event
}

// FuncAt returns the record of the innermost function around pos, or nil.
func (s *Set) FuncAt(pos token.Pos) (innermost *flow.Func) {
	for _, f := range enginepass.Of(s.Pass).Funcs() {
		if syntax := f.SSA.Syntax(); syntax != nil && syntax.Pos() < pos && pos < syntax.End() {
			innermost = f
		}
	}
	return innermost
}

// Record returns the record of one of the package's functions, or nil.
func (s *Set) Record(fn *ssa.Function) *flow.Func {
	s.index()
	if fn == nil {
		return nil
	}
	return s.records[cmp.Or(fn.Origin(), fn)]
}

// CallsOf lists the package's calls that name fn, outside tests.
func (s *Set) CallsOf(fn *ssa.Function) []Site {
	s.index()
	return s.calls[fn]
}

func (s *Set) index() {
	if s.records != nil {
		return
	}
	s.records, s.calls = map[*ssa.Function]*flow.Func{}, map[*ssa.Function][]Site{}
	for _, f := range enginepass.Of(s.Pass).Funcs() {
		if s.records[f.SSA] = f; enginepass.InTestFile(s.Fset, f.SSA.Pos()) {
			continue
		}
		for _, e := range f.Events {
			if e.Kind != flow.Called || e.Repeat {
				continue
			}
			code := e.Call.Code
			if code == nil && e.Call.Target != nil {
				code = e.Call.Target.Func()
			}
			if code != nil {
				code = cmp.Or(code.Origin(), code)
				s.calls[code] = append(s.calls[code], Site{f, e})
			}
		}
	}
}

// InstrAt returns the instruction of type I that f has at pos, or nil.
func InstrAt[I ssa.Instruction](f *flow.Func, pos token.Pos) (none I) {
	for _, block := range f.SSA.Blocks {
		for _, instr := range block.Instrs {
			if found, ok := instr.(I); ok && instr.Pos() == pos {
				return found
			}
		}
	}
	return none
}
