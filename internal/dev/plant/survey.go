package main

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

// A module is the copy, with its sites in the order of the source.
type module struct {
	dir   string
	sites []*site
	calls callGraph
	// unchecked are the packages that do not load, and so have no sites.
	unchecked []string
}

func survey(ctx context.Context, dir string, o *options) (*module, error) {
	graph, err := load.List(ctx, load.Config{Dir: dir, Patterns: o.patterns, Tags: o.tags})
	if err != nil {
		return nil, err
	}
	m := &module{dir: dir}
	wanted := func(p *load.Package) bool { return p.Requested && p.Err == nil && p.HasFiles() }
	loader := load.NewLoader(graph, cache.Open(), wanted)
	for _, p := range graph.Packages {
		if p.Requested && p.Err != nil {
			m.unchecked = append(m.unchecked, p.Path)
		}
		if !wanted(p) {
			continue
		}
		// The go command's patterns can name any package, and only the copy may be written to.
		if resolved, err := realPath(p.Dir); err != nil || !within(dir, resolved) {
			return nil, fmt.Errorf("package %s is not within the copy of the module", p.Path)
		}
		checked, err := loader.Check(ctx, p)
		if err != nil {
			m.unchecked = append(m.unchecked, p.Path)
			continue
		}
		if err := m.add(loader.Fset, checked, o); err != nil {
			return nil, err
		}
		loader.Release(checked)
	}
	m.calls.link()
	slices.SortStableFunc(m.sites, func(a, b *site) int {
		return cmp.Or(cmp.Compare(a.function.file.name, b.function.file.name), a.line-b.line)
	})
	return m, ctx.Err()
}

func (m *module) add(fset *token.FileSet, pkg *load.Checked, o *options) error {
	var sites []*site
	for root := range inspector.New(pkg.Files).Root().Children() {
		syntax := root.Node().(*ast.File)
		path := fset.File(syntax.FileStart).Name()
		name, _ := filepath.Rel(m.dir, path)
		f := &file{path: path, name: filepath.ToSlash(name)}
		c := &code{Info: pkg.Info, pkg: root.Parent(), lines: fset.File(syntax.FileStart)}
		hasSites := !ast.IsGenerated(syntax) && !testPath.MatchString(f.name)
		if hasSites {
			var err error
			if f.content, err = os.ReadFile(path); err != nil {
				return err
			}
			c.content, f.imports = f.content, c.importUses(syntax)
		}
		for declaration := range root.Children() {
			fn := m.calls.add(c, f, declaration.Node())
			if hasSites && !c.usesTestLibrary(declaration.Node()) {
				sites = append(sites, c.sitesIn(declaration, fn, o)...)
			}
		}
	}
	for _, k := range o.kinds {
		rejectIllTyped(fset, pkg, filter(sites, func(s *site) bool { return s.kind == k && s.verdict == untried }))
	}
	m.sites = append(m.sites, sites...)
	return nil
}

func (c *code) sitesIn(declaration inspector.Cursor, fn *function, o *options) []*site {
	var sites []*site
	for node := range declaration.Preorder() {
		for _, k := range o.kinds {
			found := k.at(c, node)
			if found == nil {
				continue
			}
			s := &site{kind: k, function: fn, line: c.line(found.at.Pos()), edits: found.edits, verdict: untried}
			if found.obstacle != "" {
				s.verdict, s.detail = unplantable, found.obstacle
			}
			if o.only == "" || o.only == fn.file.name || o.only == s.String() {
				sites = append(sites, s)
			}
		}
	}
	return sites
}

// rejectIllTyped marks the sites whose bug does not type-check.
func rejectIllTyped(fset *token.FileSet, pkg *load.Checked, sites []*site) {
	if len(sites) == 0 {
		return
	}
	switch err := typeCheck(fset, pkg, editsByFile(sites)); {
	case err == nil:
	case len(sites) == 1:
		sites[0].verdict, sites[0].detail = unplantable, firstLine(err.Error())
	default:
		rejectIllTyped(fset, pkg, sites[:len(sites)/2])
		rejectIllTyped(fset, pkg, sites[len(sites)/2:])
	}
}

func typeCheck(fset *token.FileSet, pkg *load.Checked, edits map[*file][]edit) error {
	files := slices.Clone(pkg.Files)
	for f, edits := range edits {
		mutated, err := parser.ParseFile(fset, f.name, f.with(edits), parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files[slices.IndexFunc(pkg.Files, func(old *ast.File) bool { return fset.File(old.FileStart).Name() == f.path })] = mutated
	}
	config := types.Config{Importer: importsOf{pkg.Types}, Sizes: pkg.Sizes, GoVersion: pkg.Types.GoVersion()}
	_, err := config.Check(pkg.Types.Path(), fset, files, nil)
	return err
}

// importsOf imports what a package has imported.
type importsOf struct{ pkg *types.Package }

func (i importsOf) Import(path string) (*types.Package, error) {
	for _, imported := range i.pkg.Imports() {
		if imported.Path() == path {
			return imported, nil
		}
	}
	return nil, fmt.Errorf("%s is not imported", path)
}
