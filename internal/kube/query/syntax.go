package query

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"golang.org/x/tools/go/types/typeutil"
)

// Info returns the types of the package's syntax.
func (p *Package) Info() *types.Info { return p.pass.TypesInfo }

// Syntax returns the package's files.
func (p *Package) Syntax() []*ast.File { return p.pass.Files }

// Enclosing returns the nodes around pos, from the innermost to the file.
func (p *Package) Enclosing(pos token.Pos) (path []ast.Node) {
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		if node == nil || pos < node.Pos() || pos >= node.End() {
			return false
		}
		path = append(path, node)
		block, isBlock := node.(*ast.BlockStmt)
		if isBlock {
			// A long block may have a finding in each statement.
			if i := sort.Search(len(block.List), func(i int) bool { return block.List[i].Pos() > pos }); i > 0 {
				ast.Inspect(block.List[i-1], visit)
			}
		}
		return !isBlock
	}
	for _, file := range p.pass.Files {
		if pos < file.FileStart || pos >= file.FileEnd {
			continue
		}
		path = append(path, file)
		for _, decl := range file.Decls {
			ast.Inspect(decl, visit)
		}
	}
	slices.Reverse(path)
	return path
}

// NodeAt returns the expression or statement that go/ssa means by pos, or nil.
func (p *Package) NodeAt(pos token.Pos) ast.Node {
	path := p.Enclosing(pos)
	if len(path) < 2 {
		return nil
	}
	if selector, ok := path[1].(*ast.SelectorExpr); ok && path[0] == selector.Sel {
		return selector
	}
	return path[0]
}

// Inside returns the innermost node of type N around pos, or nil.
func Inside[N ast.Node](p *Package, pos token.Pos) (found N) {
	for _, node := range p.Enclosing(pos) {
		if found, ok := node.(N); ok {
			return found
		}
	}
	return found
}

// Callee returns the function or method that a call names, or nil.
func (p *Package) Callee(call *ast.CallExpr) types.Object { return typeutil.Callee(p.Info(), call) }
