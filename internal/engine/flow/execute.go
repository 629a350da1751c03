package flow

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Execute runs fn and summarises it, for all callers or in the context of one. It fails for a function
// past the limits, or on a fault of its own; neither affects other functions.
func Execute(fn *ssa.Function, callers Callers, lib Library, program Program, context *Context) (*Func, error) {
	if len(fn.Blocks) > MaxBlocks {
		return nil, fmt.Errorf("more than %d basic blocks", MaxBlocks)
	}
	return (&Func{SSA: fn, Callers: callers, lib: lib, program: program, context: context}).attempt(Everything)
}

// attempt executes f's function anew. Each time that proves too costly, it hears less of the callees.
func (f *Func) attempt(hears Hearing) (*Func, error) {
	work, plain := attemptLimit(f.SSA), !f.mentionsObjects()
	if hears == Nothing {
		work = workLimit(f.SSA)
	} else if plain {
		work = plainLimit(f.SSA)
	}
	record := &Func{
		Table: bdd.New(work), SSA: f.SSA, Callers: f.Callers, Hears: hears, lib: f.lib, program: f.program, context: f.context, plain: plain,
		children: map[childKey]*Value{}, shared: map[sharedKey]*Value{}, tests: map[testKey]Cond{},
	}
	err := Contain(func() {
		newExecutor(record).run()
		record.Reset()
		record.Summary = record.summarise()
	})
	switch {
	case err == nil:
		return record, nil
	// The summary for all callers serves where one for a context is too costly.
	case !errors.Is(err, bdd.ErrWorkLimit) || hears == Nothing || f.context != nil:
		return nil, err
	case record.plain:
		return f.attempt(Nothing)
	}
	return f.attempt(hears + 1)
}

func (f *Func) mentionsObjects() bool {
	isObject := func(v ssa.Value) bool { return f.lib.Type(v.Type()).Has(^summary.Traits(0)) }
	for instr := range ssautil.Instrs(f.SSA) {
		if v, ok := instr.(ssa.Value); ok && isObject(v) {
			return true
		}
	}
	return slices.ContainsFunc(f.SSA.Params, func(param *ssa.Parameter) bool { return isObject(param) })
}

// Alone executes f's function again with its callees unknown, for a record that is cheaper to question.
func (f *Func) Alone() (*Func, error) { return f.attempt(Nothing) }

// Contain runs do, and returns the work limit or a panic as an error.
func Contain(do func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); !errors.Is(err, bdd.ErrWorkLimit) {
				err = fmt.Errorf("internal error in %s: %v", panicSite(), cause)
			}
		}
	}()
	do()
	return nil
}

// panicSite names the place of the current panic, for a bug report.
func panicSite() string {
	const skipped = 3 // Callers, panicSite and the deferred function
	callers := make([]uintptr, 8)
	for frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)]); ; {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
}

// An executor visits each block once, after all that lead to it, and a loop's blocks once a pass.
type executor struct {
	*Func
	whole    *region
	regionOf []*region
	block    *ssa.BasicBlock
	arriving [][]edge
	defers   []deferredCall
	// leaving is the loop whose passes are used up.
	leaving *region
	// again is set from the second pass on of a loop whose passes stand for all.
	again bool
}

type edge struct {
	cond Cond
	phis []*Value
}

// A register is an SSA value. In a loop it has one definition for each pass.
type register struct {
	value   *Value
	cond    Cond
	earlier *register
	merged  *Value
}

type deferredCall struct {
	cond Cond
	call *Call
}

func newExecutor(f *Func) *executor {
	f.registers, f.reached = map[ssa.Value]*register{}, make([]bool, len(f.SSA.Blocks))
	x := &executor{Func: f, arriving: make([][]edge, len(f.SSA.Blocks))}
	x.whole, x.regionOf = regions(f.SSA)
	input := func(v ssa.Value) *Value {
		in := f.add(&Value{Kind: summary.Input, Int: int64(len(f.Inputs)), Type: f.lib.Type(v.Type()), Text: v.Name(), Source: v, fromInput: true})
		in.Time = 0
		f.Inputs = append(f.Inputs, in)
		x.registers[v] = &register{value: in}
		return in
	}
	for _, param := range f.SSA.Params {
		input(param)
	}
	for _, captured := range f.SSA.FreeVars {
		input(captured).NonNil = true
	}
	return x
}

func (x *executor) run() {
	x.arriving[0] = []edge{{cond: bdd.True}}
	x.runBlocks(x.whole, x.whole.blocks)
	for _, b := range x.SSA.Blocks {
		// A later pass than those that have run may get there.
		if r := x.regionOf[b.Index]; r != nil && r != x.whole && !x.reached[b.Index] {
			x.strays, x.unreached = append(x.strays, b.Instrs...), true
		}
	}
	x.path, x.instr, x.repeat = bdd.True, nil, false
}

func (x *executor) runBlocks(r *region, blocks []*ssa.BasicBlock) {
	for _, b := range blocks {
		if inner := x.regionOf[b.Index]; inner != r {
			x.runLoop(inner)
		} else {
			x.runBlock(b)
		}
	}
}

// foldOrder takes many edges oldest first: each condition then extends the last at the root of its diagram, in one step.
func foldOrder(edges []edge) iter.Seq2[int, edge] {
	if len(edges) > maxChoiceDepth {
		return slices.All(edges)
	}
	return slices.Backward(edges)
}

func (x *executor) joined(edges []edge) Cond {
	path := bdd.False
	for _, e := range foldOrder(edges) {
		path = x.join(path, e.cond)
	}
	return path
}

func (x *executor) runBlock(b *ssa.BasicBlock) {
	edges := x.arriving[b.Index]
	x.arriving[b.Index], x.block = nil, b
	before := x.Left()
	x.repeat = x.again && x.reached[b.Index]
	if x.path = x.joined(edges); len(edges) > 1 {
		x.keepPathSmall(before)
	}
	for i, instr := range b.Instrs {
		if x.path == bdd.False {
			return
		}
		x.instr, x.reached[b.Index] = instr, true
		if phi, ok := instr.(*ssa.Phi); ok {
			x.define(phi, x.choose(edges, i))
		} else {
			x.step(instr)
		}
	}
}

// choose returns the value of a block's phi with the given index.
func (x *executor) choose(edges []edge, phi int) (v *Value) {
	for _, e := range foldOrder(edges) {
		if v == nil {
			v = e.phis[phi]
		} else {
			v = x.Choice(x.simplified(e.cond, x.path), e.phis[phi], v)
		}
	}
	return v
}

// keepPathSmall gives up some paths if working out their condition has become costly.
func (f *Func) keepPathSmall(workBefore int) {
	const costly = 256
	if workBefore-f.Left() > costly {
		f.path = f.Shrink(f.path, maxPathWidth)
	}
}

func (x *executor) jump(to *ssa.BasicBlock, cond Cond) {
	if cond == bdd.False {
		return
	}
	path, instr := x.path, x.instr
	x.path = cond
	e, from := edge{cond: cond}, -1
	for _, first := range to.Instrs {
		phi, ok := first.(*ssa.Phi)
		if !ok {
			break
		}
		if x.instr = phi; from < 0 {
			from = x.predecessor(to)
		}
		v := x.nextPass(phi, x.value(phi.Edges[from]))
		if r := x.regionOf[to.Index]; r.header == to && r == x.regionOf[x.block.Index] {
			if !v.Type.Scalar() {
				x.Emit(Carried, v)
			}
		}
		e.phis = append(e.phis, v)
	}
	x.arriving[to.Index] = append(x.arriving[to.Index], e)
	x.path, x.instr = path, instr
}

// predecessor returns the index of the current block among those that lead to b.
func (x *executor) predecessor(b *ssa.BasicBlock) int {
	// Edges mostly arrive in order, which keeps a huge switch linear.
	if i := len(x.arriving[b.Index]); i < len(b.Preds) && b.Preds[i] == x.block {
		return i
	}
	return slices.Index(b.Preds, x.block)
}

func (x *executor) define(name ssa.Value, v *Value) {
	x.registers[name] = &register{value: v, cond: x.path, earlier: x.registers[name]}
}

// value returns an operand. After a loop, that is the definition of the pass that left it.
func (x *executor) value(operand ssa.Value) *Value {
	r := x.registers[operand]
	switch {
	case r == nil:
		return x.static(operand)
	case r.earlier == nil || x.regionOf[operand.(ssa.Instruction).Block().Index].contains(x.regionOf[x.block.Index]):
		return r.value
	}
	return x.narrow(x.merge(r))
}

func (x *executor) merge(r *register) *Value {
	if r.earlier == nil {
		return r.value
	}
	if r.merged == nil {
		r.merged = x.Choice(r.cond, r.value, x.merge(r.earlier))
	}
	return r.merged
}

func (x *executor) runDefers() {
	for _, d := range slices.Backward(x.defers) {
		x.When(d.cond, func() {
			x.instr = d.call.Instr
			x.perform(d.call)
		})
	}
}
