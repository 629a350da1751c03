//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

type listedPackage struct {
	ImportPath, Dir string
	GoFiles, Deps   []string
	Module          struct{ Path string }
}

func (b *bench) listPackages(ctx context.Context) ([]listedPackage, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{"list", "-json=ImportPath,Dir,GoFiles,Deps,Module"}, b.patterns...)...)
	cmd.Dir, cmd.Stderr = b.dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var packages []listedPackage
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var p listedPackage
		if err := dec.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		packages = append(packages, p)
	}
	if len(packages) == 0 {
		return nil, errors.New("no packages match")
	}
	return packages, nil
}

// chooseFile returns a hand-written file with a function, from the package that most others depend on.
func chooseFile(packages []listedPackage) (string, error) {
	dependents := map[string]int{}
	for _, p := range packages {
		for _, dep := range p.Deps {
			dependents[dep]++
		}
	}
	slices.SortStableFunc(packages, func(a, b listedPackage) int {
		return dependents[b.ImportPath] - dependents[a.ImportPath]
	})
	for _, p := range packages {
		for _, name := range p.GoFiles {
			file := filepath.Join(p.Dir, name)
			if _, _, err := firstBody(file); err == nil {
				return file, nil
			}
		}
	}
	return "", errors.New("no hand-written function to edit")
}

// editBody adds a line that no cache has seen to the first function of a file.
func editBody(file string) (restore func() error, err error) {
	src, offset, err := firstBody(file)
	if err != nil {
		return nil, err
	}
	line := fmt.Appendf(nil, "\n\tprintln(%q);", rand.Text())
	restore = func() error { return os.WriteFile(file, src, 0o600) }
	return restore, os.WriteFile(file, slices.Concat(src[:offset], line, src[offset:]), 0o600)
}

// firstBody returns a file's content and the offset just inside its first function other than init.
func firstBody(file string) (src []byte, offset int, err error) {
	if src, err = os.ReadFile(file); err != nil {
		return nil, 0, err
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, file, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, 0, err
	}
	if ast.IsGenerated(syntax) {
		return nil, 0, fmt.Errorf("%s is generated", file)
	}
	for _, decl := range syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && fn.Name.Name != "init" {
			return src, fset.PositionFor(fn.Body.Lbrace, false).Offset + 1, nil
		}
	}
	return nil, 0, fmt.Errorf("%s has no function to edit", file)
}
