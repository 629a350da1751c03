package main

import (
	"go/ast"
	"go/types"
	"strings"
)

// A function is a top-level declaration, with the function literals in it.
type function struct {
	name        string
	file        *file
	first, last int
	// mentions has the keys of the functions and package variables that it names.
	mentions []string
	reached  map[*function]bool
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

// reaches reports whether from is to, or may call it at any depth.
func (g *callGraph) reaches(from, to *function) bool {
	if from.reached == nil {
		from.reached = map[*function]bool{from: true}
		for queue := []*function{from}; len(queue) > 0; queue = queue[1:] {
			for _, key := range queue[0].mentions {
				for _, callee := range g.callees(key) {
					if !from.reached[callee] {
						from.reached[callee] = true
						queue = append(queue, callee)
					}
				}
			}
		}
	}
	return from.reached[to]
}

// reachesFrom reports whether the function around a place reaches to.
func (g *callGraph) reachesFrom(p place, to *function) bool {
	for _, f := range g.functions {
		if f.contains(p) {
			return g.reaches(f, to)
		}
	}
	return false
}
