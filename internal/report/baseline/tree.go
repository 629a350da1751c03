package baseline

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// A Tree is the source code of a run. It tells code that is gone from code that the run left out.
type Tree struct {
	checked map[string]bool
	// packages holds the import paths of the checked packages.
	packages map[string]bool
	// modules maps the path of each checked module to its directory.
	modules  map[string]string
	declared map[string]map[string]bool
}

// NewTree returns the tree of a run that reports nothing in the excluded files.
func NewTree(result *driver.Result, excluded func(file string) bool) *Tree {
	t := &Tree{
		checked: map[string]bool{}, packages: map[string]bool{},
		modules: map[string]string{}, declared: map[string]map[string]bool{},
	}
	for _, importPath := range result.Packages {
		t.packages[importPath] = true
	}
	visited := map[string]bool{}
	for _, file := range result.Files {
		t.checked[file] = !excluded(file)
		if dir := filepath.Dir(file); !visited[dir] {
			visited[dir] = true
			if module, root := moduleOf(dir); module != "" {
				t.modules[module] = root
			}
		}
	}
	return t
}

// moduleOf returns the path and the directory of dir's module, or nothing.
func moduleOf(dir string) (module, root string) {
	for ; ; dir = filepath.Dir(dir) {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			return modfile.ModulePath(data), dir
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

// Covers reports whether the run would have come upon the entry's code, if it were still there.
func (t *Tree) Covers(e Entry) bool {
	dir, ok := t.dir(e)
	if !ok {
		return t.packages[e.Package]
	}
	file := filepath.Join(dir, e.File)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return t.packages[e.Package] || t.lacksFunction(e)
	}
	return t.checked[file]
}

// File returns the name that the entry's file has or had, or "" if that is in none of the checked modules.
func (t *Tree) File(e Entry) string {
	if dir, ok := t.dir(e); ok {
		return filepath.Join(dir, e.File)
	}
	return ""
}

// dir returns where the entry's package is or was, if that is in one of the checked modules.
func (t *Tree) dir(e Entry) (string, bool) {
	importPath := e.Package
	if strings.HasSuffix(e.File, "_test.go") {
		importPath = strings.TrimSuffix(importPath, "_test")
	}
	elements := strings.Split(importPath, "/")
	for n := len(elements); n > 0; n-- {
		if root, ok := t.modules[strings.Join(elements[:n], "/")]; ok {
			return filepath.Join(root, filepath.Join(elements[n:]...)), true
		}
	}
	return "", false
}

// lacksFunction reports whether the entry's function is known to be in no file of its package, under any tags.
func (t *Tree) lacksFunction(e Entry) bool {
	dir, ok := t.dir(e)
	if !ok {
		return false
	}
	if _, ok := t.declared[dir]; !ok {
		t.declared[dir] = declarations(dir)
	}
	return !t.declared[dir][strings.NewReplacer("(", "", "*", "", ")", "").Replace(e.Function)]
}

// declarations returns the top-level names in a directory, with methods as "T.M".
func declarations(dir string) map[string]bool {
	names := map[string]bool{}
	files, _ := os.ReadDir(dir) // a directory that is gone declares nothing
	for _, entry := range slices.DeleteFunc(files, func(f fs.DirEntry) bool { return filepath.Ext(f.Name()) != ".go" }) {
		// A file with errors still yields the declarations that could be parsed.
		file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.SkipObjectResolution)
		if file == nil {
			continue
		}
		names[""] = true // findings outside any declaration last as long as the package
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				names[receiver(n)+n.Name.Name] = true
			case *ast.TypeSpec:
				names[n.Name.Name] = true
			case *ast.ValueSpec:
				names[n.Names[0].Name] = true
			}
			return false
		})
	}
	return names
}

func receiver(function *ast.FuncDecl) string {
	if function.Recv.NumFields() > 0 {
		for n := range ast.Preorder(function.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}
