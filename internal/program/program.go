// Package program is the whole-program stage. It joins the inventories that each main package reaches
// with the module's manifests, and returns findings. Only the command runs it: other hosts neither
// hash YAML into their caches, nor let one package report on another.
package program

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/program/access"
	"github.com/ctrlvet/ctrlvet/internal/program/api"
	"github.com/ctrlvet/ctrlvet/internal/program/checks"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/omissions"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

var allChecks = []checks.Check{checks.RBAC, checks.Scheme, checks.FieldIndex, checks.Watch}

// A Stage says what to do.
type Stage struct {
	// Describes asks for Descriptions.
	Describes bool
}

// A Package is an own package.
type Package struct {
	// Inventory has the base names of its files. It is nil if the package could not be checked.
	Inventory   *inventory.Package
	Dir, Module string
	// Partial says that some of its functions are missing from the inventory.
	Requested, Partial bool
	// Skips says that the analyzers have given up one of its functions.
	Skips bool
}

// A Main is a main package that uses the Kubernetes libraries.
type Main struct {
	Path string
	// Imports are the own packages that it is made of, itself included.
	Imports []string
	// RuntimeVersion is that of controller-runtime, if it is used.
	RuntimeVersion string
}

// Input is all that the stage depends on, besides the content of the trees' files and the libraries' source.
type Input struct {
	Packages map[string]*Package
	Mains    []Main
	// Dirs has the directory of every package, by path.
	Dirs map[string]string
	// Trees has one for each module with a Main.
	Trees []*manifest.Tree
	// WholeModules says that Packages lacks none of the modules' packages.
	WholeModules bool
	// Claims are those of the analyzers.
	Claims []claim.Claim
}

// Output is the result of the stage.
type Output struct {
	Findings []Finding
	// Problems are the role sources that cannot be read.
	Problems     []manifest.Problem
	Notices      []string
	Descriptions []Description
	// Verdicts has one for each claim, or none if they could not be judged.
	Verdicts []omissions.Verdict
}

// Scan lists the manifests of a module. Without a configuration file, the paths in the settings start at dir.
func Scan(module, dir string) (*manifest.Tree, error) {
	s := settings.Current()
	absolute := func(paths []string) (all []string) {
		for _, path := range paths {
			if !filepath.IsAbs(path) {
				path = filepath.Join(cmp.Or(s.ConfigDir, dir), path)
			}
			path, _ = filepath.Abs(path) // the command has found its directory before
			all = append(all, path)
		}
		return all
	}
	return manifest.Scan(module, absolute(s.RBAC.Sources), absolute(s.RBAC.Exclude))
}

// A run is the state of one call of Run.
type run struct {
	*Stage
	Input
	Output
	code   *values.Code
	filter *filter
}

// Run runs the checks that are on. It takes over the inventories.
func (s *Stage) Run(in Input) Output {
	r := &run{Stage: s, Input: in}
	var inventories []*inventory.Package
	for _, path := range slices.Sorted(maps.Keys(in.Packages)) {
		if p := in.Packages[path]; p.Inventory != nil {
			for i, file := range p.Inventory.Files {
				p.Inventory.Files[i].Name = filepath.Join(p.Dir, file.Name)
			}
			inventories = append(inventories, p.Inventory)
		}
	}
	r.code, r.filter = values.Link(inventories), newFilter(in.Packages, settings.Current())
	r.judgeClaims()
	for _, tree := range in.Trees {
		if len(in.Mains) == 0 || !s.Describes && !slices.ContainsFunc(allChecks, r.isOn) {
			break
		}
		r.checkModule(tree, slices.DeleteFunc(slices.Clone(inventories), func(p *inventory.Package) bool { return in.Packages[p.Path].Module != tree.Module }))
	}
	r.Findings = r.filter.finish()
	return r.Output
}

func (r *run) checkModule(tree *manifest.Tree, inventories []*inventory.Package) {
	repository := manifest.Read(tree)
	module := &checks.Module{
		Finder:  &access.Finder{Repository: repository, Markers: access.Markers(inventories), SomeMarkersOnly: !r.WholeModules},
		Catalog: api.NewCatalog(repository.CRDs, r.Dirs),
		Shows:   r.filter.shows,
	}
	for _, p := range r.Packages {
		module.SomeMarkersOnly = module.SomeMarkersOnly || p.Inventory == nil
	}
	for _, main := range r.Mains {
		if p := r.Packages[main.Path]; p.Module == tree.Module && !tree.IsSideline(p.Dir) {
			module.Mains = append(module.Mains, access.Main{Path: main.Path, Dir: p.Dir, Program: r.read(main, module)})
		}
	}
	programs := slices.DeleteFunc(slices.Clone(module.Mains), func(m access.Main) bool { return m.Program == nil })
	var unjudged []string
	for _, main := range programs {
		p := &checks.Program{Module: module, Program: main.Program}
		if len(programs) > 1 {
			p.Name = cmp.Or(strings.TrimPrefix(tree.Short(main.Dir), "."), access.ModuleName(main.Path))
		}
		if r.isOn(checks.RBAC) || r.Describes {
			sources := module.Sources(main)
			if p.Sources = r.readable(tree, sources); len(sources) == 0 {
				unjudged = append(unjudged, main.Path)
			}
			r.filter.missed[checks.RBAC.Analyzer.Name] = r.filter.missed[checks.RBAC.Analyzer.Name] || len(p.Sources) < max(1, len(sources))
		}
		r.checkProgram(main.Path, p)
		if r.Describes && r.isAskedFor(main.Path) {
			r.Descriptions = append(r.Descriptions, describe(main.Path, p))
		}
	}
	if unjudged = slices.DeleteFunc(unjudged, func(path string) bool { return !r.isAskedFor(path) }); len(unjudged) > 0 {
		r.notice("found no role for %s, so permissions were not checked there; name the manifests in rbac.sources, or disable rbac", strings.Join(unjudged, ", "))
	}
	for _, check := range allChecks {
		if check.Module != nil && r.isOn(check) {
			r.filter.add(check.Analyzer, check.Module(module))
		}
	}
}

func (r *run) checkProgram(path string, p *checks.Program) {
	isPartial := slices.ContainsFunc(r.main(path).Imports, func(path string) bool { return r.Packages[path].Partial })
	for _, check := range allChecks {
		switch {
		case check.Program == nil || !r.isOn(check):
		case isPartial && check.RestsOnAbsence:
			r.notice("%s was checked only in part, so the checks that look for what a program lacks did not run on it", path)
		default:
			r.filter.add(check.Analyzer, check.Program(p))
		}
		r.filter.missed[check.Analyzer.Name] = r.filter.missed[check.Analyzer.Name] || isPartial
	}
}

func (r *run) main(path string) Main {
	return r.Mains[slices.IndexFunc(r.Mains, func(m Main) bool { return m.Path == path })]
}

func (r *run) isOn(check checks.Check) bool { return rule.Of(check.Analyzer).On(settings.Current()) }

// isAskedFor reports whether any package of a program is requested.
func (r *run) isAskedFor(path string) bool {
	return slices.ContainsFunc(r.main(path).Imports, func(path string) bool { return r.Packages[path].Requested })
}

func (r *run) notice(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Notices, text) {
		r.Notices = append(r.Notices, text)
	}
}

// read returns nil for a main package that is no controller, or of which a part is missing.
func (r *run) read(main Main, module *checks.Module) *wiring.Program {
	for _, path := range main.Imports {
		if r.Packages[path].Inventory == nil {
			r.notice("the whole-program checks did not run on %s, since %s could not be checked", main.Path, path)
			for _, check := range allChecks {
				r.filter.missed[check.Analyzer.Name] = true
			}
			return nil
		}
	}
	minor := math.MaxInt
	if rest, ok := strings.CutPrefix(main.RuntimeVersion, "v0."); ok {
		number, _, _ := strings.Cut(rest, ".")
		if n, err := strconv.Atoi(number); err == nil && n > 0 {
			minor = n
		}
	}
	return wiring.Read(r.code, main.Path, module.Catalog, minor, module.Words())
}

// readable returns the sources that can be judged, and tells of the others.
func (r *run) readable(tree *manifest.Tree, sources []*access.Source) []*access.Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s *access.Source) bool {
		for _, problem := range s.Install.Problems {
			if !slices.Contains(r.Problems, problem) {
				r.Problems = append(r.Problems, problem)
			}
		}
		if len(s.Install.Problems) == 0 && len(s.Doubts) > 0 {
			r.notice("permissions were not checked against %s: %s", tree.Short(s.Install.Path), s.Doubts[0])
		}
		return len(s.Install.Problems)+len(s.Doubts) > 0
	})
}
