package loopaddr

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// A variable is one that all iterations of its loop share.
type variable struct {
	name *ast.Ident
	loop ast.Stmt
	body *ast.BlockStmt
	info *types.Info
}

// variables are by the position of their name.
type variables map[token.Pos]*variable

// sharedVariables returns the loop variables of the files before Go 1.22.
func sharedVariables(pass *analysis.Pass) variables {
	shared := variables{}
	add := func(loop ast.Stmt, body *ast.BlockStmt, names ...ast.Expr) {
		for _, name := range names {
			if name, ok := name.(*ast.Ident); ok && pass.TypesInfo.Defs[name] != nil {
				shared[name.Pos()] = &variable{name, loop, body, pass.TypesInfo}
			}
		}
	}
	for _, file := range pass.Files {
		if goVersion := pass.TypesInfo.FileVersions[file]; goVersion == "" || version.Compare(version.Lang(goVersion), "go1.22") >= 0 {
			continue
		}
		for node := range ast.Preorder(file) {
			switch loop := node.(type) {
			case *ast.RangeStmt:
				add(loop, loop.Body, loop.Key, loop.Value)
			case *ast.ForStmt:
				if init, ok := loop.Init.(*ast.AssignStmt); ok {
					add(loop, loop.Body, init.Lhs...)
				}
			}
		}
	}
	return shared
}

// at returns the variable that an address points into, or nil.
func (shared variables) at(address *flow.Value) *variable {
	if alloc, ok := address.Object().Source.(*ssa.Alloc); ok {
		return shared[alloc.Pos()]
	}
	return nil
}

func (v *variable) encloses(pos token.Pos) bool { return v.body.Pos() <= pos && pos < v.body.End() }

// awaits reports whether the iteration goes on to wait for the goroutine that gets a reference:
// for a group, or for a channel that the goroutine names.
func (v *variable) awaits(reference ast.Expr) (waits bool) {
	var started ast.Node = reference
	ast.Inspect(v.body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.GoStmt:
			if node.Pos() <= reference.Pos() && reference.End() <= node.End() {
				started = node
			}
			return false
		case *ast.FuncLit, *ast.DeferStmt:
			return false
		case *ast.CallExpr:
			method, ok := node.Fun.(*ast.SelectorExpr)
			waits = waits || ok && method.Sel.Name == "Wait" && len(node.Args) == 0 && node.Pos() > reference.End()
		case *ast.UnaryExpr:
			channel, ok := node.X.(*ast.Ident)
			waits = waits || ok && node.Op == token.ARROW && node.Pos() > reference.End() && v.mentions(started, v.info.Uses[channel])
		}
		return true
	})
	return waits
}

func (v *variable) mentions(within ast.Node, object types.Object) bool {
	for node := range ast.Preorder(within) {
		if name, ok := node.(*ast.Ident); ok && v.info.Uses[name] == object {
			return true
		}
	}
	return false
}
