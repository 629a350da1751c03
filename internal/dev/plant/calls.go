package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A function is a top-level declaration, with the function literals in it.
type function struct {
	name        string
	file        *file
	first, last int
	// mentions has the keys of the functions and package variables that it names.
	mentions []string
	callers  []*function
	above    map[*function]bool
}

func (f *function) contains(p place) bool {
	return p.path == f.file.path && f.first <= p.line && p.line <= f.last
}

// A callGraph tells which sites may affect each other. It errs towards more calls: to name a function
// is to call it, and a method of the module's own interfaces stands for all methods of that name.
type callGraph struct {
	functions []*function
	byKey     map[string][]*function
}

func (g *callGraph) add(c *code, in *file, declaration ast.Node) *function {
	f := &function{name: "-", file: in, first: c.line(declaration.Pos()), last: c.line(declaration.End())}
	if g.byKey == nil {
		g.byKey = map[string][]*function{}
	}
	g.functions = append(g.functions, f)
	var keys []string
	if decl, ok := declaration.(*ast.FuncDecl); ok {
		f.name = decl.Name.Name
		if decl.Recv != nil {
			receiver, _, _ := strings.Cut(strings.Trim(types.ExprString(decl.Recv.List[0].Type), "(*)"), "[")
			f.name = receiver + "." + f.name
			keys = append(keys, decl.Name.Name)
		}
	}
	for node := range ast.Preorder(declaration) {
		if id, ok := node.(*ast.Ident); ok {
			if key := keyOf(c.Uses[id]); key != "" {
				f.mentions = append(f.mentions, key)
			} else if key := keyOf(c.Defs[id]); key != "" {
				keys = append(keys, key)
			}
		}
	}
	for _, key := range keys {
		g.byKey[key] = append(g.byKey[key], f)
	}
	return f
}

// keyOf names a function or package variable alike in all packages. It returns "" for other objects.
func keyOf(object types.Object) string {
	switch object := object.(type) {
	case *types.Func:
		return object.Origin().FullName()
	case *types.Var:
		if object.Kind() == types.PackageVar {
			return object.Pkg().Path() + "." + object.Name()
		}
	}
	return ""
}

// callees returns what a key stands for. The key of an interface's method leads to the type's declaration.
func (g *callGraph) callees(key string) []*function {
	declared := g.byKey[key]
	if len(declared) == 1 && declared[0].name == "-" && strings.HasPrefix(key, "(") {
		return g.byKey[key[strings.LastIndexByte(key, '.')+1:]]
	}
	return declared
}

// link finds the callers, once all functions are added.
func (g *callGraph) link() {
	for _, caller := range g.functions {
		for _, key := range caller.mentions {
			for _, callee := range g.callees(key) {
				callee.callers = append(callee.callers, caller)
			}
		}
	}
}

// around returns the function around a place, or nil.
func (g *callGraph) around(p place) *function {
	if i := slices.IndexFunc(g.functions, func(f *function) bool { return f.contains(p) }); i >= 0 {
		return g.functions[i]
	}
	return nil
}

// ancestors returns f and all that may call it, at any depth.
func (f *function) ancestors() map[*function]bool {
	if f.above == nil {
		f.above = map[*function]bool{f: true}
		for queue := []*function{f}; len(queue) > 0; queue = queue[1:] {
			for _, caller := range queue[0].callers {
				if !f.above[caller] {
					f.above[caller] = true
					queue = append(queue, caller)
				}
			}
		}
	}
	return f.above
}

// runsWith reports whether one execution may run both functions.
func (f *function) runsWith(other *function) bool {
	for ancestor := range f.ancestors() {
		if other.ancestors()[ancestor] {
			return true
		}
	}
	return false
}
