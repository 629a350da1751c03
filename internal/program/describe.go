package program

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/program/access"
	"github.com/ctrlvet/ctrlvet/internal/program/checks"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// A Description is what one program needs, and how that compares with its roles.
type Description struct {
	Main string
	// Permissions are in order of group, resource and verb.
	Permissions []Permission
	// Requests counts the calls on a client or informer.
	Requests   int
	Unresolved []wiring.Unresolved
	// Installs are the paths of those that were judged.
	Installs []string
	Unused   []Unused
}

// A Permission is a verb on a resource, with one call that needs it.
type Permission struct {
	Group, Resource, Verb string
	At                    token.Position
	What                  string
	// Perhaps says that no call is sure to need it.
	Perhaps bool
	// Missing says that some install does not grant it.
	Missing bool
}

// Unused are the verbs of a rule that no call in sight uses.
type Unused struct {
	At              manifest.Position
	Group, Resource string
	Verbs           []string
}

func describe(main string, p *checks.Program) Description {
	d := Description{Main: main, Requests: p.Requests, Unresolved: p.Unresolved, Permissions: permissionsOf(p)}
	slices.SortFunc(d.Unresolved, func(a, b wiring.Unresolved) int { return comparePositions(a.At.Pos, b.At.Pos) })
	for _, source := range p.Sources {
		d.Installs = append(d.Installs, source.Install.Path)
		for _, g := range source.Grants {
			for _, unused := range unusedIn(g, d.Permissions) {
				if !slices.ContainsFunc(d.Unused, func(u Unused) bool {
					return u.At == unused.At && u.Group == unused.Group && u.Resource == unused.Resource
				}) {
					d.Unused = append(d.Unused, unused)
				}
			}
		}
	}
	return d
}

func comparePositions(a, b token.Position) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Line, b.Line))
}

func permissionsOf(p *checks.Program) (all []Permission) {
	for _, need := range p.Needs {
		lacking := p.Lacking(need)
		for _, verb := range slices.Concat(need.Verbs, need.Otherwise, need.Perhaps) {
			perhaps := !slices.Contains(need.Verbs, verb) || len(need.Otherwise) > 0
			all = append(all, Permission{need.Group, need.Name(), verb, need.At.Pos, need.What, perhaps, slices.Contains(lacking, verb)})
		}
	}
	same := func(a, b Permission) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Verb, b.Verb))
	}
	// The call that stands for the others is one that is refused, or else one that is sure.
	rank := func(p Permission) int { return slices.Index([]bool{p.Missing, !p.Perhaps, true}, true) }
	slices.SortStableFunc(all, func(a, b Permission) int {
		return cmp.Or(same(a, b), cmp.Compare(rank(a), rank(b)), comparePositions(a.At, b.At))
	})
	return slices.CompactFunc(all, func(a, b Permission) bool { return same(a, b) == 0 })
}

func unusedIn(g access.Grant, permissions []Permission) (unused []Unused) {
	for _, group := range g.APIGroups {
		for _, resource := range g.Resources {
			one := g.PolicyRule
			one.APIGroups, one.Resources = []string{group}, []string{resource}
			verbs := slices.DeleteFunc(slices.Clone(g.Verbs), func(verb string) bool {
				return slices.ContainsFunc(permissions, func(p Permission) bool {
					return (verb == p.Verb || verb == "*") && access.Matches(one, p.Group, p.Resource)
				})
			})
			if len(verbs) > 0 && g.At.File != "" {
				unused = append(unused, Unused{g.At, group, resource, verbs})
			}
		}
	}
	return unused
}
