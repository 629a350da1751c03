package driver

import (
	"cmp"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// resolve turns a diagnostic into a finding, which no longer needs the file set.
func resolve(fset *token.FileSet, files []*ast.File, analyzer *analysis.Analyzer, d rule.Diagnostic) Finding {
	finding := Finding{
		Analyzer: analyzer.Name,
		Category: d.Category,
		Severity: cmp.Or(d.Severity, rule.Warning),
		Message:  d.Message,
		Misuse:   fset.Position(d.Misuse),
		URL:      d.URL,
		Claim:    d.Claim,
		Func:     enclosingDecl(files, d.Pos),
	}
	if finding.URL == "" {
		finding.URL = analyzer.URL
	}
	finding.Pos, finding.End = span(fset, d.Pos, d.End)
	for _, r := range d.Related {
		pos, end := span(fset, r.Pos, r.End)
		finding.Related = append(finding.Related, Related{Pos: pos, End: end, Message: r.Message})
	}
	for _, suggested := range d.SuggestedFixes {
		fix := Fix{Message: suggested.Message}
		for _, edit := range suggested.TextEdits {
			// Edits address the bytes of the real file, whatever //line directives say.
			start := fset.PositionFor(edit.Pos, false)
			end := fset.PositionFor(max(edit.Pos, edit.End), false)
			fix.Edits = append(fix.Edits, Edit{File: start.Filename, Start: start.Offset, End: end.Offset, New: string(edit.NewText)})
		}
		finding.Fixes = append(finding.Fixes, fix)
	}
	return finding
}

// rename changes each file name in f.
func (f *Finding) rename(change func(string) string) {
	names := []*string{&f.Pos.Filename, &f.End.Filename, &f.Misuse.Filename}
	for i := range f.Related {
		names = append(names, &f.Related[i].Pos.Filename, &f.Related[i].End.Filename)
	}
	for _, fix := range f.Fixes {
		for i := range fix.Edits {
			names = append(names, &fix.Edits[i].File)
		}
	}
	for _, name := range names {
		*name = change(*name)
	}
}

func span(fset *token.FileSet, pos, end token.Pos) (token.Position, token.Position) {
	return fset.Position(pos), fset.Position(max(pos, end))
}

// enclosingDecl names the top-level declaration around pos.
func enclosingDecl(files []*ast.File, pos token.Pos) string {
	for _, file := range files {
		if pos < file.FileStart || pos > file.FileEnd {
			continue
		}
		for _, decl := range file.Decls {
			if contains(decl, pos) {
				return declName(decl, pos)
			}
		}
	}
	return ""
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

func declName(decl ast.Decl, pos token.Pos) string {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil || len(decl.Recv.List) == 0 {
			return decl.Name.Name
		}
		return "(" + receiverName(decl.Recv.List[0].Type) + ")." + decl.Name.Name
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			if !contains(spec, pos) {
				continue
			}
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				return spec.Name.Name
			case *ast.ValueSpec:
				return spec.Names[0].Name
			}
		}
	}
	return ""
}

// receiverName spells a receiver's type without its type parameters.
func receiverName(expr ast.Expr) string {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.StarExpr:
		return "*" + receiverName(expr.X)
	case *ast.IndexExpr:
		return receiverName(expr.X)
	case *ast.IndexListExpr:
		return receiverName(expr.X)
	case *ast.Ident:
		return expr.Name
	}
	return ""
}
