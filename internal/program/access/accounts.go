// Package access finds the account under which each program runs, and what each install grants it.
package access

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// A Main is a main package of the module.
type Main struct {
	Path, Dir string
	// Program is nil for one that is no controller.
	Program *wiring.Program
}

// A Finder matches programs with installs.
type Finder struct {
	*manifest.Repository
	Mains   []Main
	Markers []*Marker
	// SomeMarkersOnly says that the run has not read every package of the module.
	SomeMarkersOnly bool
}

// The weights of the signs that a container runs a main package.
const (
	byDirectory = 5 // its command has the package's name, or its image is ko's of the package
	byBuild     = 4 // a build gives the package the command's name
	byImage     = 3
	byPlace     = 3 // its manifest lies below the package
	byName      = 2
	byExclusion = 1 // the module has no other program, or none as large
)

var (
	// A directory with an empty name goes by its parent's. A common one says little, since many containers have it.
	emptyNames  = []string{"cmd", "main", "app", "src"}
	commonNames = []string{"manager", "controller"}
)

// Sources returns what each install that runs the program grants it.
func (f *Finder) Sources(main Main) []*Source {
	var sources, illustrative []*Source
	for _, install := range f.Installs {
		accounts, weight := f.accounts(install, main)
		if weight == 0 && !install.Named && !f.hasOnlyRoles(install, main) {
			// A workload that cannot be read may be the program's.
			if len(install.Problems)+len(install.BrokenWorkloads) > 0 && len(install.Workloads) == 0 && f.isShipped(install) {
				s := &Source{Install: install}
				for _, broken := range install.BrokenWorkloads {
					s.Doubts = append(s.Doubts, fmt.Sprintf("%s:%d: %s", f.Short(broken.At.File), broken.At.Line, broken.Err))
				}
				sources = append(sources, s)
			}
			continue
		}
		if weight == 0 && len(install.Workloads) > 0 && !f.isOnlyProgram(main) {
			continue
		}
		s := f.sourceOf(install, accounts)
		switch isSure := weight >= byBuild && manifest.Within(install.Path, f.Module); {
		case len(install.Problems) > 0:
		case len(s.Grants) == 0 && len(s.Doubts) == 0:
			continue
		case install.Named:
		case len(s.Doubts) > 0 && weight > byExclusion && f.isShipped(install):
			// What it grants in sight says nothing of whose it is.
		case isSure && share(s, main.Program) < 0.25, !isSure && share(s, main.Program) < 0.6:
			// These roles are written for something else.
			continue
		case !manifest.Within(install.Path, f.Module) && usedShare(s, main.Program) < 0.5:
			// Another module's program needs more than this one, and may have the same name.
			continue
		}
		if install.Illustrative && !install.Named {
			illustrative = append(illustrative, s)
		} else {
			sources = append(sources, s)
		}
	}
	if len(sources) == 0 {
		// Of many examples, the one that grants the most stands for the install.
		if illustrative = slices.DeleteFunc(illustrative, func(s *Source) bool { return len(s.Install.Problems) > 0 }); len(illustrative) > 0 {
			sources = []*Source{slices.MaxFunc(illustrative, func(a, b *Source) int { return cmp.Compare(share(a, main.Program), share(b, main.Program)) })}
		}
	}
	if len(sources) == 0 && f.isOnlyProgram(main) {
		return f.markersAlone(main)
	}
	return sources
}

func (f *Finder) isShipped(install *manifest.Install) bool {
	return !install.Illustrative && manifest.Within(install.Path, f.Module)
}

// hasOnlyRoles is for a module that ships the roles of its only program, and no workload at all.
func (f *Finder) hasOnlyRoles(install *manifest.Install, main Main) bool {
	return len(install.Bindings) > 0 && f.isOnlyProgram(main) && manifest.Within(install.Path, f.Module) &&
		!slices.ContainsFunc(f.Installs, func(i *manifest.Install) bool { return len(i.Workloads) > 0 })
}

// markersAlone is for a module that generates its role and does not keep it. Its other roles are out of sight too.
func (f *Finder) markersAlone(main Main) []*Source {
	if len(f.Generators) != 1 || f.SomeMarkersOnly || slices.ContainsFunc(f.Installs, func(i *manifest.Install) bool { return len(i.Roles) > 0 }) {
		return nil
	}
	s := &Source{Install: &manifest.Install{Path: f.Module}}
	for _, m := range f.Generated() {
		if !m.Skipped {
			at := manifest.Position{File: m.Place.Pos.Filename, Line: m.Place.Pos.Line}
			s.add(Grant{manifest.Rule{PolicyRule: m.Rule, At: at}, wiring.Everywhere, true})
			s.Markers = append(s.Markers, m)
		}
	}
	if s.MarkersOnly = true; share(s, main.Program) < 0.25 || len(s.Markers) == 0 {
		return nil
	}
	return []*Source{s}
}

// share returns the part of the program's resources that the source names at all. It is 1 for a program with too few to tell.
func share(s *Source, p *wiring.Program) float64 {
	needed, named := map[[2]string]bool{}, 0
	for _, need := range p.Needs {
		if key := [2]string{need.Group, need.Plural}; !needed[key] {
			if needed[key] = true; slices.ContainsFunc(s.Grants, func(g Grant) bool { return Matches(g.PolicyRule, need.Group, need.Plural) }) {
				named++
			}
		}
	}
	if len(needed) < 3 && named > 0 || len(needed) == 0 {
		return 1
	}
	return float64(named) / float64(len(needed))
}

func (f *Finder) isOnlyProgram(main Main) bool {
	return !slices.ContainsFunc(f.Mains, func(other Main) bool { return other.Program != nil && other.Path != main.Path })
}

// accounts returns those of the install's workloads that run the main package, and the weight of the best sign.
func (f *Finder) accounts(install *manifest.Install, main Main) (accounts []string, best int) {
	type match struct {
		account, image string
		weight         int
	}
	var matches []match
	for _, w := range install.Workloads {
		for _, c := range w.Containers {
			weight := f.weigh(w, c, main)
			if !slices.ContainsFunc(f.Mains, func(other Main) bool { return other.Path != main.Path && f.suitsBetter(install, w, c, other, main) }) {
				matches = append(matches, match{cmp.Or(w.Account, "default"), c.Image, weight})
				best = max(best, weight)
			}
		}
	}
	for _, m := range matches {
		// One binary may run as several workloads, under other names.
		sameImage := slices.ContainsFunc(matches, func(other match) bool { return other.weight == best && other.image == m.image && m.image != "" })
		if best > 0 && (m.weight == best || m.weight >= byImage+byExclusion || sameImage) {
			accounts = append(accounts, m.account)
		}
	}
	return accounts, best
}

func (f *Finder) weigh(w manifest.Workload, c manifest.Container, main Main) (weight int) {
	name := filepath.Base(main.Dir)
	module := ModuleName(strings.TrimSuffix(main.Path, filepath.ToSlash(strings.TrimPrefix(main.Dir, f.Module))))
	for dir := main.Dir; slices.Contains(emptyNames, name) && dir != f.Module; name = filepath.Base(dir) {
		dir = filepath.Dir(dir)
	}
	if name == filepath.Base(f.Module) {
		// A checkout may have any name.
		name = module
	}
	words := slices.Concat(c.Command, c.Args)
	for _, word := range words[:min(len(words), 3)] {
		command := path.Base(word)
		if command == name && !slices.Contains(commonNames, name) {
			weight = byDirectory
		} else if command == name || name == module && main.Program != nil && slices.Contains(commonNames, command) || slices.Contains(f.Builds, manifest.Build{Dir: main.Dir, Binary: command}) {
			weight = max(weight, byBuild)
		}
	}
	if c.Image == "ko://"+main.Path {
		weight = byDirectory
	}
	image, _, _ := strings.Cut(path.Base(c.Image), ":")
	if hasWords(image, name) && !slices.Contains(commonNames, name) {
		weight += byImage
	}
	if (hasWords(w.Name, name) || hasWords(c.Name, name)) && !slices.Contains(commonNames, name) {
		weight += byName
	}
	if main.Dir != f.Module && manifest.Within(w.At.File, main.Dir) {
		weight += byPlace
	}
	isLargest := main.Program != nil && !slices.ContainsFunc(f.Mains, func(other Main) bool {
		return other.Program != nil && len(other.Program.Needs) > len(main.Program.Needs)
	})
	if isLargest && (f.isOnlyProgram(main) || weight == 0 && (name == module || hasWords(image, module))) && w.Kind != "Job" && w.Kind != "CronJob" && w.Kind != "Pod" {
		weight += byExclusion
	}
	return weight
}

// ModuleName returns the last element of a module's path that is no major version.
func ModuleName(module string) string {
	if base := path.Base(module); strings.Trim(base, "v0123456789") != "" {
		return base
	}
	return path.Base(path.Dir(module))
}

// hasWords reports whether a name has the other among its parts between dashes.
func hasWords(name, words string) bool { return strings.Contains("-"+name+"-", "-"+words+"-") }

// suitsBetter reports whether a container runs the rival rather than the main package. Where the names leave that open,
// it is the one that uses more of what the account may do.
func (f *Finder) suitsBetter(install *manifest.Install, w manifest.Workload, c manifest.Container, rival, main Main) bool {
	theirs, ours := f.weigh(w, c, rival), f.weigh(w, c, main)
	if rival.Program == nil || theirs == 0 || ours == 0 || max(theirs, ours)-min(theirs, ours) > byName {
		return theirs > max(ours, byName)
	}
	// A workload named for agent-scheduler also has the names agent and scheduler in it.
	if other, own := filepath.Base(rival.Dir), filepath.Base(main.Dir); other != own && (hasWords(other, own) || hasWords(own, other)) {
		if len(other) < len(own) && hasWords(w.Name, own) {
			return false
		} else if len(other) > len(own) && hasWords(w.Name, other) {
			return true
		}
	}
	s := f.sourceOf(install, []string{cmp.Or(w.Account, "default")})
	fit := func(p *wiring.Program, weight int) float64 { return share(s, p) + usedShare(s, p) + float64(weight)/10 }
	return fit(rival.Program, theirs) > fit(main.Program, ours)+0.05
}

// usedShare returns the part of the resources that the source names which the program needs.
func usedShare(s *Source, p *wiring.Program) float64 {
	total, used := 0, 0
	for _, g := range s.Grants {
		for _, resource := range g.Resources {
			if total++; slices.ContainsFunc(p.Needs, func(need wiring.Need) bool { return need.Name() == resource }) {
				used++
			}
		}
	}
	return float64(used) / float64(max(total, 1))
}
