package flow

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// An alternative is what a call through a function value or an interface is on some paths.
type alternative struct {
	cond Cond
	call *Call
}

// alternatives splits a call by what it can run. The alternatives cover the current path, and
// one whose call is the given one stays unknown. So a bug in any target has a path, and a guard
// counts only if every target makes it.
func (f *Func) alternatives(call *Call) (all []alternative) {
	callee := f.calleeOf(call)
	if callee == nil {
		return []alternative{{bdd.True, call}}
	}
	rest := f.path
	if cases := f.Cases(callee, f.path); len(cases) <= maxTargets && !callee.Crowded() {
		for _, c := range cases {
			if c.Value.Kind == summary.Zero && c.Value.Type.Nilable() && len(cases) > 1 {
				rest = f.And(rest, c.Cond.Not())
				continue
			}
			for _, a := range f.resolve(call, c.Value) {
				if a.cond = f.meet(c.Cond, a.cond); a.cond != bdd.False {
					all, rest = append(all, a), f.And(rest, a.cond.Not())
				}
			}
		}
	}
	if len(all) == 1 && rest == bdd.False {
		all[0].cond = bdd.True
	} else if rest != bdd.False || all == nil {
		all = append(all, alternative{rest, call})
	}
	return all
}

// calleeOf returns the function value or the interface that decides what a call runs, or nil if its name does.
func (f *Func) calleeOf(call *Call) *Value {
	method, _ := call.Callee.(*types.Func)
	switch {
	case call.Callee != nil && f.lib.Describes(call.Callee):
	case call.Target != nil:
		return call.Target
	case method != nil && call.Code == nil && call.Summary == nil && f.Hears != Nothing && f.program.Calls().IsOwn(method):
		return call.Args[0]
	}
	return nil
}

// resolve lists the known targets of a call for one case of its callee.
func (f *Func) resolve(call *Call, callee *Value) (known []alternative) {
	if exact := f.shapeOf(callee); exact.isCallable() {
		if resolved := f.through(call, callee, exact); resolved != nil {
			return []alternative{{bdd.True, resolved}}
		}
		return nil
	}
	f.ask(callee)
	shapes, complete := f.candidates(call, callee)
	if len(shapes) > maxTargets || len(shapes) > 1 && f.Hears != Everything {
		return nil
	}
	if len(shapes) > 1 && f.loop != nil && isInSlice(callee) {
		// The elements before this one may have prepared anything for it.
		f.Havoc(call.Args...)
	}
	// All calls through one value go the same way, and so do those through a struct's functions that have as many variants.
	variant := f.Part(callee, TypeName)
	if call.Target != nil && callee.Field() != nil {
		variant = f.Part(callee.Parent(), &Field{Name: "#variant of " + strconv.Itoa(len(shapes)), Type: stringType})
	}
	others := bdd.True
	for i, s := range shapes {
		is := others
		if !complete || i < len(shapes)-1 {
			is = f.And(others, f.Equal(variant, f.String(s.name(i))))
		}
		if resolved := f.through(call, callee, s); resolved != nil {
			known = append(known, alternative{is, resolved})
		}
		others = f.And(others, is.Not())
	}
	return known
}

func isInSlice(v *Value) bool {
	for ; v.indexed; v = v.Parent() {
		if v.Field() == nil && v.Args[1].Type.Is(summary.Int) {
			return true
		}
	}
	return false
}

// candidates lists what the package stores where callee was read from, or else converts to its interface.
func (f *Func) candidates(call *Call, callee *Value) (shapes []shape, complete bool) {
	if f.Hears == Nothing {
		return nil, false
	}
	index := f.program.Calls()
	var r calls.Resolution
	for name, steps := range slotsOf(callee) {
		if !slices.ContainsFunc(steps, func(step calls.Step) bool { return step.Field != "" }) {
			r, _ = index.Stored(name)
		}
	}
	if call.Target != nil {
		for _, target := range r.Functions {
			if fits(target, call) {
				shapes = append(shapes, shape{target: target})
			}
		}
		return shapes, r.Complete && len(shapes) == len(r.Functions)
	}
	if callee.Type != nil && !callee.Type.Is(summary.Interface) {
		return nil, false // its type is known, and is none of those
	}
	if !r.Complete {
		r.Implementers, r.Complete = index.Implementers(call.Receiver)
	}
	for _, implementer := range r.Implementers {
		shapes = append(shapes, shape{implementer: implementer})
	}
	return shapes, r.Complete
}

func fits(target calls.Target, call *Call) bool {
	signature := signatureOf(target)
	return signature.Params().Len() == len(call.Args) && signature.Results().Len() == call.Signature.Results().Len()
}

// through returns a call as it is if its callee has a shape, or nil if that can't be told.
func (f *Func) through(call *Call, callee *Value, s shape) *Call {
	resolved := &Call{Instr: call.Instr, Args: call.Args, Signature: call.Signature, callback: call.Target != nil && isCallback(callee)}
	target, ok := s.target, call.Target != nil && s.isFunction()
	if call.Target == nil && s.implementer != nil {
		target, ok = f.program.Calls().Method(s.implementer, call.Callee.(*types.Func))
		resolved.Args = append([]*Value{callee}, call.Args[1:]...)
	}
	if !ok {
		return nil
	}
	resolved.name, resolved.Summary = target.Name, target.Summary
	if target.Code != nil {
		resolved.setCode(target.Code)
	}
	if target.Method != nil {
		resolved.Callee, resolved.Signature, resolved.Receiver = target.Method, target.Method.Signature(), target.Receiver
	}
	for i, t := range f.capturedTypes(target) {
		resolved.captured = append(resolved.captured, f.Part(callee, &Field{Name: capturedPrefix + strconv.Itoa(i), Type: t}))
	}
	if target.Bound {
		resolved.Args, resolved.captured = slices.Concat(resolved.captured[:1], call.Args), nil
	}
	if target.Code != nil {
		f.program.Reach(target.Code, !slices.ContainsFunc(resolved.Args, f.isUnknownObject))
	}
	if resolved.Signature == nil {
		resolved.Signature = signatureOf(target)
	}
	return resolved
}

func (f *Func) isUnknownObject(v *Value) bool {
	if !v.Type.Has(^summary.Traits(0)) {
		return false
	}
	if v.Kind == summary.Fresh {
		v = f.narrow(f.whole(v, f.Now()))
	}
	return v.Root().Kind == summary.Unknown
}

// capturedPrefix starts the names of the ghosts that select what a closure has captured.
const capturedPrefix = "#captured"

func (f *Func) capturedTypes(target calls.Target) (captured []*Type) {
	switch {
	case target.Bound && target.Receiver != nil:
		return []*Type{f.lib.Type(target.Receiver)}
	case target.Bound:
		return []*Type{nil}
	case target.Code != nil:
		for _, variable := range target.Code.FreeVars {
			captured = append(captured, f.lib.Type(variable.Type()))
		}
	case target.Summary != nil:
		for _, n := range target.Summary.Nodes {
			if i := int(n.Int) - target.Summary.Params; n.Kind == summary.Input && i >= 0 {
				captured = append(captured, make([]*Type, max(0, i+1-len(captured)))...)
				captured[i] = n.Type
			}
		}
	}
	return captured
}

// signatureOf has invalid types for a target of which only the summary is known.
func signatureOf(target calls.Target) *types.Signature {
	switch {
	case target.Method != nil:
		return target.Method.Signature()
	case target.Code != nil:
		return target.Code.Signature
	}
	untyped := func(n int) *types.Tuple {
		return types.NewTuple(slices.Repeat([]*types.Var{types.NewParam(0, nil, "", types.Typ[types.Invalid])}, n)...)
	}
	return types.NewSignatureType(nil, nil, nil, untyped(target.Summary.Params), untyped(len(target.Summary.Results)), false)
}
