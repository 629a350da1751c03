package access

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// Names reports whether the source has any rule for the need's resource, in whatever scope.
func (s *Source) Names(need wiring.Need) bool {
	return slices.ContainsFunc(slices.Concat(s.Grants, s.Marked), func(g Grant) bool { return lists(g.Rule, need) })
}

// lists is false for a wildcard, which is not written for any one resource.
func lists(rule manifest.Rule, need wiring.Need) bool {
	return hasOrAll(rule.APIGroups, need.Group) && slices.Contains(rule.Resources, need.Name())
}

// OptionFor returns the rule that a user adds along with the feature that has the need, where no install has one by default.
// It is a branch of a chart, if there is no patch or role of its own.
func (f *Finder) OptionFor(need wiring.Need, sources []*Source) (rule *manifest.Rule, inChart bool) {
	var branch *manifest.Rule
	for _, s := range sources {
		for _, g := range slices.Concat(s.Grants, s.Marked) {
			if lists(g.Rule, need) && !g.Optional {
				return nil, false
			} else if lists(g.Rule, need) && s.Install.IsChart {
				branch = &g.Rule
			}
		}
	}
	added := slices.Clone(f.Patched)
	for _, s := range sources {
		if len(s.accounts) == 0 || s.Install.IsChart {
			continue
		}
		// A role with a name that the install has too is another version of that one.
		spare := f.Spare
		spare.Roles = slices.DeleteFunc(slices.Clone(spare.Roles), func(role manifest.Role) bool {
			return slices.ContainsFunc(s.Install.Roles, func(own manifest.Role) bool { return own.Name == role.Name })
		})
		for _, g := range f.sourceOf(&spare, s.accounts).Grants {
			added = append(added, g.Rule)
		}
	}
	if i := slices.IndexFunc(added, func(rule manifest.Rule) bool { return lists(rule, need) }); i >= 0 {
		return &added[i], false
	}
	return branch, branch != nil
}
