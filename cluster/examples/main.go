// Examples copies the Bad and Good examples that the suite uses from the analyzers' docs into examples_test.go.
//
// The first declaration of nilmap's Bad becomes nilmapBad, and a further one, helper, becomes nilmapBadHelper.
// With -check it only fails if the file is out of date.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/dev/docexample"
)

const output = "examples_test.go"

func main() {
	check := flag.Bool("check", false, "fail if "+output+" is out of date")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*check); err != nil {
		log.Fatal(err)
	}
}

func run(check bool) error {
	decls, err := usedExamples()
	if err != nil {
		return err
	}
	source, err := format.Source([]byte("// Code generated from the analyzers' docs by go generate. DO NOT EDIT." + docexample.File("cluster", decls)))
	if err != nil {
		return err
	}
	if !check {
		return os.WriteFile(output, source, 0o666)
	}
	old, err := os.ReadFile(output)
	if err == nil && !bytes.Equal(old, source) {
		return errors.New(output + " differs from the docs: run go -C cluster generate")
	}
	return err
}

// usedExamples returns the declarations of each example that a test names.
func usedExamples() (decls string, err error) {
	tests, err := testSource()
	if err != nil {
		return "", err
	}
	err = filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		analyzer := analyzerOf(path)
		if err != nil || analyzer == "" || !strings.Contains(tests, analyzer+docexample.Headings[0]) {
			return err
		}
		doc, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for _, heading := range docexample.Headings {
			code, err := docexample.Under(string(doc), heading)
			if err == nil {
				code, err = prefixed(code, analyzer+heading)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			decls += code
		}
		return nil
	})
	return decls, err
}

// analyzerOf returns the analyzer whose doc the file is, or "".
func analyzerOf(path string) string {
	dir := filepath.Base(filepath.Dir(path))
	switch name, isDoc := strings.CutSuffix(filepath.Base(path), ".md"); {
	case isDoc && name == "doc":
		return dir
	case isDoc && dir == "wholeprogram":
		return name
	}
	return ""
}

func testSource() (string, error) {
	names, err := filepath.Glob("*_test.go")
	var all []byte
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == output }) {
		source, err := os.ReadFile(name)
		if err != nil {
			return "", err
		}
		all = append(all, source...)
	}
	return string(all), err
}

// prefixed renames the top-level declarations, so that all examples fit in one package.
func prefixed(decls, prefix string) (string, error) {
	const clause = "package example\n"
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", clause+decls, parser.ParseComments)
	if err != nil {
		return "", err
	}
	var first string
	ast.Inspect(file, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && id.Obj != nil && file.Scope.Lookup(id.Name) == id.Obj {
			if first == "" || first == id.Name {
				first, id.Name = id.Name, prefix
			} else {
				id.Name = prefix + strings.ToUpper(id.Name[:1]) + id.Name[1:]
			}
		}
		return true
	})
	var out strings.Builder
	err = format.Node(&out, fset, file)
	return strings.TrimPrefix(out.String(), clause), err
}
