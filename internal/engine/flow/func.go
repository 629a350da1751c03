// Package flow executes a function symbolically, once, on all its paths together.
//
// The result is a list of events, each with the exact condition under which it happens,
// and a memory that can be read as of any event. Values are terms over the function's
// inputs, so o.Labels is one value however often go/ssa loads it. Paths are given up
// rather than merged: what the engine shows is on a real path, and what it doesn't know
// is Unknown.
//
// Loops are unrolled (passes.go), and lists are known by their elements (lists.go). A call
// through an interface or a function value is split by what it can run (targets.go). Where
// only its callers know that, a function is executed again for each of them (shapes.go).
//
// The package knows no library. A Library tells it what calls do.
package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Library gives meaning to what lies outside one function.
type Library interface {
	// Type and Field describe types, and the index-th field of a struct type.
	Type(t types.Type) *Type
	Field(owner types.Type, index int) *Field
	// Call performs a modelled call. It reports false for any other.
	Call(f *Func, call *Call) (result *Value, modelled bool)
	// Harmless reports whether a call neither changes nor keeps its arguments.
	Harmless(call *Call) bool
	// Describes reports whether the library knows a function by its name, so that no code counts.
	Describes(callee types.Object) bool
	// Name returns that of a function as users would tell the library about it.
	Name(callee types.Object) string
	// Boxed returns what v, of type from, becomes in an interface of type to.
	Boxed(f *Func, v *Value, from, to types.Type) *Value
	// Observe sees each event as it happens, also those replayed from callees.
	Observe(f *Func, e *Event)
	// Forwarded returns a need on the given input as callers should hear of it, or nil.
	Forwarded(f *Func, e *Event, input *Value) *Event
	// Relies reports whether reading place, for the uses that loaded has, is worth an event.
	Relies(place *Value, loaded ssa.Value) bool
	// Spells reports whether callers are to see the pieces of a string that is put together.
	Spells(text *Value) bool

	// Walks and Iterates return the Walks of a loop over a map or a slice, and over a function.
	Walks(f *Func, collection *Value, isMap bool) *Value
	Iterates(f *Func, iterator *Value) *Value
	// Accumulates returns what takes the place of v, which replaces old in a loop that has Walks.
	Accumulates(f *Func, v *Value, loop *Loop, changes ChangeList, old ...*Value) *Value
	// Fills is told of a slice whose next element each pass of such a loop sets.
	Fills(f *Func, slice *Value)
}

// Summaries finds the summary of a function, given by its code or else by its object.
// It returns nil if there is none.
type Summaries func(code *ssa.Function, object *types.Func) *summary.Summary

// A Program is the own code around a function.
type Program interface {
	// Summary is a Summaries.
	Summary(code *ssa.Function, object *types.Func) *summary.Summary
	// Specialise returns the summary of a function in a context, or nil.
	Specialise(code *ssa.Function, context *Context) *summary.Summary
	Calls() *calls.Index
	// Reach is told of each call of a function through a value, and whether the objects that it gets are known.
	Reach(code *ssa.Function, informed bool)
}

// Callers says what is known about who calls a function.
type Callers uint8

const (
	// Known callers are all in sight, and replay the function's summary.
	Known Callers = iota
	// Dispatched calls go through an interface of the project's own.
	Dispatched
	// Anyone may call an exported method, or a function that is used as a value.
	Anyone
)

// Hearing says how much of its callees an execution takes in. Less gets a function under the work limit.
type Hearing uint8

const (
	// Everything is all that their summaries have.
	Everything Hearing = iota
	// Effects leaves out their needs but for map writes, and runs each loop once.
	Effects
	// Nothing takes them as unknown.
	Nothing
)

// A Func is a function being executed, and afterwards the record of that.
// Its methods extend the record as they are asked, so they are not safe for concurrent use.
type Func struct {
	*bdd.Table
	SSA     *ssa.Function
	Callers Callers
	Hears   Hearing
	// Inputs are the receiver, the parameters and the captured variables.
	Inputs []*Value
	Events []*Event
	// Summary is what callers get to know.
	Summary *summary.Summary

	lib     Library
	program Program
	context *Context
	// asks are the inputs that decide what the function calls.
	asks []*Value

	path   Cond // the condition of the current point
	clock  int
	instr  ssa.Instruction
	loop   *Loop
	repeat bool
	async  bool
	acts   bool // something happened that events don't show
	// strays are the instructions that may change memory unseen, and reached the blocks that have run.
	strays    []ssa.Instruction
	reached   []bool
	unreached bool
	registers map[ssa.Value]*register
	// blurring is the note of the Havoc events that are being made.
	blurring string
	// taints are the trails of all that the function has made or been handed.
	taints []*Trail
	// plain is set while no value has had a type with traits, or been a mark of the library's.
	plain bool

	invoking    int
	values      int
	children    map[childKey]*Value
	shared      map[sharedKey]*Value
	repeated    map[callKey]*repeatedCall
	tests       map[testKey]Cond
	nilTests    map[*Value][]*Event
	atoms       []atom
	examples    int
	standIns    map[Cond]Cond
	definitions map[bdd.Var]bdd.Definition
	inherited   map[token.Pos][]bdd.Var
	reserveUsed int
	hasVague    bool
}

// Open reports whether the function's callers can't be known.
func (f *Func) Open() bool { return f.Callers != Known }

// Path returns the condition under which execution is at the current point.
func (f *Func) Path() Cond { return f.path }

// Current returns the instruction that is being executed.
func (f *Func) Current() ssa.Instruction { return f.instr }

// Now returns a time after every event so far.
func (f *Func) Now() int { return f.clock + 1 }

// Loop returns the innermost loop around the current point, or nil.
func (f *Func) Loop() *Loop { return f.loop }

// Acts records that the function does something that no event shows.
func (f *Func) Acts() {
	f.acts = true
	f.Strays()
}

// Strays records that memory may change at the current instruction in a way that no event shows.
func (f *Func) Strays() {
	if last := len(f.strays) - 1; last < 0 || f.strays[last] != f.instr {
		f.strays = append(f.strays, f.instr)
	}
}

// Stop ends the current path.
func (f *Func) Stop() { f.path = bdd.False }

// When runs do on the part of the current path where c holds.
func (f *Func) When(c Cond, do func()) {
	outer := f.path
	inner, rest := f.divide(outer, c)
	if inner == bdd.False {
		return
	}
	f.path = inner
	do()
	if f.path == inner {
		f.path = outer
	} else {
		f.path = f.join(rest, f.path)
	}
}

// Reset renews the allowance for questions, so that answers don't depend on who asked before.
func (f *Func) Reset() {
	f.reserveUsed = 0
	f.Allow(workLimit(f.SSA))
	f.examples = 0
}

// Here returns a trail of one step, at the current instruction.
func (f *Func) Here(text, subject string) *Trail {
	return &Trail{Site: summary.Site{Pos: ssautil.Pos(f.instr)}, Text: text, Subject: subject}
}

func (f *Func) summaryOf(code *ssa.Function, object *types.Func) *summary.Summary {
	if f.Hears == Nothing {
		return nil
	}
	return f.program.Summary(code, object)
}

// SummaryOf returns the summary of what a Closure runs, or nil.
func (f *Func) SummaryOf(closure *Value) *summary.Summary {
	switch {
	case closure.Kind != summary.Closure:
		return nil
	case closure.target.Code == nil:
		return closure.target.Summary
	}
	object, _ := closure.target.Code.Object().(*types.Func)
	return f.summaryOf(closure.target.Code, object)
}
