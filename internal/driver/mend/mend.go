// Package mend makes a package fit for analysis although something that it depends on is missing.
//
// The type checker leaves each expression that touches the missing code without a type, and go/ssa
// can't build that. So each becomes a call of a function that nothing is known of, which gets the
// parts of the expression that do have a type, and returns what the context needs.
package mend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A mender rewrites the syntax of one package, and keeps its type information true.
type mender struct {
	info *types.Info
	// unknown is a package of the functions that stand for missing code.
	unknown *types.Package
	// signature is that of the innermost function.
	signature *types.Signature
	// standIns are by the text and type of an expression. They are nil outside a function declaration.
	standIns map[string]*types.Var
	// prologue declares them.
	prologue []ast.Stmt
	// changed and failed are about the present declaration.
	changed, failed bool
}

// Package rewrites files, for which the type checker has reported errs. It removes the bodies
// that it can't mend, which makes them unknown to callers, and returns the names of those functions.
func Package(fset *token.FileSet, pkg *types.Package, files []*ast.File, info *types.Info, errs []types.Error) (leftOut []string) {
	m := &mender{info: info, unknown: types.NewPackage("missing code", "missing")}
	pkg.SetImports(append(slices.Clone(pkg.Imports()), m.unknown))
	for _, initializer := range info.InitOrder {
		m.initializer(initializer)
	}
	var mended []*ast.FuncDecl
	leaveOut := func(fn *ast.FuncDecl) { fn.Body, leftOut = nil, append(leftOut, fn.Name.Name) }
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				if m.function(fn); m.failed || hasOwnError(fn, errs) {
					leaveOut(fn)
				} else if m.changed {
					mended = append(mended, fn)
				}
			}
		}
	}
	if !builds(fset, pkg, files, info) {
		for _, fn := range mended {
			leaveOut(fn)
		}
	}
	return leftOut
}

func (m *mender) initializer(initializer *types.Initializer) {
	var wants []types.Type
	for _, v := range initializer.Lhs {
		wants = append(wants, v.Type())
	}
	m.failed = false
	original := initializer.Rhs
	if initializer.Rhs = m.values([]ast.Expr{original}, wants)[0]; m.failed {
		initializer.Rhs = m.call(original, nil, wants...)
	}
}

func (m *mender) function(fn *ast.FuncDecl) {
	m.standIns, m.prologue, m.changed, m.failed = map[string]*types.Var{}, nil, false, false
	object, ok := m.info.Defs[fn.Name].(*types.Func)
	if m.failed = !ok; ok {
		m.body(fn.Body, object.Signature())
		fn.Body.List = append(m.prologue, fn.Body.List...)
	}
}

func (m *mender) body(body *ast.BlockStmt, signature *types.Signature) {
	outer := m.signature
	m.signature = signature
	m.stmts(body.List)
	m.signature = outer
}

// hasOwnError reports whether a function has an error that need not come from the missing code.
func hasOwnError(fn *ast.FuncDecl, errs []types.Error) bool {
	return slices.ContainsFunc(errs, func(err types.Error) bool {
		return !err.Soft && fn.Pos() <= err.Pos && err.Pos < fn.End() &&
			!strings.Contains(err.Msg, "undefined") && !strings.Contains(err.Msg, "infer") && err.Msg != "missing return"
	})
}

// builds tries go/ssa, which panics on what it does not expect.
func builds(fset *token.FileSet, pkg *types.Package, files []*ast.File, info *types.Info) (ok bool) {
	defer func() { ok = recover() == nil }()
	program := ssa.NewProgram(fset, ssa.BuildSerially)
	for _, imported := range pkg.Imports() {
		program.CreatePackage(imported, nil, nil, true)
	}
	program.CreatePackage(pkg, files, info, false).Build()
	return
}
