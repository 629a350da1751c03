package loopvars

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// A Variable is one that all iterations of its loop share.
type Variable struct {
	Name *ast.Ident
	Loop ast.Stmt
	Body *ast.BlockStmt
	info *types.Info
}

// Variables are by the position of their name.
type Variables map[token.Pos]*Variable

// Shared returns the loop variables of the files before Go 1.22.
func Shared(pass *analysis.Pass) Variables {
	shared := Variables{}
	add := func(loop ast.Stmt, body *ast.BlockStmt, names ...ast.Expr) {
		for _, name := range names {
			if name, ok := name.(*ast.Ident); ok && pass.TypesInfo.Defs[name] != nil {
				shared[name.Pos()] = &Variable{name, loop, body, pass.TypesInfo}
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
func (shared Variables) at(address *flow.Value) *Variable {
	if alloc, ok := address.Object().Source.(*ssa.Alloc); ok {
		return shared[alloc.Pos()]
	}
	return nil
}

func (v *Variable) encloses(pos token.Pos) bool { return v.Body.Pos() <= pos && pos < v.Body.End() }

// awaits reports whether the iteration goes on to wait for the goroutine that gets a reference:
// for a group, or for a channel that the goroutine names.
func (v *Variable) awaits(reference ast.Expr) (waits bool) {
	var started ast.Node = reference
	ast.Inspect(v.Body, func(node ast.Node) bool {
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

func (v *Variable) mentions(within ast.Node, object types.Object) bool {
	for node := range ast.Preorder(within) {
		if name, ok := node.(*ast.Ident); ok && v.info.Uses[name] == object {
			return true
		}
	}
	return false
}

// ChangesInBody reports whether the loop's body may change the variable through its address.
func (v *Variable) ChangesInBody(f *flow.Func) bool {
	this := Variables{v.Name.Pos(): v}
	return !f.RanAll() || slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return (e.Kind == flow.Write || e.Kind == flow.Havoc) && this.at(e.Args[0]) != nil && v.encloses(ssautil.Pos(e.Instr))
	})
}
