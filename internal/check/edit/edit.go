// Package edit builds the text of suggested fixes.
package edit

import (
	"go/ast"
	"go/format"
	"go/token"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A Fix is a suggested fix under construction, at one place of a file.
type Fix struct {
	pass   *analysis.Pass
	file   *ast.File
	pos    token.Pos
	edits  []analysis.TextEdit
	failed bool
}

// At starts a fix whose names must resolve at pos.
func At(pass *analysis.Pass, pos token.Pos) *Fix {
	i := slices.IndexFunc(pass.Files, func(file *ast.File) bool { return file.FileStart <= pos && pos < file.FileEnd })
	return &Fix{pass: pass, file: pass.Files[i], pos: pos}
}

// Done returns the fix, or nil if some part of it could not be written.
func (f *Fix) Done(message string) *analysis.SuggestedFix {
	if f.failed {
		return nil
	}
	return &analysis.SuggestedFix{Message: message, TextEdits: f.edits}
}

// Replace replaces a node.
func (f *Fix) Replace(node ast.Node, text string) { f.ReplaceRange(node.Pos(), node.End(), text) }

// Insert inserts text at pos.
func (f *Fix) Insert(pos token.Pos, text string) { f.ReplaceRange(pos, pos, text) }

// ReplaceRange replaces the text between two positions.
func (f *Fix) ReplaceRange(pos, end token.Pos, text string) {
	f.edits = append(f.edits, analysis.TextEdit{Pos: pos, End: end, NewText: []byte(text)})
}

// Before inserts lines before a statement, indented as that is in formatted code.
func (f *Fix) Before(stmt ast.Stmt, lines ...string) {
	gap := "\n" + f.indent(stmt)
	f.Insert(stmt.Pos(), strings.Join(lines, gap)+gap)
}

// Prepend inserts lines at the start of a block that is not empty, above the comments of its first statement.
func (f *Fix) Prepend(block *ast.BlockStmt, lines ...string) {
	first, file := block.List[0], f.pass.Fset.File(block.Pos())
	opening := block.Lbrace
	for _, comment := range f.file.Comments {
		if opening < comment.Pos() && f.line(comment.Pos()) == f.line(opening) {
			opening = comment.End()
		}
	}
	if f.line(first.Pos()) <= f.line(opening) {
		f.Before(first, lines...)
		return
	}
	indent := f.indent(first)
	f.Insert(file.LineStart(f.line(opening)+1), indent+strings.Join(lines, "\n"+indent)+"\n")
}

// line and indent go by the real file, whatever //line directives say.
func (f *Fix) line(pos token.Pos) int { return f.pass.Fset.PositionFor(pos, false).Line }

func (f *Fix) indent(stmt ast.Stmt) string {
	return strings.Repeat("\t", f.pass.Fset.PositionFor(stmt.Pos(), false).Column-1)
}

// Source returns the text of a node.
func (f *Fix) Source(node ast.Node) string {
	var text strings.Builder
	f.failed = format.Node(&text, f.pass.Fset, node) != nil || f.failed
	return text.String()
}

// Since reports whether the file may use the features of a Go version.
func (f *Fix) Since(goVersion string) bool {
	have := f.pass.TypesInfo.FileVersions[f.file]
	return have == "" || version.Compare(have, goVersion) >= 0
}
