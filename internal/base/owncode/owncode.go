// Package owncode tells the user's code, which is analysed, from libraries, which are modelled.
//
// Libraries are the standard library, the module cache and vendor directories. They are known by
// the files that the go command keeps in each. The environment cannot tell, since hosts run with
// another than the go command's, and nor can pass.Module: under go vet, Main is never set and
// a local replacement has a version.
package owncode

import (
	"go/token"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Is reports whether the package of the pass is the user's own.
func Is(pass *analysis.Pass) bool {
	if _, ok := pass.ResultOf[claimed]; ok {
		return true
	}
	for _, file := range pass.Files {
		if name := sourceName(pass.Fset, file.Package); name != "" {
			return IsDir(filepath.Dir(name), pass.Pkg.Path())
		}
	}
	return false
}

// claimed is a key of ResultOf, which is the one part of a pass that a driver can extend.
var claimed = new(analysis.Analyzer)

// Claim makes Is true for the pass, wherever its files are. It is for a driver whose user has
// asked for a library by name.
func Claim(pass *analysis.Pass) { pass.ResultOf[claimed] = nil }

// sourceName returns the name of the user's file at pos, or "" if the go command made it from none.
func sourceName(fset *token.FileSet, pos token.Pos) string {
	// Only cgo's //line directives are to be believed: other generators point anywhere.
	for _, adjusted := range []bool{false, true} {
		name := fset.PositionFor(pos, adjusted).Filename
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, ".cgo1.go") &&
			!strings.HasPrefix(filepath.Base(name), "_cgo_") {
			return name
		}
	}
	return ""
}

// IsDir reports whether the package with the given directory and import path is the user's own.
func IsDir(dir, importPath string) bool {
	dir = filepath.ToSlash(dir)
	return !inModuleCache(dir) && !inLibraryTree(dir, importPath) &&
		!inLibraryTree(dir, strings.TrimSuffix(importPath, "_test"))
}

// inLibraryTree looks at the directory that the import path is relative to.
func inLibraryTree(dir, importPath string) bool {
	root, ok := strings.CutSuffix(dir, "/"+importPath)
	if !ok {
		return false
	}
	switch path.Base(root) {
	case "vendor":
		return exists(root + "/modules.txt")
	case "src":
		return exists(root + "/builtin/builtin.go")
	}
	return false
}

// inModuleCache looks for ROOT/MODULE@VERSION in dir, with ROOT/cache/download/MODULE/@v beside it.
func inModuleCache(dir string) bool {
	at := strings.LastIndex(dir, "@v") // import paths have no @
	if at < 0 {
		return false
	}
	for i := at; ; {
		if i = strings.LastIndexByte(dir[:i], '/'); i < 0 {
			return false
		}
		if exists(dir[:i] + "/cache/download" + dir[i:at] + "/@v") {
			return true
		}
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
