// Package owncode tells the user's code, which is analysed, from libraries, which are modelled.
package owncode

import (
	"go/build"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Is reports whether the package of the pass is the user's own.
func Is(pass *analysis.Pass) bool {
	if len(pass.Files) == 0 {
		return false
	}
	file := filepath.ToSlash(pass.Fset.Position(pass.Files[0].Package).Filename)
	return !strings.HasPrefix(file, filepath.ToSlash(build.Default.GOROOT)+"/src/") &&
		!strings.Contains(file, "@v") && !strings.Contains(file, "/vendor/")
}
