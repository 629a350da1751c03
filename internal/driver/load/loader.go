package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/driver/outline"
)

// A Loader type-checks the packages of a graph. It is safe for concurrent use,
// and does no work until a package is checked.
//
// Importers see a package through its outline, even if it is checked in full too. So they do not
// depend on what was cached, and the full package can be dropped as soon as it is analysed.
type Loader struct {
	Fset *token.FileSet

	graph   *Graph
	cache   *cache.Cache
	checked func(*Package) bool

	selectOnce   sync.Once
	declarations map[*Package]*declarations
	// processors limits how many outlines are parsed at once.
	processors chan struct{}
	// owners maps the *types.Package and each *token.File of an outline to its *Package.
	owners sync.Map
}

// declarations are the types that importers see of a package.
type declarations struct {
	once sync.Once
	// done saves starting a goroutine only to find once done.
	done    atomic.Bool
	outline outline.Package
	types   *types.Package
	err     error
	// missing is that of a PartialError. types is nil if the package itself is missing.
	missing []string
}

// NewLoader returns a Loader whose Check may be called for the packages for which checked is true.
func NewLoader(g *Graph, c *cache.Cache, checked func(*Package) bool) *Loader {
	l := &Loader{
		Fset: token.NewFileSet(), graph: g, cache: c, checked: checked,
		declarations: make(map[*Package]*declarations, len(g.Packages)),
		processors:   make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	for _, p := range g.Packages {
		l.declarations[p] = new(declarations)
	}
	return l
}

// Imported returns what importers see of p. One that depends on p must have been checked.
func (l *Loader) Imported(p *Package) *types.Package { return l.declarations[p].types }

// PackageOf is the inverse of Imported. It returns nil for any other package.
func (l *Loader) PackageOf(imported *types.Package) *Package { return l.owner(imported) }

// PackageAt returns the imported package in whose outline pos lies, or nil.
func (l *Loader) PackageAt(pos token.Pos) *Package { return l.owner(l.Fset.File(pos)) }

func (l *Loader) owner(key any) *Package {
	value, _ := l.owners.Load(key)
	p, _ := value.(*Package)
	return p
}

// loadImports type-checks the outlines of all that p depends on.
func (l *Loader) loadImports(p *Package) error {
	var wg sync.WaitGroup
	for _, imported := range p.Imports {
		d := l.declarations[imported]
		if !d.done.Load() {
			wg.Go(func() { d.once.Do(func() { l.loadOutline(imported, d) }) })
		}
	}
	wg.Wait()
	for _, imported := range p.Imports {
		if err := l.declarations[imported].err; err != nil {
			return dependencyError(imported, err)
		}
	}
	return nil
}

// missingBelow adds what is missing below p, whose imports are loaded, to what it lacks itself.
func (l *Loader) missingBelow(p *Package, missing []string) []string {
	for _, imported := range p.Imports {
		missing = append(missing, l.declarations[imported].missing...)
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func (l *Loader) loadOutline(p *Package, d *declarations) {
	defer d.done.Store(true)
	if p.Path == "unsafe" {
		d.types = types.Unsafe
		return
	}
	if p.isMissing() {
		d.missing = []string{lacking(p, p.Err)}
		return
	}
	if d.err == nil {
		d.err = l.loadImports(p)
	}
	if d.err != nil {
		return
	}
	l.processors <- struct{}{}
	defer func() { <-l.processors }()

	var files []*ast.File
	for _, file := range d.outline {
		name := p.absolute([]string{file.Name})[0]
		syntax, err := parser.ParseFile(l.Fset, name, file.Source(p.Name), parser.SkipObjectResolution)
		if err != nil {
			d.err = err
			return
		}
		l.owners.Store(l.Fset.File(syntax.FileStart), p)
		files = append(files, syntax)
	}
	d.outline = nil
	var errs []types.Error
	d.missing = l.missingBelow(p, d.missing)
	if d.types, errs, d.err = l.typeCheck(p, files, &types.Config{IgnoreFuncBodies: true, FakeImportC: true}, nil); d.err == nil && len(d.missing) == 0 {
		d.err = joinErrors(errs)
	}
	if d.err != nil {
		return
	}
	// The import graph stays whole, though the outline may need little of it.
	imports := make([]*types.Package, len(p.Imports))
	for i, imported := range p.Imports {
		imports[i] = l.Imported(imported)
	}
	d.types.SetImports(slices.DeleteFunc(imports, func(imported *types.Package) bool { return imported == nil }))
	l.owners.Store(d.types, p)
}

// typeCheck checks files as package p, whose imports must be loaded.
func (l *Loader) typeCheck(p *Package, files []*ast.File, config *types.Config, info *types.Info) (pkg *types.Package, errs []types.Error, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: the type checker panicked: %v", r)
		}
	}()
	config.Error = func(err error) {
		typeErr, _ := errors.AsType[types.Error](err) // it is always one
		errs = append(errs, typeErr)
	}
	config.Sizes = l.graph.sizes()
	config.Importer = importerFunc(func(path string) (*types.Package, error) {
		if imported := p.imported[path]; imported != nil {
			if imported.isMissing() {
				return nil, imported.Err
			}
			return l.Imported(imported), nil
		}
		if path == "unsafe" { // in cgo's output
			return types.Unsafe, nil
		}
		return nil, fmt.Errorf("go list did not find %s among the imports; run again", path)
	})
	pkg = types.NewPackage(p.Path, p.Name)
	_ = types.NewChecker(config, l.Fset, pkg, info).Files(files) // errs has them all
	return pkg, errs, nil
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (g *Graph) sizes() types.Sizes { return types.SizesFor("gc", g.tool.env.GOARCH) }
