// Package decls says what a package's names stand for, by its syntax. It is for questions about how a
// value is spelled, which an execution has forgotten.
package decls

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
)

// An Index has what one package assigns and calls. Generated files are left out, and so is what tests do to other code.
type Index struct {
	*analysis.Pass
	Files []*ast.File
	// Funcs are the functions with a body, and Calls all calls, in source order.
	Funcs []*ast.FuncDecl
	Calls []*ast.CallExpr

	values map[types.Object][]ast.Expr
	// altered are the variables that are also computed from themselves, or written through a pointer.
	altered map[types.Object]bool
	bodies  map[types.Object]*ast.FuncDecl
}

// New indexes a package.
func New(pass *analysis.Pass) *Index {
	x := &Index{Pass: pass, values: map[types.Object][]ast.Expr{}, altered: map[types.Object]bool{}, bodies: map[types.Object]*ast.FuncDecl{}}
	for _, file := range pass.Files {
		if !ast.IsGenerated(file) {
			x.Files = append(x.Files, file)
			ast.Inspect(file, x.visit)
		}
	}
	return x
}

func (x *Index) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Body != nil {
			x.Funcs, x.bodies[x.TypesInfo.Defs[node.Name]] = append(x.Funcs, node), node
		}
	case *ast.CallExpr:
		x.Calls = append(x.Calls, node)
	case *ast.GenDecl:
		x.declare(node)
	case *ast.CompositeLit:
		for _, element := range node.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				if field, ok := x.Named(pair.Key).(*types.Var); ok && field.IsField() {
					x.assign(pair.Key, pair.Value)
				}
			}
		}
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			if len(node.Lhs) == len(node.Rhs) && (node.Tok == token.ASSIGN || node.Tok == token.DEFINE) {
				x.assign(target, node.Rhs[i])
			} else {
				x.assign(target, nil)
			}
		}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			x.assign(node.X, nil)
		}
	}
	return true
}

func (x *Index) declare(decl *ast.GenDecl) {
	var values []ast.Expr
	for _, spec := range decl.Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok {
			// A constant without a value repeats the one before.
			if spec.Values != nil || decl.Tok == token.VAR {
				values = spec.Values
			}
			for i, name := range spec.Names {
				if len(values) == len(spec.Names) {
					x.assign(name, values[i])
				}
			}
		}
	}
}

// assign takes nil for a value that is not spelled out.
func (x *Index) assign(target, value ast.Expr) {
	object := x.Named(target)
	switch {
	case object == nil || ssautil.InTestFile(x.Fset, target.Pos()) && !ssautil.InTestFile(x.Fset, object.Pos()):
	case value == nil:
		x.altered[object] = true
	default:
		x.values[object] = append(x.values[object], value)
	}
}

// Named returns what an identifier or a selector names, or nil.
func (x *Index) Named(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return x.TypesInfo.ObjectOf(e)
	case *ast.SelectorExpr:
		return x.TypesInfo.Uses[e.Sel]
	}
	return nil
}

// Assigned lists what the package assigns to a constant, a variable or a field, and reports whether it changes it in no other way.
func (x *Index) Assigned(object types.Object) (values []ast.Expr, only bool) {
	values = x.values[object]
	return values, !x.altered[object] && !slices.ContainsFunc(values, func(value ast.Expr) bool { return x.Mentions(value, object) })
}

// Mentions reports whether an object is named anywhere in node.
func (x *Index) Mentions(node ast.Node, object types.Object) bool {
	for node := range ast.Preorder(node) {
		if name, ok := node.(*ast.Ident); ok && x.TypesInfo.Uses[name] == object {
			return true
		}
	}
	return false
}

// Callee returns the function that a call names, without its type arguments, or nil.
func (x *Index) Callee(call *ast.CallExpr) *types.Func {
	if fn, ok := typeutil.Callee(x.TypesInfo, call).(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}

// Returned lists what a function of the package with one result returns.
func (x *Index) Returned(fn *types.Func) (values []ast.Expr) {
	if decl := x.bodies[fn]; decl != nil {
		ast.Inspect(decl.Body, func(node ast.Node) bool {
			if ret, ok := node.(*ast.ReturnStmt); ok && len(ret.Results) == 1 {
				values = append(values, ret.Results[0])
			}
			_, literal := node.(*ast.FuncLit)
			return !literal
		})
	}
	return values
}

// Parameter returns the function and the index of the parameter that e is, if nothing changes that.
func (x *Index) Parameter(e ast.Expr) (*types.Func, int) {
	variable, ok := x.Named(e).(*types.Var)
	if !ok || variable.Kind() != types.ParamVar || x.altered[variable] || x.values[variable] != nil {
		return nil, 0
	}
	for _, decl := range x.Funcs {
		if fn, ok := x.TypesInfo.Defs[decl.Name].(*types.Func); ok && decl.Type.Params.Pos() < variable.Pos() && variable.Pos() < decl.Type.Params.End() {
			if i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), variable); i >= 0 {
				return fn, i
			}
		}
	}
	return nil, 0
}
