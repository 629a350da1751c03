// Package values joins the inventories of a program, and answers what can run and what a value can be.
//
// It works on demand. A call is followed into its callee with the arguments bound, and a parameter that
// is not bound stands for what all its callers pass. A field of a struct that was made in sight has that
// struct's stores; one of any other own struct has all stores to that field. What a library returns
// stays a symbol, which package wiring reads.
package values

import (
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// A Node is an inventory's node with its references resolved.
type Node struct {
	*inventory.Node
	In     []*Node
	Guards []*Node
	Func   *Func
}

// A Func is an inventory's function with its references resolved.
type Func struct {
	*inventory.Func
	Package *inventory.Package
	Parent  *Func
	Results []*Node
	Effects []*Node
}

// Code is the own code of a run, which its programs share.
type Code struct {
	funcs map[string]*Func
	types map[string]*inventory.Type
}

// Link joins inventories.
func Link(packages []*inventory.Package) *Code {
	c := &Code{funcs: map[string]*Func{}, types: map[string]*inventory.Type{}}
	for _, p := range packages {
		nodes, funcs := make([]Node, len(p.Code.Nodes)), make([]Func, len(p.Code.Funcs))
		resolve := func(refs []inventory.Ref) []*Node {
			resolved := make([]*Node, len(refs))
			for i, ref := range refs {
				resolved[i] = &nodes[ref]
			}
			return resolved
		}
		for i := range nodes {
			n := &p.Code.Nodes[i]
			nodes[i] = Node{Node: n, In: resolve(n.In), Func: &funcs[n.Func]}
			if n.Call != nil {
				nodes[i].Guards = resolve(n.Call.Guards)
			}
		}
		for i := range funcs {
			f := &p.Code.Funcs[i]
			funcs[i] = Func{Func: f, Package: p, Results: resolve(f.Results), Effects: resolve(f.Effects)}
			if f.Parent > 0 {
				funcs[i].Parent = &funcs[f.Parent-1]
			}
			c.funcs[f.Name] = &funcs[i]
		}
		for i, t := range p.Code.Types {
			c.types[t.Name] = &p.Code.Types[i]
		}
	}
	return c
}

// Func returns the named function, or nil if its body is not in sight.
func (c *Code) Func(name string) *Func { return c.funcs[name] }

// A Place is a stretch of a file. The zero Place is nowhere.
type Place struct{ Pos, End token.Position }

// PlaceOf resolves a span of a package.
func PlaceOf(p *inventory.Package, s inventory.Span) Place {
	if s.File == 0 {
		return Place{}
	}
	name := p.Files[s.File-1].Name
	return Place{
		token.Position{Filename: name, Line: int(s.Line), Column: int(s.Column)},
		token.Position{Filename: name, Line: int(s.EndLine), Column: int(s.EndColumn)},
	}
}

// Place returns where the node is written.
func (n *Node) Place() Place { return PlaceOf(n.Func.Package, n.At) }

// Calling returns a copy of a call, with the named library function as its callee.
func (n *Node) Calling(name string, wire kube.Wire) *Node {
	direct, node, call := *n, *n.Node, *n.Call
	direct.Node, node.Name, node.Call, call.Wire = &node, name, &call, wire
	return &direct
}

var unknownNode = &Node{Node: &inventory.Node{Op: inventory.OpUnknown}}

// Arg returns an operand of a call: 0 is the receiver. One that the call lacks is unknown.
func (n *Node) Arg(i int) *Node {
	if i < 0 || i >= len(n.In) {
		return unknownNode
	}
	return n.In[i]
}

func addOnce[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
