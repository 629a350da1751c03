package inventory

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
)

// A File holds what decides whether a finding in it is shown, and under which name.
type File struct {
	// Name has no directory, so that the inventory is the same in every checkout.
	Name string
	// Hidden files get no findings.
	Hidden     bool
	Directives []Directive
	Funcs      []Declaration
}

// A Directive is a well-formed ignore directive, and the lines that it covers.
type Directive struct {
	At       Span
	Names    []string
	From, To int32
}

// A Declaration is a function, named as in findings, and its lines.
type Declaration struct {
	Name     string
	From, To int32
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func describeFile(fset *token.FileSet, file *ast.File, pkg []*ast.File, places *places) File {
	line := func(pos token.Pos) int32 { return int32(fset.Position(pos).Line) }
	f := File{Name: filepath.Base(fset.Position(file.Package).Filename), Hidden: suppress.Hidden(fset, file, pkg, settings.Current())}
	for _, d := range suppress.Directives(fset, file) {
		if from, to := d.Scope(); d.Err == nil {
			f.Directives = append(f.Directives, Directive{places.span(d.Comment.Pos(), d.Comment.End()), d.Names, line(from), line(to)})
		}
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			name := fn.Name.Name
			if fn.Recv != nil && len(fn.Recv.List) > 0 {
				receiver, _, _ := strings.Cut(types.ExprString(fn.Recv.List[0].Type), "[")
				name = "(" + receiver + ")." + name
			}
			f.Funcs = append(f.Funcs, Declaration{name, line(fn.Pos()), line(fn.End())})
		}
	}
	return f
}
