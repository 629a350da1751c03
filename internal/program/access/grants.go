package access

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// A Grant is a rule that applies to an account.
type Grant struct {
	manifest.Rule
	// Scope is the widest in which it holds.
	Scope wiring.Scope
	// Generated says that markers make the rule's role.
	Generated bool
}

// A Source is what one install grants a program.
type Source struct {
	Install *manifest.Install
	Grants  []Grant
	// Marked is what the install would grant once its roles are generated again. Markers are those behind that.
	Marked  []Grant
	Markers []*Marker
	// MarkersOnly says that no role is in sight, so that there may be others for leader election.
	MarkersOnly bool
	// Main is the role with the most rules, where a new rule belongs.
	Main manifest.Position
	// Doubts say why it may grant more.
	Doubts []string

	accounts []string
}

// Matches reports whether the rule names the resource, as the server compares them.
func Matches(rule rbacv1.PolicyRule, group, resource string) bool {
	_, subresource, isSub := strings.Cut(resource, "/")
	return hasOrAll(rule.APIGroups, group) && (hasOrAll(rule.Resources, resource) || isSub && slices.Contains(rule.Resources, "*/"+subresource))
}

func hasOrAll(list []string, item string) bool {
	return slices.Contains(list, item) || slices.Contains(list, "*")
}

// Allows reports whether the grant covers a verb of the need.
func (g Grant) Allows(need wiring.Need, verb string) bool {
	switch {
	case !Matches(g.PolicyRule, need.Group, need.Name()) || !hasOrAll(g.Verbs, verb):
		return false
	case len(g.ResourceNames) > 0 && (verb == "create" && need.Subresource == "" || verb == "deletecollection"):
		return false
	case len(g.ResourceNames) > 0 && (verb == "list" || verb == "watch") && need.Scope() == wiring.Everywhere:
		return false
	}
	return g.Scope == wiring.Everywhere || (!need.ClusterWide || need.Plural == "namespaces") && need.Scope() <= g.Scope
}

// Lacking returns the verbs of a need that no grant covers.
func Lacking(grants []Grant, need wiring.Need) []string {
	// An install with no ClusterRole to work under keeps to its namespaces, and has no use for the code that leaves them.
	if !slices.ContainsFunc(grants, func(g Grant) bool { return g.Scope == wiring.Everywhere && !isForReviews(g) }) {
		if need.ClusterWide {
			return nil
		}
		need.Scope = func() wiring.Scope { return wiring.OneNamespace }
	}
	lacking := func(verbs []string) []string {
		return slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool {
			return slices.ContainsFunc(grants, func(g Grant) bool { return g.Allows(need, verb) })
		})
	}
	if len(need.Otherwise) > 0 && len(lacking(need.Otherwise)) == 0 {
		return nil
	}
	return lacking(need.Verbs)
}

// isForReviews recognises the rules that guard a metrics endpoint, which every scaffold binds.
func isForReviews(g Grant) bool {
	return !slices.ContainsFunc(g.APIGroups, func(group string) bool { return group != kube.AuthenticationGroup && group != kube.AuthorizationGroup })
}

var (
	electionRole = regexp.MustCompile(`(?i)leader|election`)
	// builtInRoles are those of the server that are small enough to list.
	builtInRoles = map[string][]rbacv1.PolicyRule{
		"cluster-admin": {{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}},
		"system:auth-delegator": {
			{APIGroups: []string{kube.AuthenticationGroup}, Resources: []string{"tokenreviews"}, Verbs: []string{"create"}},
			{APIGroups: []string{kube.AuthorizationGroup}, Resources: []string{"subjectaccessreviews"}, Verbs: []string{"create"}},
		},
		"extension-apiserver-authentication-reader": {{
			APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "list", "watch"},
			ResourceNames: []string{"extension-apiserver-authentication"},
		}},
	}
)

// sourceOf collects what an install grants the accounts. With none, all its roles count.
func (f *Finder) sourceOf(install *manifest.Install, accounts []string) *Source {
	s := &Source{Install: install, Doubts: slices.Clone(install.Doubts), accounts: accounts}
	bindings := slices.DeleteFunc(slices.Clone(install.Bindings), func(b manifest.Binding) bool { return len(accounts) > 0 && !binds(b, accounts) })
	if len(accounts) == 0 && len(bindings) == 0 {
		for _, role := range install.Roles {
			bindings = append(bindings, manifest.Binding{ClusterWide: role.Kind == "ClusterRole", Role: rbacv1.RoleRef{Kind: role.Kind, Name: role.Name}})
		}
	}
	type use struct {
		at    manifest.Position
		rules int
		scope wiring.Scope
	}
	most, seen := -1, map[use]bool{}
	for _, b := range bindings {
		scope := wiring.Watched
		if b.ClusterWide {
			scope = wiring.Everywhere
		} else if electionRole.MatchString(b.Role.Name) {
			scope = wiring.OneNamespace
		}
		roles := rolesOf(install, b.Role)
		for _, rule := range builtInRoles[b.Role.Name] {
			s.add(Grant{Rule: manifest.Rule{PolicyRule: rule}, Scope: scope})
		}
		if len(roles) == 0 && builtInRoles[b.Role.Name] == nil {
			s.Doubts = append(s.Doubts, "the account is bound to the role "+b.Role.Name+", which is not in sight")
		}
		for _, role := range roles {
			if u := (use{role.At, len(role.Rules), scope}); !seen[u] || install.IsChart {
				seen[u] = true
				f.addRole(s, role, scope)
			}
			if weight := len(role.Rules) + 1000*int(scope); weight > most {
				most, s.Main = weight, role.At
			}
		}
	}
	return s
}

func (s *Source) add(g Grant) { s.Grants, s.Marked = append(s.Grants, g), append(s.Marked, g) }

func (f *Finder) addRole(s *Source, role manifest.Role, scope wiring.Scope) {
	markers := f.markersBehind(role)
	for _, rule := range role.Rules {
		// A patch adds to a generated role from a file of its own.
		if g := (Grant{rule, scope, len(markers) > 0 && rule.At.File == role.At.File}); g.Generated && !f.SomeMarkersOnly {
			s.Grants = append(s.Grants, g)
		} else {
			s.add(g)
		}
	}
	for _, m := range markers {
		at := manifest.Position{File: m.Place.Pos.Filename, Line: m.Place.Pos.Line}
		s.Marked, s.Markers = append(s.Marked, Grant{manifest.Rule{PolicyRule: m.Rule, At: at}, scope, true}), append(s.Markers, m)
	}
}

func binds(b manifest.Binding, accounts []string) bool {
	return slices.ContainsFunc(b.Subjects, func(s rbacv1.Subject) bool {
		if s.Kind == rbacv1.GroupKind {
			return strings.HasPrefix(s.Name, "system:serviceaccounts") || s.Name == "system:authenticated"
		}
		return slices.Contains(accounts, s.Name[strings.LastIndexByte(s.Name, ':')+1:])
	})
}

// rolesOf returns the roles that a binding names, and those that they aggregate.
func rolesOf(install *manifest.Install, ref rbacv1.RoleRef) []manifest.Role {
	named := func(matches func(manifest.Role) bool) []manifest.Role {
		return slices.DeleteFunc(slices.Clone(install.Roles), func(role manifest.Role) bool { return !matches(role) })
	}
	roles := named(func(role manifest.Role) bool { return role.Name == ref.Name && role.Kind == ref.Kind })
	if len(roles) == 0 {
		roles = named(func(role manifest.Role) bool {
			return role.Name == ref.Name || !install.IsChart && strings.HasSuffix(ref.Name, "-"+role.Name)
		})
	}
	for _, role := range roles {
		if role.Aggregates == nil {
			continue
		}
		for _, s := range role.Aggregates.ClusterRoleSelectors {
			if selector, err := metav1.LabelSelectorAsSelector(&s); err == nil {
				roles = append(roles, named(func(other manifest.Role) bool {
					return other.Kind == "ClusterRole" && selector.Matches(labels.Set(other.Labels))
				})...)
			}
		}
	}
	return roles
}

// LeavesOff reports whether the install shows no sign of using a feature that a flag switches on: it names no such
// flag, and has no rule for the feature.
func (s *Source) LeavesOff(need wiring.Need) bool {
	if len(need.Flags) == 0 || len(s.Install.Workloads) == 0 {
		return false
	}
	for _, w := range s.Install.Workloads {
		if len(s.accounts) > 0 && !slices.Contains(s.accounts, cmp.Or(w.Account, "default")) {
			continue
		}
		for _, c := range w.Containers {
			for _, word := range c.Words() {
				if !strings.HasSuffix(word, "=false") && slices.ContainsFunc(need.Flags, func(flag string) bool { return strings.Contains(word, flag) }) {
					return false
				}
			}
		}
	}
	return !slices.ContainsFunc(s.Grants, func(g Grant) bool {
		if need.Group == kube.AuthenticationGroup || need.Group == kube.AuthorizationGroup {
			return len(g.APIGroups) > 0 && isForReviews(g)
		}
		return g.Scope == wiring.OneNamespace || slices.Contains(g.Resources, "leases")
	})
}
