package values

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// A target is a function that a call can run.
type target struct {
	fn *Func
	// receiver gives the receiver of a method, and outer binds the functions around a literal.
	receiver func() []Value
	outer    *Env
}

// targets returns the own functions that a call can run, and the receivers or function values that lead out of sight.
func (p *Program) targets(call *Node, env *Env) (own []target, other []Value) {
	switch {
	case call.Call.Interface != "":
		return p.dispatch(p.Eval(call.In[0], env), keyOf(call), call.Call.Interface, 0)
	case call.Name != "":
		if fn := p.funcs[call.Name]; fn != nil {
			return []target{{fn: fn, receiver: func() []Value { return p.Eval(call.In[0], env) }}}, nil
		}
		return nil, unknown
	}
	for _, v := range p.Eval(call.In[0], env) {
		if fn := p.funcs[v.Name]; v.Sort == Function && fn != nil {
			own = append(own, target{fn, func() []Value { return p.Eval(v.Node.Arg(0), v.Env) }, v.Env})
		} else {
			other = append(other, v)
		}
	}
	return own, other
}

func (p *Program) dispatch(receivers []Value, key, methods string, depth int) (own []target, other []Value) {
	for _, v := range receivers {
		t := p.types[v.Name]
		if v.Sort != Boxed && v.Sort != Object || t == nil || depth > maxEmbedding {
			if v.Sort == Unknown && depth == 0 {
				for _, fn := range p.implementations(key, methods) {
					own = append(own, target{fn: fn, receiver: func() []Value { return unknown }})
				}
			}
			other = append(other, v)
			continue
		}
		field, has := t.Methods[key]
		if !has {
			continue
		}
		if field == "" {
			if fn := p.funcs[t.Name+"."+methodName(key)]; fn != nil {
				own = append(own, target{fn: fn, receiver: func() []Value { return p.Unbox(v) }})
			} else {
				other = append(other, v) // a generated client, which has no body here
			}
			continue
		}
		inner := p.read(p.Unbox(v), field)
		if embedded := p.types[t.Embeds[field]]; embedded != nil && !slices.ContainsFunc(inner, func(v Value) bool { return v.Sort == Object }) {
			// The field's type is known even if its value is not.
			if fn := p.declared(embedded, key); fn != nil {
				own = append(own, target{fn: fn, receiver: func() []Value { return unknown }})
				continue
			}
		}
		moreOwn, moreOther := p.dispatch(inner, key, methods, depth+1)
		own, other = append(own, moreOwn...), append(other, moreOther...)
	}
	return own, other
}

// Receivers returns those receivers of a call whose method is a library's. It looks through own types that embed them.
func (p *Program) Receivers(call *Node, env *Env) []Value {
	receivers := p.Eval(call.In[0], env)
	switch {
	case call.Call.Interface == "":
		if p.funcs[call.Name] != nil {
			return nil
		}
	case len(receivers) > 0:
		own, other := p.dispatch(receivers, keyOf(call), call.Call.Interface, 0)
		if len(own) > 0 || len(other) > 0 {
			return other
		}
		return unknown
	}
	if len(receivers) == 0 {
		return unknown
	}
	return receivers
}

// Methods returns the own functions that a method of the receivers is. The key is a name and a number of parameters.
func (p *Program) Methods(receivers []Value, key string) (methods []*Func, complete bool) {
	own, other := p.dispatch(receivers, key, key, 1)
	for _, t := range own {
		methods = addOnce(methods, t.fn)
	}
	return methods, len(other) == 0 && len(own) > 0
}

// Embedded returns the library values behind a method of the receivers, and whether some declare it themselves.
func (p *Program) Embedded(receivers []Value, key string) (library []Value, wrapped bool) {
	own, other := p.dispatch(receivers, key, key, 1)
	return other, len(own) > 0
}

// Callees returns the own functions that a call can run, for any caller of its function.
func (p *Program) Callees(call *Node) (callees []*Func) {
	p.Aside(func() {
		own, _ := p.targets(call, nil)
		for _, t := range own {
			callees = addOnce(callees, t.fn)
		}
	})
	return callees
}

func (p *Program) bind(fn *Func, call *Node, caller, outer *Env) *Env {
	e := Env{fn: fn, call: call, caller: caller, outer: outer, depth: 1}
	if caller != nil {
		e.depth += caller.depth
	}
	if p.envs[e] == nil {
		p.envs[e] = &e
	}
	return p.envs[e]
}

func (e *Env) find(fn *Func) *Env {
	for e != nil && e.fn != fn {
		e = e.outer
	}
	return e
}

func (e *Env) isIn(fn *Func) bool { return e != nil && (e.fn == fn || e.caller.isIn(fn)) }

func (p *Program) result(call *Node, index int, env *Env) (all []Value) {
	own, other := p.targets(call, env)
	for _, t := range own {
		switch {
		case index >= len(t.fn.Results):
		case env != nil && env.depth >= maxCallDepth || env.isIn(t.fn):
			p.Aside(func() { all = addOnce(all, p.Eval(t.fn.Results[index], nil)...) })
		default:
			all = addOnce(all, p.Eval(t.fn.Results[index], p.bind(t.fn, call, env, t.outer))...)
		}
	}
	if len(own) == 0 && len(other) == 0 {
		other = unknown
	}
	for _, v := range other {
		switch {
		case call.Name == "" && (v.Sort == Function || v.Sort == Library):
			all = addOnce(all, Value{Sort: Returned, Name: v.Name, Node: call, Env: env})
		case call.Name == "" || len(own) > 0 && v.Sort == Unknown:
			all = addOnce(all, Value{})
		default:
			all = addOnce(all, Value{Sort: Returned, Name: call.Name, Node: call, Env: env})
		}
	}
	return all
}

func (p *Program) param(n *Node, env *Env) (all []Value) {
	if bound := env.find(n.Func); bound != nil {
		return p.argument(n, bound.call, bound.caller)
	}
	p.current.open = addOnce(p.current.open, n.Func)
	p.Aside(func() {
		callers := p.Callers(n.Func)
		for _, call := range callers {
			all = addOnce(all, p.argument(n, call, nil)...)
		}
		if len(callers) == 0 {
			all = p.typeArgument(n)
		}
	})
	return all
}

func (p *Program) argument(param, call *Node, env *Env) (all []Value) {
	switch index := int(param.Index); {
	case index == 0:
		own, _ := p.targets(call, env)
		for _, t := range own {
			if t.fn == param.Func {
				all = addOnce(all, t.receiver()...)
			}
		}
		return all
	case index < len(call.In):
		return p.Eval(call.In[index], env)
	}
	return p.typeArgument(param)
}

// typeArgument is for a parameter that no call gives. If it is one of a generic type, each instance counts.
func (p *Program) typeArgument(param *Node) []Value {
	if index := int(param.Index - param.Func.Params); index >= 0 {
		if types := p.global(inventory.TypeArgument(param.Func.Receiver, index)); len(types) > 0 {
			return types
		}
	}
	return unknown
}

// Callers returns the calls in sight that can run a function.
func (p *Program) Callers(fn *Func) []*Node {
	if callers, ok := p.callers[fn]; ok {
		return callers
	}
	callers := slices.Concat(p.static[fn.Name], p.asValue[fn])
	// Finding the others may need this function's own parameters.
	p.callers[fn] = callers
	if fn.Receiver != "" {
		for _, call := range p.invokes[strings.TrimPrefix(fn.Name, fn.Receiver+".")] {
			if slices.Contains(p.implementations(keyOf(call), call.Call.Interface), fn) && slices.Contains(p.Callees(call), fn) {
				callers = append(callers, call)
			}
		}
	}
	p.callers[fn] = callers
	return callers
}

// resolveValues finds the calls that run each function as a value. One such call may pass on the function that another
// runs, so it takes rounds, and the answers of each are dropped.
func (p *Program) resolveValues() {
	for range maxRounds {
		grew := false
		for _, call := range p.dynamic {
			for _, fn := range p.Callees(call) {
				if !slices.Contains(p.asValue[fn], call) {
					p.asValue[fn], grew = append(p.asValue[fn], call), true
				}
			}
		}
		if !grew {
			return
		}
		clear(p.callers)
		p.evaluator = newEvaluator()
	}
}
