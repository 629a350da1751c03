// Package edit builds the text of suggested fixes.
package edit

import (
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strconv"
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
	indent := "\n" + strings.Repeat("\t", f.pass.Fset.Position(stmt.Pos()).Column-1)
	f.Insert(stmt.Pos(), strings.Join(lines, indent)+indent)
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

func (f *Fix) lookup(name string) types.Object {
	_, object := f.pass.TypesInfo.Scopes[f.file].Innermost(f.pos).LookupParent(name, f.pos)
	return object
}

// FreeName returns the first of the names that nothing in scope or inside within has.
func (f *Fix) FreeName(within ast.Node, names ...string) string {
	for _, name := range names {
		taken := f.lookup(name) != nil
		for node := range ast.Preorder(within) {
			ident, ok := node.(*ast.Ident)
			taken = taken || ok && ident.Name == name
		}
		if !taken {
			return name
		}
	}
	f.failed = true
	return ""
}

// Type returns the spelling of a type.
func (f *Fix) Type(t types.Type) string {
	if !f.visible(t) {
		f.failed = true
		return ""
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.pass.Pkg {
			return ""
		}
		return strings.TrimSuffix(f.Import(pkg.Path(), pkg.Name()), ".")
	})
}

func (f *Fix) visible(t types.Type) bool {
	switch t := t.(type) {
	case *types.Map:
		return f.visible(t.Key()) && f.visible(t.Elem())
	case interface{ Elem() types.Type }:
		return f.visible(t.Elem())
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		for arg := range t.TypeArgs().Types() {
			if !f.visible(arg) {
				return false
			}
		}
		if object := t.Obj(); object.Pkg() != nil && object.Pkg() != f.pass.Pkg {
			return object.Exported() && (f.imported(object.Pkg().Path()) != "" || !strings.Contains(object.Pkg().Path()+"/", "/internal/"))
		}
		return f.lookup(t.Obj().Name()) == t.Obj()
	case *types.Struct:
		return t.NumFields() == 0
	case *types.Interface:
		return t.Empty()
	case *types.Signature:
		return t.Params().Len()+t.Results().Len() == 0
	}
	return true
}

// Pure reports whether evaluating e again gives the same, and does nothing.
func Pure(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch node := node.(type) {
		case *ast.CallExpr, *ast.FuncLit, *ast.CompositeLit:
			return false
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}

// Listed returns the innermost statement of a path if it stands in a list, where others can go before it.
func Listed(path []ast.Node) ast.Stmt {
	for i, node := range path {
		if stmt, ok := node.(ast.Stmt); ok {
			switch parent := path[i+1].(type) {
			case *ast.BlockStmt:
				if _, isCase := stmt.(*ast.CaseClause); !isCase {
					return stmt
				}
			case *ast.CaseClause:
				return stmt
			case *ast.CommClause:
				if parent.Comm != stmt {
					return stmt
				}
			}
			return nil
		}
	}
	return nil
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}
