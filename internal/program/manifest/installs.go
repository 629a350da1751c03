package manifest

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/program/api"
)

// An Install is one way to install: a kustomize root, a chart, or plain files that belong together.
type Install struct {
	// Path is its directory, or the file with its workload.
	Path                     string
	IsChart, IsKustomization bool
	// Named says that the user gave it, and Illustrative that it lies among examples or scripts.
	Named, Illustrative bool
	Objects
}

// A Repository is what the files of a tree say.
type Repository struct {
	*Tree
	Installs   []*Install
	CRDs       []api.Resource
	Builds     []Build
	Generators []Generator
	// Patched are the rules that any kustomization adds to a role, and Spare is what the files without a workload have.
	Patched []Rule
	Spare   Install

	parsed map[string]Objects
	// used are the files that a chart or kustomization has.
	used map[string]bool
}

// Read reads the files of a tree.
func Read(t *Tree) *Repository {
	r := &Repository{Tree: t, parsed: map[string]Objects{}, used: map[string]bool{}}
	for _, file := range t.Files {
		switch base := filepath.Base(file); {
		case base == "Chart.yaml":
			r.readChart(filepath.Dir(file))
		case buildFile.MatchString(base):
			r.readBuildFile(file)
		}
	}
	r.readKustomizations()
	r.readPlain()
	for _, install := range r.Installs {
		base := r.Root
		if Within(install.Path, r.Module) {
			base = r.Module
		}
		install.Illustrative = illustrative.MatchString(filepath.ToSlash(strings.TrimPrefix(install.Path, base)))
		install.Named = r.isNamed(install.Path)
	}
	if len(r.named) > 0 {
		r.keepNamed()
	}
	for _, file := range t.Files {
		if o := r.parsed[file]; len(o.Workloads) == 0 {
			r.Spare.add(o)
		}
		for _, crd := range r.parsed[file].crds {
			if !slices.Contains(r.CRDs, crd) {
				r.CRDs = append(r.CRDs, crd)
			}
		}
	}
	return r
}

// Words returns the base names of all that is on the command line of any workload.
func (r *Repository) Words() map[string]bool {
	words := map[string]bool{}
	for _, install := range r.Installs {
		for _, w := range install.Workloads {
			for _, c := range w.Containers {
				for _, word := range c.Words() {
					words[path.Base(word)] = true
				}
			}
		}
	}
	return words
}

// keepNamed drops the other installs. Named files that are in none make one of their own.
func (r *Repository) keepNamed() {
	r.Installs = slices.DeleteFunc(r.Installs, func(i *Install) bool { return !i.Named })
	rest := &Install{Named: true}
	for _, path := range r.named {
		if slices.ContainsFunc(r.Installs, func(i *Install) bool { return Within(i.Path, path) }) {
			continue
		}
		for _, file := range r.Files {
			if Within(file, path) {
				rest.Path = path
				rest.add(r.objectsOf(file))
			}
		}
	}
	if rest.Path != "" {
		r.Installs = append(r.Installs, rest)
	}
}

func (r *Repository) objectsOf(file string) Objects {
	o, ok := r.parsed[file]
	if ok {
		return o
	}
	text, err := readText(file)
	o = parseObjects(text, func(line int) Position { return Position{file, line} })
	switch {
	case err != nil:
		o.Problems = []Problem{{Position{file, 1}, err.Error()}}
	case len(o.Problems) > 0 && (strings.Contains(text, "{{") || strings.Contains(text, "{%")):
		o.Problems, o.Doubts = nil, []string{r.Short(file) + " is a template outside a chart"}
	}
	r.parsed[file] = o
	return o
}

// readPlain makes an install of each file with a workload, and the nearest files that have roles and no workload.
func (r *Repository) readPlain() {
	var loose []string
	for _, file := range r.Files {
		if isYAML(file) && !r.used[file] {
			if o := r.objectsOf(file); len(o.Roles)+len(o.Bindings)+len(o.Workloads)+len(o.Problems)+len(o.Doubts) > 0 {
				loose = append(loose, file)
			}
		}
	}
	for _, file := range loose {
		own := r.objectsOf(file)
		if len(own.Workloads) == 0 {
			continue
		}
		install := &Install{Path: file}
		install.add(own)
		dir := filepath.Dir(file)
		for range 2 {
			for _, other := range loose {
				o := r.objectsOf(other)
				// Below the repository's top, only files of the same directory belong together.
				isNear := filepath.Dir(other) == dir || Within(other, dir) && dir != r.Root && dir != r.Module
				if isNear && len(o.Workloads) == 0 {
					o.Roles = slices.DeleteFunc(slices.Clone(o.Roles), func(role Role) bool {
						return slices.ContainsFunc(own.Roles, func(mine Role) bool { return mine.Name == role.Name && mine.Kind == role.Kind })
					})
					install.add(o)
				}
			}
			if dir = filepath.Dir(dir); len(install.Bindings)+len(install.Problems) > 0 {
				break
			}
		}
		r.Installs = append(r.Installs, install)
	}
}
