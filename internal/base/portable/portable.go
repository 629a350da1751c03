// Package portable names files alike in every checkout, so that cached facts and findings can move.
package portable

import (
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Roots has the directories that differ between checkouts, by labels that do not, such as module paths.
type Roots map[string]string

// mark encloses the label at the start of a portable name. No module path has one.
const mark = "@"

// Name returns the portable name of a file, or the file if it is in no root.
func (r Roots) Name(file string) string {
	var label, root string
	for l, dir := range r {
		rest, ok := strings.CutPrefix(file, dir)
		if ok && (rest == "" || rest[0] == filepath.Separator) && (len(dir) > len(root) || dir == root && l < label) {
			label, root = l, dir
		}
	}
	if root == "" {
		return file
	}
	return mark + label + mark + file[len(root):]
}

// File is the inverse of Name.
func (r Roots) File(name string) string {
	if rest, ok := strings.CutPrefix(name, mark); ok {
		if label, rest, ok := strings.Cut(rest, mark); ok && r[label] != "" {
			return r[label] + rest
		}
	}
	return name
}

// key is one of ResultOf, which is the one part of a pass that a driver can extend.
var key = new(analysis.Analyzer)

// Use is for a driver that takes portable names in the positions of diagnostics.
func Use(pass *analysis.Pass, roots Roots) { pass.ResultOf[key] = roots }

// Of returns the roots by which a fact is to name files. Under other drivers there are none.
func Of(pass *analysis.Pass) Roots {
	roots, _ := pass.ResultOf[key].(Roots)
	return roots
}
