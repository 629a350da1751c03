package flow

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Call is a call with its operands evaluated.
type Call struct {
	Instr ssa.CallInstruction
	// Callee is the function, the method, or the package variable that is called, if known.
	Callee types.Object
	// Code is the callee's, if it is known and not reached through an interface.
	Code *ssa.Function
	// Target is the function value of a call that names no function.
	Target *Value
	// Receiver is the static type of Args[0], for a method.
	Receiver  types.Type
	Args      []*Value
	Signature *types.Signature
	// Result is what the call returned; for several results, a Tuple.
	Result *Value
	// Summary is the callee's, if the call was replayed from one.
	Summary *summary.Summary
	// Blind is set if nothing says what it does to its arguments.
	Blind bool

	captured []*Value
	name     string
	// callback is set if it is that of a parameter, which a context has made known.
	callback bool
}

func (c *Call) operands() []*Value {
	if c.Target != nil {
		return append([]*Value{c.Target}, c.Args...)
	}
	return c.Args
}

// Name returns the callee's name, for traces.
func (c *Call) Name() string {
	if c.Callee != nil {
		return c.Callee.Name()
	}
	return cmp.Or(c.name, "the function literal")
}

func (x *executor) prepare(instr ssa.CallInstruction) *Call {
	common := instr.Common()
	call := &Call{Instr: instr, Args: x.values(common.Args), Signature: common.Signature()}
	switch callee := common.Value.(type) {
	case *ssa.Builtin:
	case *ssa.Function:
		if call.setCode(callee); call.Signature.Recv() != nil {
			call.Receiver = common.Args[0].Type()
		}
	default:
		if common.IsInvoke() {
			call.Callee, call.Receiver = common.Method, callee.Type()
			call.Args = append([]*Value{x.value(callee)}, call.Args...)
			break
		}
		call.Target = x.value(callee)
		if load, ok := callee.(*ssa.UnOp); ok {
			if variable, ok := load.X.(*ssa.Global); ok {
				call.Callee = variable.Object()
			}
		}
	}
	return call
}

func (c *Call) setCode(code *ssa.Function) {
	if c.Code = code; code.Object() != nil {
		c.Callee = code.Object()
	}
}

func (x *executor) perform(call *Call) *Value {
	if builtin, ok := call.Instr.Common().Value.(*ssa.Builtin); ok {
		return x.builtin(builtin.Name(), call)
	}
	before, path := x.Left(), x.path
	if call.Result = x.dispatch(call, true); x.path != path {
		x.keepPathSmall(before)
	}
	return call.Result
}

// dispatch performs each alternative of a call. The program's own calls get an event for each.
func (f *Func) dispatch(call *Call, isOwn bool) (result *Value) {
	path := f.path
	alternatives := []alternative{{bdd.True, call}}
	if len(call.Args) != 1 || !isLoopBody(call.Args[0]) {
		alternatives = f.alternatives(call)
	}
	for _, a := range alternatives {
		f.When(a.cond, func() {
			if isOwn {
				f.Emit(Called, a.call.Args...).Call = a.call
			}
			if a.call.Result = f.run(a.call); result == nil {
				result = a.call.Result
			} else {
				result = f.merged(f.simplified(a.cond, path), a.call.Result, result, call.Signature.Results().Len())
			}
		})
	}
	if result == nil {
		return f.Results(call)
	}
	return result
}

// merged is Choice for each of a call's results.
func (f *Func) merged(c Cond, then, otherwise *Value, results int) *Value {
	if results == 1 {
		return f.Choice(c, then, otherwise)
	}
	values := make([]*Value, results)
	for i := range values {
		values[i] = f.Choice(c, f.Part(then, Nth(i)), f.Part(otherwise, Nth(i)))
	}
	return f.Tuple(values...)
}

// run performs a call whose callee is as well known as it can be.
func (f *Func) run(call *Call) *Value {
	if call.Target != nil && call.Callee == nil && (len(call.Args) != 1 || !isLoopBody(call.Args[0])) {
		if target := f.Only(call.Target, f.path); target != nil && isCallback(target) {
			return f.invokeInput(target, call)
		}
	}
	if result, modelled := f.lib.Call(f, call); modelled {
		if result == nil {
			result = f.Results(call)
		}
		return result
	}
	s := call.Summary
	if method, _ := call.Callee.(*types.Func); call.Code != nil {
		s = f.summaryOf(call.Code, method)
	}
	if call.Summary = nil; s == nil || s.Params != len(call.Args) {
		return f.unknownCall(call)
	}
	call.Summary = f.summaryFor(call, s)
	return f.replay(call.Summary, call)
}

// isCallback reports whether a function value is a parameter or a captured variable.
func isCallback(v *Value) bool {
	return v.fromInput && (v.Parent() == nil || v.Parent().Kind == summary.Input)
}

// isLoopBody reports whether v is the body of a range over a function, which go/ssa passes as a closure.
func isLoopBody(v *Value) bool {
	return v.Func() != nil && v.Func().Synthetic == "range-over-func yield"
}

// Invoke calls the function value fn, as a modelled library does. Arguments that are not given are unknown.
func (f *Func) Invoke(fn *Value, signature *types.Signature, args ...*Value) *Value {
	for i := len(args); i < signature.Params().Len(); i++ {
		args = append(args, f.Unknown(f.lib.Type(signature.Params().At(i).Type())))
	}
	instr, _ := f.instr.(ssa.CallInstruction)
	return f.dispatch(&Call{Instr: instr, Target: fn, Args: args, Signature: signature}, false)
}

// invokeInput leaves the call of a function parameter to the callers, who know the function.
func (f *Func) invokeInput(fn *Value, call *Call) *Value {
	outcome := f.add(&Value{Kind: summary.Outcome, fromInput: true, NonNil: true})
	f.Emit(invoke, append([]*Value{fn, outcome}, call.Args...)...)
	if f.loop != nil && f.loop.Walks != nil && f.loop.Walks.travels {
		f.Emit(Yielded, fn, f.loop.Walks)
	}
	f.Acts()
	if !f.lib.Harmless(call) {
		f.havocBy(Callback, call.Args...)
		// The function may have captured the other arguments.
		for _, input := range f.Inputs[:len(f.SSA.Params)] {
			if input.Type.Has(^summary.Traits(0)) && (input.Type.Is(summary.Pointer) || input.Type.Is(summary.Interface)) {
				f.havocBy(Callback, input)
			}
		}
	}
	results := make([]*Value, call.Signature.Results().Len())
	for i := range results {
		field := Nth(i)
		field.Type = f.ResultType(call, i)
		results[i] = f.Part(outcome, field)
	}
	return f.Tuple(results...)
}

// ResultType returns the type of one of a call's results.
func (f *Func) ResultType(call *Call, i int) *Type {
	if t := call.Signature.Results().At(i).Type(); t != types.Typ[types.Invalid] {
		return f.lib.Type(t)
	}
	return nil
}

// Results returns unknown results for a call.
func (f *Func) Results(call *Call) *Value {
	results := make([]*Value, call.Signature.Results().Len())
	for i := range results {
		results[i] = f.Derive(Opaque, f.ResultType(call, i), call.Args...)
		results[i].Text = call.Name()
	}
	return f.Tuple(results...)
}

func (f *Func) unknownCall(call *Call) *Value {
	harmless := f.lib.Harmless(call)
	if !harmless {
		f.Acts()
		f.runLoopBodies(call)
		cause := ""
		if call.Blind = true; call.Callee != nil {
			cause = f.lib.Name(call.Callee)
		} else {
			f.Emit(Hidden, f.Unknown(nil))
		}
		f.havocBy(cause, call.operands()...)
		f.havocBy(cause, call.captured...)
	} else if i := slices.IndexFunc(call.Args, func(arg *Value) bool { return arg.Kind == summary.Closure && len(arg.Args) > 0 }); i >= 0 {
		// A callback may change what it captures.
		harmless = false
		f.Acts()
		f.Havoc(call.Args[i:]...)
	}
	// Asking the same question twice is taken to give the same answer.
	results := call.Signature.Results()
	if results.Len() == 0 || f.ResultType(call, results.Len()-1).Named("error") || !harmless && !f.ResultType(call, 0).Scalar() {
		return f.Results(call)
	}
	var callee any = call.Callee
	if call.Callee == nil {
		callee = call.Target
	}
	earlier := f.sameCall(callee, call.Args)
	if earlier.result == nil {
		earlier.result = f.Results(call)
	}
	return earlier.result
}

// Compute returns the result of a pure call, which is the same for the same arguments.
func (f *Func) Compute(tag string, call *Call, args ...*Value) *Value {
	earlier := f.sameCall(call.Callee, args)
	if earlier.result == nil {
		earlier.result = f.Derive(tag, f.ResultType(call, 0), args...)
		earlier.result.Text, earlier.result.Trail = call.Name(), f.Here("", "")
	}
	return earlier.result
}

func (f *Func) runLoopBodies(call *Call) {
	if len(call.Args) != 1 || call.Target == nil || !isLoopBody(call.Args[0]) {
		return
	}
	body := call.Args[0]
	f.clock++
	f.loop = &Loop{Parent: f.loop, Start: f.Now(), Walks: f.lib.Iterates(f, call.Target)}
	f.When(f.And(f.Nil(call.Target).Not(), f.Maybe()), func() { f.Invoke(body, body.Func().Signature) })
	f.loop = f.loop.Parent
}

type callKey struct {
	callee any
	args   [4]*Value
}

// A repeatedCall holds what was unknown about a call, for the next one with the same arguments.
type repeatedCall struct {
	instr    ssa.Instruction
	result   *Value
	choices  map[int]Cond
	unknowns map[[2]int]*Value
}

func (f *Func) sameCall(callee any, args []*Value) *repeatedCall {
	key := callKey{callee: callee}
	if copy(key.args[:], args) < len(args) {
		return new(repeatedCall)
	}
	// One instruction that runs again is a loop waiting for another answer.
	if earlier := f.repeated[key]; earlier != nil && earlier.instr != f.instr {
		return earlier
	}
	if f.repeated == nil {
		f.repeated = map[callKey]*repeatedCall{}
	}
	f.repeated[key] = &repeatedCall{instr: f.instr}
	return f.repeated[key]
}

// spawn runs a go statement, for which nothing need wait.
func (x *executor) spawn(call *Call) {
	x.Go(x.Maybe(), func() { x.perform(call) }, call.operands()...)
}

// Go runs a goroutine that is given the operands. Its needs count, but its effects come at an unknown time.
func (f *Func) Go(runs Cond, run func(), operands ...*Value) {
	f.Acts()
	for _, v := range operands {
		f.Keep(v)
	}
	path, async := f.path, f.async
	f.async = true
	f.When(runs, run)
	f.path, f.async = path, async
	f.Havoc(operands...)
}

func (x *executor) builtin(name string, call *Call) *Value {
	args := call.Args
	switch name {
	case "len":
		if _, isChan := call.Instr.Common().Args[0].Type().Underlying().(*types.Chan); !isChan {
			return x.Len(args[0])
		}
	case "append":
		if cut := shortened(call.Instr.Common().Args[0]); cut != nil {
			x.Overwrite(x.value(cut))
			x.Strays()
		}
		return x.Append(x.ResultType(call, 0), args[0], args[1])
	case "copy":
		if args[1].Type.Is(summary.Slice) {
			x.Store(args[0], x.Read(args[1]))
		}
	case "delete":
		x.Remove(args[0], args[1])
	case "clear":
		x.Store(args[0], x.Unknown(nil))
	case "ssa:wrapnilchk":
		return args[0]
	case "panic":
		x.path = bdd.False
	}
	return x.Results(call)
}

// Overwritten is a write to the content of a slice or to a place, of which memory has no exact record.
var Overwritten = NewEventKind("overwrite", Effect, "it is changed in place here")

// Overwrite emits Overwritten for each case of v.
func (f *Func) Overwrite(v *Value) {
	for _, c := range f.Cases(v, f.path) {
		if c.Value.Kind != summary.Zero && c.Value.Object().Kind != summary.Fresh {
			f.When(c.Cond, func() { f.Emit(Overwritten, c.Value) })
		}
	}
}

// shortened returns s if v is s[:n], or a loop's variable that starts as that. An append to it overwrites s[n].
func shortened(v ssa.Value) ssa.Value {
	if phi, ok := v.(*ssa.Phi); ok {
		var entries []ssa.Value
		for i, from := range phi.Block().Preds {
			if !phi.Block().Dominates(from) {
				entries = append(entries, phi.Edges[i])
			}
		}
		if len(entries) == 1 {
			v = entries[0]
		}
	}
	if cut, ok := v.(*ssa.Slice); ok && cut.High != nil && cut.Max == nil {
		return cut.X
	}
	return nil
}

// Spread returns the arguments of a call, with the variadic ones listed if they are in sight.
func (f *Func) Spread(call *Call) []*Value {
	if !call.Signature.Variadic() {
		return call.Args
	}
	args, rest := slices.Clone(call.Args[:len(call.Args)-1]), call.Args[len(call.Args)-1]
	switch {
	case rest.Kind == summary.Zero:
	case rest.Kind == summary.Fresh && len(rest.Args) > 1 && rest.Args[1].Kind == summary.Const:
		for _, element := range f.Elements(rest, f.Now()) {
			args = append(args, element.Value)
		}
	default:
		args = append(args, rest)
	}
	return args
}

// Invokes reports whether the summarised function calls its parameter with the given index.
func Invokes(s *summary.Summary, param int) bool {
	return slices.ContainsFunc(s.Steps, func(step summary.Step) bool {
		callee := s.Nodes[step.Args[0]]
		return step.Kind == invoke.name && callee.Kind == summary.Input && int(callee.Int) == param
	})
}
