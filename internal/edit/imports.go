package edit

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Available reports whether the package already depends on the one at importPath,
// which proves that its module has that one, in vendor/ too.
func (f *Fix) Available(importPath string) bool {
	seen := map[*types.Package]bool{}
	var reaches func(pkg *types.Package) bool
	reaches = func(pkg *types.Package) bool {
		if seen[pkg] {
			return false
		}
		seen[pkg] = true
		return pkg.Path() == importPath || slices.ContainsFunc(pkg.Imports(), reaches)
	}
	return slices.ContainsFunc(f.pass.Pkg.Imports(), reaches)
}

// imported returns the name by which the file can refer to a package here, or "".
func (f *Fix) imported(wanted string) string {
	for _, spec := range f.file.Imports {
		if name := f.pass.TypesInfo.PkgNameOf(spec); importPath(spec) == wanted && name != nil && f.lookup(name.Name()) == name {
			return name.Name()
		}
	}
	return ""
}

// Import returns the qualifier for a package, with its dot. If the file lacks the import,
// it is added under the first of the names that is free.
func (f *Fix) Import(wanted string, names ...string) string {
	if name := f.imported(wanted); name != "" {
		return name + "."
	}
	i := slices.IndexFunc(names, func(name string) bool { return f.lookup(name) == nil })
	if i < 0 {
		f.failed = true
		return ""
	}
	spec := strconv.Quote(wanted)
	if names[i] != path.Base(wanted) {
		spec = names[i] + " " + spec
	}
	pos, text := f.importPlace(wanted, spec)
	if !slices.ContainsFunc(f.edits, func(edit analysis.TextEdit) bool { return string(edit.NewText) == text }) {
		f.Insert(pos, text)
	}
	return names[i] + "."
}

// importPlace puts an import beside the one whose path is most like it, in order.
func (f *Fix) importPlace(wanted, spec string) (token.Pos, string) {
	var nearest *ast.ImportSpec
	best := -1
	for _, decl := range f.file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT && decl.Lparen.IsValid() {
			for _, other := range decl.Specs {
				other := other.(*ast.ImportSpec)
				if score := likeness(wanted, importPath(other)); score > best || score == best && importPath(other) < wanted && (score > 0 || !standard(wanted)) {
					nearest, best = other, score
				}
			}
		}
	}
	if nearest == nil {
		return f.file.Name.End(), "\n\nimport " + spec
	}
	start, end := nearest.Pos(), nearest.End()
	if nearest.Doc != nil {
		start = nearest.Doc.Pos()
	}
	if nearest.Comment != nil {
		end = nearest.Comment.End()
	}
	separator, before := "\n\t", wanted < importPath(nearest)
	if standard(wanted) != standard(importPath(nearest)) {
		separator, before = "\n\n\t", standard(wanted)
	}
	if before {
		return start, spec + separator
	}
	return end, separator + spec
}

func standard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

func likeness(a, b string) (score int) {
	if standard(a) != standard(b) {
		return 0
	}
	if hostA, _, _ := strings.Cut(a, "/"); !standard(a) && strings.HasPrefix(b, hostA+"/") {
		return 2
	}
	return 1
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return path
}
