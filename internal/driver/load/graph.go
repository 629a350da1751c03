// Package load finds packages and type-checks them without compiling anything.
//
// [List] makes the import graph with one plain go list. A [Loader] checks a package in full against
// the outlines of its imports, cut down to the declarations that the checked packages can reach.
//
// Of other packages, an analyzer can rely on:
//
//   - every exported name of a direct import, whether or not the code mentions it;
//   - the whole of each type that those lead to, in any package: fields, tags, embedded types and
//     methods, exported or not;
//   - the values of constants, and the file and line of each object;
//   - every transitive import being in Imports, with its path and name.
//
// It cannot rely on comments, on offsets, or on a lookup in the scope of an indirect import: that
// scope holds what some checked package leads to, so it varies with the patterns, and may be empty.
// Export data promises no more under go vet, where Imports may also lack the indirect imports that
// no type leads to.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/portable"
	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
)

// Config says what to list.
type Config struct {
	Dir      string
	Patterns []string
	Tags     string
	Tests    bool
	// Programs adds the main packages that the patterns leave out, with their imports.
	Programs bool
	// EachModule leaves out the notice about nested modules, and a go.work that lacks the module in Dir.
	EachModule bool
}

// A Graph holds the requested packages and all that they import.
type Graph struct {
	// Packages come after their imports.
	Packages []*Package
	// Notices tell what the patterns did not cover.
	Notices []string
	// WholeModules says that the patterns leave out no package of the main modules.
	WholeModules bool
	// Members are the directories of the modules in go.work.
	Members []string
	// Roots are the directories that may be elsewhere in the next run.
	Roots portable.Roots

	tool *goTool
}

// A Package is a node of the import graph.
type Package struct {
	// ID is the import path, followed by " [p.test]" in a variant that is made for the tests of p.
	ID, Path, Name, Dir string
	// Module is nil for the standard library.
	Module  *analysis.Module
	Imports []*Package
	// Requested packages match the patterns.
	Requested bool
	// Own packages are the requested ones and the rest of the user's code.
	Own bool
	// Extra packages are there only for Config.Programs: no requested package imports them.
	Extra bool
	// TestVariant says that the package is made for tests, which the ID names.
	TestVariant bool
	// Err says why the package, or one that it depends on, has no usable list of files and imports.
	Err error

	tool *goTool
	// imported finds a member of Imports by the path in an import declaration.
	imported map[string]*Package
	// File names are relative to Dir.
	goFiles, cgoFiles []string
	// immutable says that Dir and the go command's version determine the files' content.
	immutable bool
	// moduleSum is the checksum of its module, as in go.sum.
	moduleSum string
	written   lazySource
	compiled  lazySource
}

// List returns the graph. An error means that nothing can be checked, and gives cause and remedy in one line.
func List(ctx context.Context, cfg Config) (*Graph, error) {
	tool, err := newGoTool(ctx, cfg)
	if err != nil {
		return nil, err
	}
	members, err := tool.workspaceMembers(ctx)
	if err != nil {
		return nil, err
	}
	uncovered := make(chan []string, 1)
	if cfg.EachModule {
		close(uncovered)
		if tool.env.GOMOD != os.DevNull && !slices.Contains(members, filepath.Dir(tool.env.GOMOD)) {
			tool.env.GOWORK, members = "off", nil
		}
	} else {
		go func() { uncovered <- nestedModuleNotices(tool.dir, cfg.Patterns, members) }()
	}
	listed, warnings, err := tool.list(ctx, coverWorkspace(tool.dir, cfg.Patterns, members), cfg.Tests)
	notices := <-uncovered
	if err != nil {
		return nil, err
	}
	if cfg.Programs && !tool.coversModules(cfg.Patterns, members) {
		if listed, err = tool.addPrograms(ctx, listed); err != nil {
			return nil, err
		}
	}
	g := &Graph{Packages: link(tool, listed), Notices: append(warnings, notices...), Members: members, tool: tool}
	g.Roots = g.roots()
	g.WholeModules = tool.coversModules(cfg.Patterns, members)
	if err := g.checkUsable(cfg.Patterns, notices); err != nil {
		return nil, err
	}
	return g, nil
}

// Key covers what affects type checking besides the packages' own content.
func (g *Graph) Key() cache.Key { return g.tool.key() }

func (g *Graph) roots() portable.Roots {
	roots := g.tool.moduleCache()
	for _, p := range g.Packages {
		if p.Own && p.Module != nil && p.Module.Dir != "" {
			roots[p.Module.Path] = p.Module.Dir
		}
	}
	return roots
}

// link turns go list's output into packages that come after their imports.
func link(tool *goTool, listed []*listedPackage) []*Package {
	l := linker{tool: tool, listed: map[string]*listedPackage{}, linked: map[string]*Package{}}
	testMains := map[string]bool{}
	for _, lp := range listed {
		l.listed[lp.ImportPath] = lp
		if lp.ForTest != "" {
			testMains[lp.ForTest+".test"] = true
		}
	}
	for _, lp := range listed {
		if !lp.DepOnly && !(lp.Name == "main" && testMains[lp.ImportPath]) {
			l.visit(lp)
		}
	}
	needed := len(l.order)
	for _, lp := range listed {
		if lp.isProgram {
			l.visit(lp)
		}
	}
	for _, p := range l.order[needed:] {
		p.Extra = true
	}
	return l.order
}

type linker struct {
	tool   *goTool
	listed map[string]*listedPackage
	// linked holds nil for a package whose imports are still being visited.
	linked map[string]*Package
	order  []*Package
}

// visit returns nil for an import that closes a cycle.
func (l *linker) visit(lp *listedPackage) *Package {
	if p, ok := l.linked[lp.ImportPath]; ok {
		return p
	}
	l.linked[lp.ImportPath] = nil
	p := l.newPackage(lp)
	for _, id := range l.importIDs(lp) {
		var imported *Package
		if dep := l.listed[id]; dep != nil {
			imported = l.visit(dep)
		}
		if imported == nil {
			if p.Err == nil {
				p.Err = fmt.Errorf("import cycle through %s", id)
			}
			continue
		}
		p.Imports = append(p.Imports, imported)
		p.imported[imported.Path] = imported
		if p.Err == nil && imported.Err != nil && !imported.isMissing() {
			p.Err = dependencyError(imported, imported.Err)
		}
	}
	for path, id := range lp.ImportMap {
		if imported := l.linked[id]; imported != nil {
			p.imported[path] = imported
		}
	}
	l.linked[lp.ImportPath] = p
	l.order = append(l.order, p)
	return p
}

func (l *linker) newPackage(lp *listedPackage) *Package {
	path, _, _ := strings.Cut(lp.ImportPath, " [")
	p := &Package{
		ID: lp.ImportPath, Path: path, Name: lp.Name, Dir: lp.Dir,
		Module:      lp.Module.forAnalysis(),
		Requested:   !lp.DepOnly,
		TestVariant: lp.ForTest != "",
		Err:         lp.err(),
		tool:        l.tool,
		imported:    make(map[string]*Package, len(lp.Imports)),
		goFiles:     lp.GoFiles,
		cgoFiles:    lp.CgoFiles,
	}
	if lp.Module != nil {
		p.moduleSum = cmp.Or(lp.Module.Replace, lp.Module).Sum
	}
	p.immutable = !p.Requested && l.tool.isImmutable(lp)
	p.Own = p.Requested || !p.immutable && p.Dir != "" && owncode.IsDir(p.Dir, p.Path)
	return p
}

// importIDs adds the imports of cgo's output, which go list lists but does not link.
func (l *linker) importIDs(lp *listedPackage) []string {
	ids := slices.DeleteFunc(lp.Imports, func(id string) bool { return id == "C" })
	if len(lp.CgoFiles) > 0 && !strings.HasPrefix(lp.ImportPath, "runtime/") {
		for _, id := range []string{"runtime/cgo", "syscall", "unsafe"} {
			if l.listed[id] != nil {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// HasFiles is false for a package of tests only, and for unsafe, which is built in.
func (p *Package) HasFiles() bool {
	return len(p.goFiles)+len(p.cgoFiles) > 0 && p.Path != "unsafe"
}

// checkUsable fails if no requested package can be checked for a reason outside its source.
func (g *Graph) checkUsable(patterns, notices []string) error {
	var missing error
	usable := false
	for _, p := range g.Packages {
		if p.Own && p.Module != nil {
			if err := checkLanguage("module "+p.Module.Path+" needs", p.Module.GoVersion); err != nil {
				return err
			}
		}
		if !p.Requested {
			continue
		}
		if notFound, ok := errors.AsType[*notFoundError](p.Err); !ok {
			usable = usable || p.HasFiles() || p.Err != nil
		} else if missing == nil {
			missing = notFound
		}
	}
	switch {
	case usable:
		return nil
	case g.tool.lacksModule():
		return g.tool.noModuleError(notices)
	case missing != nil:
		return missing
	}
	return emptyError(append([]string{
		"no packages to check match " + strings.Join(patterns, " "),
		"check the patterns, the build tags, and -test for packages of tests only",
	}, notices...))
}
