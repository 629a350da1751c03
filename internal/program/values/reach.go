package values

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// A Program is the part of the code that one main package can run. It is not safe for concurrent use.
type Program struct {
	*Code
	// Funcs are those that can run, in the order found.
	Funcs []*Func

	reached map[*Func]bool
	// leftOut functions and the calls that are off do not run.
	leftOut map[*Func]bool
	off     map[*Node]bool
	// boxed are the types that get into an interface, and invoked the interfaces of each method that is called through one.
	boxed   []*inventory.Type
	isBoxed map[string]bool
	invoked map[string][]string

	// The calls by callee and by method, and the stores by field or variable.
	static, invokes, stores map[string][]*Node
	// dynamic are the calls of function values, and asValue those of them that can run each function.
	dynamic []*Node
	asValue map[*Func][]*Node
	callers map[*Func][]*Node
	next    map[*Func][]*Func
	evaluator
}

// Reach finds what can run from a main package. A method counts if its type gets into an interface
// and something calls a method of that name through an interface that the type has.
func (c *Code) Reach(main string, leftOut []*Func, off []*Node) *Program {
	p := &Program{
		Code: c, reached: map[*Func]bool{}, leftOut: map[*Func]bool{}, off: map[*Node]bool{}, isBoxed: map[string]bool{}, invoked: map[string][]string{},
		static: map[string][]*Node{}, invokes: map[string][]*Node{}, asValue: map[*Func][]*Node{}, stores: map[string][]*Node{},
		callers: map[*Func][]*Node{}, next: map[*Func][]*Func{}, evaluator: newEvaluator(),
	}
	for _, f := range leftOut {
		p.leftOut[f] = true
	}
	for _, call := range off {
		p.off[call] = true
	}
	p.enter(c.funcs[main+".init"])
	p.enter(c.funcs[main+".main"])
	for i := 0; i < len(p.Funcs); i++ {
		p.scan(p.Funcs[i])
	}
	p.resolveValues()
	return p
}

func (p *Program) enter(f *Func) {
	if f != nil && !p.reached[f] && !p.leftOut[f] {
		p.reached[f] = true
		p.Funcs = append(p.Funcs, f)
	}
}

func (p *Program) scan(f *Func) {
	for _, name := range f.Mentions {
		p.enter(p.funcs[name])
	}
	for _, name := range f.Boxes {
		p.box(name)
	}
	for _, methods := range f.HandsOver {
		for key := range strings.FieldsSeq(methods) {
			p.invoke(key, methods)
		}
	}
	for _, n := range f.Effects {
		switch {
		case n.Op == inventory.OpStore || n.Op == inventory.OpSet:
			p.stores[n.Name] = append(p.stores[n.Name], n)
		case !p.Runs(n):
		case n.Call.Interface != "":
			p.invokes[n.Call.Method] = append(p.invokes[n.Call.Method], n)
			p.invoke(keyOf(n), n.Call.Interface)
		case n.Name == "":
			p.dynamic = append(p.dynamic, n)
		default:
			p.static[n.Name] = append(p.static[n.Name], n)
			p.enter(p.funcs[n.Name])
		}
	}
}

// Runs reports whether an effect of a function that can run is a call that is not switched off.
func (p *Program) Runs(n *Node) bool { return n.Op == inventory.OpCall && !p.off[n] }

// keyOf returns the method of a call through an interface, as the interface lists it.
func keyOf(call *Node) string {
	for key := range strings.FieldsSeq(call.Call.Interface) {
		if methodName(key) == call.Call.Method {
			return key
		}
	}
	return ""
}

func methodName(key string) string {
	name, _, _ := strings.Cut(key, "/")
	return name
}

func (p *Program) box(name string) {
	t := p.types[name]
	if t == nil || p.isBoxed[name] {
		return
	}
	p.isBoxed[name], p.boxed = true, append(p.boxed, t)
	var called []string
	for key := range t.Methods {
		if slices.Contains(kube.CallBacks, methodName(key)) || slices.ContainsFunc(p.invoked[key], func(methods string) bool { return implements(t, methods) }) {
			called = append(called, key)
		}
	}
	slices.Sort(called)
	for _, key := range called {
		p.enter(p.declared(t, key))
	}
}

func (p *Program) invoke(key, methods string) {
	if slices.Contains(p.invoked[key], methods) {
		return
	}
	p.invoked[key] = append(p.invoked[key], methods)
	for _, f := range p.implementations(key, methods) {
		p.enter(f)
	}
}

// implementations returns the methods that a call through an interface can run, whatever its receiver.
func (p *Program) implementations(key, methods string) []*Func {
	var found []*Func
	for _, t := range p.boxed {
		if _, has := t.Methods[key]; has && implements(t, methods) {
			if f := p.declared(t, key); f != nil {
				found = addOnce(found, f)
			}
		}
	}
	return found
}

func implements(t *inventory.Type, methods string) bool {
	for key := range strings.FieldsSeq(methods) {
		if _, has := t.Methods[key]; !has {
			return false
		}
	}
	return true
}

// declared returns the own function behind a method, unless an embedded interface or library type has it.
func (p *Program) declared(t *inventory.Type, key string) *Func {
	for range maxEmbedding {
		if t == nil {
			break
		}
		field := t.Methods[key]
		if field == "" {
			return p.funcs[t.Name+"."+methodName(key)]
		}
		t = p.types[t.Embeds[field]]
	}
	return nil
}

// Stores returns the stores to a field, of whatever struct.
func (p *Program) Stores(field string) []*Node { return p.stores[field] }

// Below returns the functions that the roots can run or hand on, themselves included.
func (p *Program) Below(roots ...*Func) map[*Func]bool {
	below := map[*Func]bool{}
	var visit func(*Func)
	visit = func(f *Func) {
		if f == nil || below[f] {
			return
		}
		below[f] = true
		for _, next := range p.successors(f) {
			visit(next)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return below
}

func (p *Program) successors(f *Func) []*Func {
	next, ok := p.next[f]
	if ok {
		return next
	}
	for _, name := range f.Mentions {
		next = append(next, p.funcs[name])
	}
	for _, n := range f.Effects {
		if p.Runs(n) {
			next = addOnce(next, p.Callees(n)...)
		}
	}
	p.next[f] = next
	return next
}
