package owncode_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
)

func TestIs(t *testing.T) {
	root := testmodule.New(t, `
-- goroot/src/builtin/builtin.go --
-- mod/cache/download/example.com/lib/@v/list --
-- project/vendor/modules.txt --
`)
	const library = "mod/example.com/lib@v1.0.0/sub/a.go"
	tests := []struct {
		name, file, lineDirective, importPath string
		own                                   bool
	}{
		{"main module", "project/a/a.go", "", "example.com/m/a", true},
		{"standard library", "goroot/src/net/http/a.go", "", "net/http", false},
		{"its external test", "goroot/src/net/http/a_test.go", "", "net/http_test", false},
		{"module cache", library, "", "example.com/lib/sub", false},
		{"vendored", "project/vendor/example.com/lib/a.go", "", "example.com/lib", false},
		{"checkout in GOPATH", "gopath/src/example.com/m/a.go", "", "example.com/m", true},
		{"checkout below a vendor directory", "vendor/example.com/m/a.go", "", "example.com/m", true},
		{"checkout named like a cached module", "ci/m@v2/a.go", "", "example.com/m", true},
		{"cgo in a library", "build/a.cgo1.go", library, "example.com/lib/sub", false},
		{"cgo in own code", "build/a.cgo1.go", "project/a/a.go", "example.com/m/a", true},
		{"generated from a library's file", "project/a/a.go", library, "example.com/m/a", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			src := "package a"
			if test.lineDirective != "" {
				src = "//line " + filepath.Join(root, test.lineDirective) + ":1:1\n" + src
			}
			pass := &analysis.Pass{Fset: token.NewFileSet(), Pkg: types.NewPackage(test.importPath, "a"), ResultOf: map[*analysis.Analyzer]any{}}
			file, err := parser.ParseFile(pass.Fset, filepath.Join(root, test.file), src, 0)
			if err != nil {
				t.Fatal(err)
			}
			pass.Files = []*ast.File{file}
			if got := owncode.Is(pass); got != test.own {
				t.Errorf("Is = %t", got)
			}
			if owncode.Claim(pass); !owncode.Is(pass) {
				t.Error("a claimed package is not own")
			}
		})
	}
}
