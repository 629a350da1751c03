package edit

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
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

// Imports reports whether the package itself imports the one at importPath, so that its code is written with it.
func (f *Fix) Imports(importPath string) bool {
	return slices.ContainsFunc(f.pass.Pkg.Imports(), func(pkg *types.Package) bool { return pkg.Path() == importPath })
}

// Import returns the qualifier for a package, with its dot. If the file lacks the import, it is added
// under the name that the package's other files use, or else under the first of the names that is free.
func (f *Fix) Import(wanted string, names ...string) string {
	if name := f.imported(wanted); name != "" {
		return name + "."
	}
	names = append(f.usualNames(wanted), names...)
	i := slices.IndexFunc(names, f.isFreeInFile)
	// A local name that hides the package must not bring a second import of it.
	if i < 0 || f.lookup(names[i]) != nil || slices.ContainsFunc(f.file.Imports, func(spec *ast.ImportSpec) bool { return importPath(spec) == wanted }) {
		f.failed = true
		return ""
	}
	spec := strconv.Quote(wanted)
	if names[i] != path.Base(wanted) {
		spec = names[i] + " " + spec
	}
	f.addImport(wanted, spec)
	return names[i] + "."
}

func (f *Fix) usualNames(wanted string) (names []string) {
	for _, file := range f.pass.Files {
		for _, spec := range file.Imports {
			if name := f.pass.TypesInfo.PkgNameOf(spec); importPath(spec) == wanted && name != nil && token.IsIdentifier(name.Name()) && name.Name() != "_" {
				names = append(names, name.Name())
			}
		}
	}
	return names
}

// isFreeInFile also looks at the files that this build leaves out, since a test or another platform may declare the name.
func (f *Fix) isFreeInFile(name string) bool {
	if _, object := f.pass.TypesInfo.Scopes[f.file].LookupParent(name, token.NoPos); object != nil {
		return false
	}
	dir := filepath.Dir(f.pass.Fset.File(f.file.FileStart).Name())
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		filename := filepath.Join(dir, entry.Name())
		isBuilt := slices.ContainsFunc(f.pass.Files, func(file *ast.File) bool { return f.pass.Fset.File(file.FileStart).Name() == filename })
		return filepath.Ext(filename) == ".go" && !isBuilt && f.declares(filename, name)
	})
}

// declares reports whether a file of the package has the name at its top level.
func (f *Fix) declares(filename, name string) bool {
	content, _ := os.ReadFile(filename) // what can't be read is not compiled either
	// Most mentions are the import of that name, and its uses.
	if count := func(text string) int { return bytes.Count(content, []byte(text)) }; count(name) == count(name+".")+count(name+`"`) {
		return false
	}
	file, _ := parser.ParseFile(token.NewFileSet(), filename, content, 0)
	return file.Name.Name == f.file.Name.Name && file.Scope.Lookup(name) != nil
}

// addImport makes edits that several fixes can share, so that a file gets one list and one blank line.
func (f *Fix) addImport(wanted, spec string) {
	insert := func(pos token.Pos, text string) {
		if !slices.ContainsFunc(f.edits, func(edit analysis.TextEdit) bool { return edit.Pos == pos && string(edit.NewText) == text }) {
			f.Insert(pos, text)
		}
	}
	list, nearest := f.nearestImport(wanted)
	if list == nil {
		insert(f.file.Name.End(), "\n\nimport "+spec)
		return
	}
	start, end, opening := nearest.Pos(), nearest.End(), list.Lparen+1
	if nearest.Doc != nil {
		start = nearest.Doc.Pos()
	}
	if nearest.Comment != nil {
		end = nearest.Comment.End()
	}
	if !list.Lparen.IsValid() {
		opening = list.TokPos + token.Pos(len("import"))
		insert(opening, " (")
		insert(start, "\n\t")
		insert(f.pass.Fset.File(end).LineStart(f.line(end)+1), ")\n")
	}
	switch sameGroup := standard(wanted) == standard(importPath(nearest)); {
	case sameGroup && wanted < importPath(nearest):
		insert(start, spec+"\n\t")
	case sameGroup:
		insert(end, "\n\t"+spec)
	case standard(wanted):
		insert(opening, "\n\t"+spec)
		insert(start, "\n")
	default:
		insert(end, "\n")
		insert(end, "\n\t"+spec)
	}
}

// nearestImport returns the import whose path is most like the wanted one, and its declaration.
func (f *Fix) nearestImport(wanted string) (list *ast.GenDecl, nearest *ast.ImportSpec) {
	best := -1
	for i, decl := range f.file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.IMPORT || !decl.Lparen.IsValid() && f.line(f.file.Decls[i+1].Pos()) == f.line(decl.End()) {
			continue
		}
		for _, other := range decl.Specs {
			other := other.(*ast.ImportSpec)
			score := likeness(wanted, importPath(other))
			if importPath(other) != "C" && (score > best || score == best && (score > 0 && importPath(other) < wanted || score == 0 && !standard(wanted))) {
				list, nearest, best = decl, other, score
			}
		}
	}
	return list, nearest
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
