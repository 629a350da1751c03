package values

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// Bounds. Past each, a value is unknown.
const (
	maxSteps     = 200_000 // for one question
	maxNesting   = 600
	maxCallDepth = maxChain + 10
	maxValues    = 256
	maxEmbedding = 6
	maxRounds    = 6 // of calls whose target another call of a function value has passed on
)

// A Sort is the form of a value.
type Sort uint8

// The sorts.
const (
	Unknown  Sort = iota
	Const         // the text Name
	Object        // a struct of type Name, made at Node
	Boxed         // an interface that holds a Name
	Function      // the function Name
	Library       // the library's variable Name
	Returned      // what the call Node, of the function Name that is not in sight, returns
	Received      // the namespace of an object or key that came from outside
)

// A Value is one thing that a node can be.
type Value struct {
	Sort Sort
	Name string
	Node *Node
	// Env binds the parameters on which Node depends.
	Env   *Env
	isKey bool
}

// An Env binds the parameters of a function to the arguments of a call. The nil Env binds none.
type Env struct {
	fn   *Func
	call *Node
	// caller is where the arguments are read, and outer binds the functions around a literal.
	caller, outer *Env
	depth         int
}

type question struct {
	node *Node
	env  *Env
}

type answer struct {
	values []Value
	// open are the functions whose unbound parameters the answer rests on.
	open []*Func
	// waitsFor is the depth of the outermost unfinished question that the answer lacks, or 0.
	waitsFor int
}

type evaluator struct {
	answers map[question]*answer
	envs    map[Env]*Env
	// partial answers are dropped when the cycle that they are in is finished.
	partial      []question
	current      *answer
	depth, steps int
}

func newEvaluator() evaluator {
	return evaluator{answers: map[question]*answer{}, envs: map[Env]*Env{}, current: new(answer)}
}

var unknown = []Value{{}}

// Eval returns what a node can be. Nothing at all means nil, or a zero value. The result must not be changed.
func (p *Program) Eval(n *Node, env *Env) []Value {
	switch n.Op {
	case inventory.OpUnknown:
		return unknown
	case inventory.OpConst:
		return []Value{{Sort: Const, Name: n.Name}}
	case inventory.OpLibrary:
		return []Value{{Sort: Library, Name: n.Name, Node: n}}
	case inventory.OpObject:
		return []Value{{Sort: Object, Name: n.Name, Node: n, Env: env}}
	case inventory.OpBox:
		return []Value{{Sort: Boxed, Name: n.Name, Node: n, Env: env}}
	case inventory.OpFunc:
		return []Value{{Sort: Function, Name: n.Name, Node: n, Env: env}}
	case inventory.OpGlobal:
		env = nil
	}
	q := question{n, env}
	a := p.answers[q]
	if a == nil {
		if p.depth == 0 {
			p.steps = 0
		}
		if p.steps++; p.steps > maxSteps || p.depth > maxNesting {
			return unknown
		}
		a = p.ask(q)
	}
	p.current.open = addOnce(p.current.open, a.open...)
	if a.waitsFor > 0 && (p.current.waitsFor == 0 || a.waitsFor < p.current.waitsFor) {
		p.current.waitsFor = a.waitsFor
	}
	return a.values
}

// ask answers a new question. One that leads back to itself gets nothing from that way round.
func (p *Program) ask(q question) *answer {
	p.depth++
	a, asker, mark := new(answer), p.current, len(p.partial)
	p.answers[q], p.current = &answer{waitsFor: p.depth}, a
	if a.values = p.compute(q.node, q.env); len(a.values) > maxValues {
		a.values = append(a.values[:maxValues:maxValues], Value{})
	}
	p.answers[q], p.current = a, asker
	if a.waitsFor == 0 || a.waitsFor >= p.depth {
		a.waitsFor = 0
		for _, stale := range p.partial[mark:] {
			delete(p.answers, stale)
		}
		p.partial = p.partial[:mark]
	} else {
		p.partial = append(p.partial, q)
	}
	p.depth--
	return a
}

// Aside runs work without making the present question depend on the parameters that it reads.
func (p *Program) Aside(work func()) {
	open := p.current.open
	p.current.open = nil
	work()
	p.current.open = open
}

func (p *Program) compute(n *Node, env *Env) (all []Value) {
	switch n.Op {
	case inventory.OpUnion:
		for _, in := range n.In {
			all = addOnce(all, p.Eval(in, env)...)
		}
	case inventory.OpParam:
		return p.param(n, env)
	case inventory.OpGlobal:
		return p.global(n.Name)
	case inventory.OpField:
		return p.read(p.Eval(n.In[0], env), n.Name)
	case inventory.OpBoxAs:
		for _, t := range p.Eval(n.In[0], env) {
			if t.Sort == Const && t.Name != "" {
				all = addOnce(all, Value{Sort: Boxed, Name: t.Name, Node: n, Env: env})
			} else {
				all = addOnce(all, p.Eval(n.In[1], env)...)
			}
		}
	case inventory.OpUnbox:
		for _, v := range p.Eval(n.In[0], env) {
			if v.Sort != Boxed || v.Name == n.Name || n.Name == "" {
				all = addOnce(all, p.Unbox(v)...)
			}
		}
	case inventory.OpKey, inventory.OpKeys, inventory.OpElements:
		for _, v := range p.Eval(n.In[0], env) {
			if n.Op == inventory.OpKey || v.isKey == (n.Op == inventory.OpKeys) || v.Sort == Unknown || v.Sort == Returned {
				v.isKey = n.Op == inventory.OpKey
				all = addOnce(all, v)
			}
		}
	case inventory.OpTest:
		for _, v := range p.Eval(n.In[0], env) {
			if p.mayPass(v, n.Test) {
				all = append(all, v)
			}
		}
	case inventory.OpWhen:
		// The constant that selects a branch of a factory is as good as the kind itself, so it counts as read.
		if p.allMayPass(n.In[1:], env) {
			return p.Eval(n.In[0], env)
		}
	case inventory.OpResult:
		return p.result(n.In[0], int(n.Index), env)
	}
	return all
}

func (p *Program) allMayPass(tests []*Node, env *Env) bool {
	return !slices.ContainsFunc(tests, func(test *Node) bool { return len(p.Eval(test, env)) == 0 && len(p.Eval(test.In[0], env)) > 0 })
}

func (p *Program) mayPass(v Value, test *inventory.Test) bool {
	switch {
	case v.Sort == Const && len(test.Consts) > 0:
		return slices.Contains(test.Consts, v.Name) != test.Negated
	case v.Sort == Boxed && len(test.Types) > 0 && v.Name != "":
		return slices.Contains(test.Types, v.Name) != test.Negated
	case v.Sort == Boxed && test.Interface != "" && p.types[v.Name] != nil:
		return implements(p.types[v.Name], test.Interface) != test.Negated
	}
	return true
}

// Unbox returns what an interface holds, and any other value as it is.
func (p *Program) Unbox(v Value) []Value {
	if v.Sort != Boxed {
		return []Value{v}
	}
	return p.Eval(v.Node.In[len(v.Node.In)-1], v.Env)
}

// Keys returns the keys of the maps among values.
func Keys(values []Value) []Value {
	return slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return !v.isKey })
}

func (p *Program) global(name string) (all []Value) {
	p.Aside(func() {
		for _, set := range p.stores[name] {
			all = addOnce(all, p.Eval(set.In[0], nil)...)
		}
	})
	return all
}

// Field returns what a field of the given structs can be. It is unknown for one that is not in sight.
func (p *Program) Field(structs []Value, name string) []Value {
	if len(structs) == 0 {
		return nil
	}
	return p.read(structs, name)
}

func (p *Program) read(structs []Value, name string) (all []Value) {
	stores, outside := p.StoresTo(structs, name)
	for _, s := range stores {
		if s.Local {
			all = addOnce(all, p.Eval(s.In[1], s.Env)...)
		} else {
			p.Aside(func() { all = addOnce(all, p.Eval(s.In[1], nil)...) })
		}
	}
	switch {
	case !outside:
	case name == kube.MetaNamespace || name == kube.KeyNamespace:
		all = addOnce(all, Value{Sort: Received})
	default:
		all = addOnce(all, Value{})
	}
	return all
}

// A Store is a store to a field. It is Local if it stands where the struct is made, whose Env it then has.
type Store struct {
	*Node
	Env   *Env
	Local bool
}

// StoresTo returns the stores to a field of the structs, and whether code out of sight may have set it.
func (p *Program) StoresTo(structs []Value, name string) (stores []Store, outside bool) {
	own := p.types[name[:strings.LastIndexByte(name, '.')]] != nil
	queue, anyStruct := slices.Clone(structs), len(structs) == 0 && own
	var objects []*Node
	for i := 0; i < len(queue) && i < 4*maxValues; i++ {
		switch v := queue[i]; v.Sort {
		case Boxed:
			queue = addOnce(queue, p.Unbox(v)...)
		case Object:
			objects = addOnce(objects, v.Node)
			for _, s := range v.Node.Func.Effects {
				if s.Op == inventory.OpStore && s.In[0] == v.Node && s.Name == name {
					stores = append(stores, Store{s, v.Env, true})
				}
			}
			for _, copied := range v.Node.In {
				queue = addOnce(queue, p.Eval(copied, v.Env)...)
			}
		case Unknown, Returned, Library:
			anyStruct, outside = anyStruct || own, outside || !own
		}
	}
	p.Aside(func() {
		for _, s := range p.stores[name] {
			base := s.In[0]
			isLocal := base.Op == inventory.OpObject
			if anyStruct || isLocal && base.Func != s.Func && slices.Contains(objects, base) || !isLocal && len(objects) > 0 && p.mayBeOneOf(base, objects, name) {
				store := Store{Node: s}
				// A helper that makes an untyped object gives it the kind of that call, and not of all.
				if i := slices.IndexFunc(queue, func(v Value) bool { return v.Sort == Object && v.Node.Func == s.Func }); i >= 0 && name == kube.MetaGVK {
					store.Env, store.Local = queue[i].Env, true
				}
				stores = append(stores, store)
			}
		}
	})
	return stores, outside
}

// mayBeOneOf takes an unknown struct for any of its type, except where that type is as common as metadata.
func (p *Program) mayBeOneOf(base *Node, objects []*Node, field string) bool {
	var structs []Value
	for _, v := range p.Eval(base, nil) {
		structs = append(structs, p.Unbox(v)...)
	}
	return slices.ContainsFunc(structs, func(v Value) bool { return v.Sort == Object && slices.Contains(objects, v.Node) }) ||
		!kube.IsMetadata(field) && (len(structs) == 0 || slices.Contains(structs, Value{}))
}
