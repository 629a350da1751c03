package inventory

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// MarkerPrefix starts a marker that grants a permission.
const MarkerPrefix = "+kubebuilder:rbac:"

// A Marker is one such comment.
type Marker struct {
	At Span
	// Text is the whole comment, and Offset where it starts in its file.
	Text   string
	Offset int
	// Skipped says that controller-gen does not see it.
	Skipped bool
}

func markersOf(fset *token.FileSet, file *ast.File, places *places) []Marker {
	var markers []Marker
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if text, ok := strings.CutPrefix(comment.Text, "//"); ok && strings.HasPrefix(strings.TrimSpace(text), MarkerPrefix) {
				markers = append(markers, Marker{
					At: places.span(comment.Pos(), comment.End()), Text: comment.Text,
					Offset: fset.PositionFor(comment.Pos(), false).Offset, Skipped: skipped(file, group),
				})
			}
		}
	}
	return markers
}

// skipped reports whether the comments belong to a declaration, as its doc or inside it.
func skipped(file *ast.File, group *ast.CommentGroup) bool {
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		var doc *ast.CommentGroup
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			doc = decl.Doc
		case *ast.GenDecl:
			doc = decl.Doc
		}
		return doc == group || decl.Pos() <= group.Pos() && group.Pos() < decl.End()
	})
}
