package access

import (
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Marker is a +kubebuilder:rbac comment, parsed.
type Marker struct {
	inventory.Marker
	Place               values.Place
	Rule                rbacv1.PolicyRule
	Namespace, RoleName string
}

// Markers returns those of the packages, in order of file and line.
func Markers(packages []*inventory.Package) []*Marker {
	var markers []*Marker
	for _, p := range packages {
		for _, written := range p.Markers {
			m := &Marker{Marker: written, Place: values.PlaceOf(p, written.At)}
			m.parse()
			markers = append(markers, m)
		}
	}
	slices.SortStableFunc(markers, func(a, b *Marker) int { return strings.Compare(a.Place.Pos.Filename, b.Place.Pos.Filename) })
	return markers
}

// parse reads key=value pairs, where a list is a;b or {a,b}. A word with no key goes on with the list before it.
func (m *Marker) parse() {
	_, arguments, _ := strings.Cut(m.Text, inventory.MarkerPrefix)
	lists := map[string][]string{}
	key := ""
	for argument := range strings.SplitSeq(arguments, ",") {
		if name, value, ok := strings.Cut(argument, "="); ok {
			key, argument = strings.TrimSpace(name), value
		}
		for item := range strings.SplitSeq(strings.Trim(strings.TrimSpace(argument), "{}"), ";") {
			if item = strings.TrimSpace(item); item != "" || key == "groups" {
				lists[key] = append(lists[key], strings.Trim(item, "\"`"))
			}
		}
	}
	for i, group := range lists["groups"] {
		if group == "core" {
			lists["groups"][i] = ""
		}
	}
	m.Rule = rbacv1.PolicyRule{
		APIGroups: lists["groups"], Resources: lists["resources"], Verbs: lists["verbs"],
		ResourceNames: lists["resourceNames"], NonResourceURLs: lists["urls"],
	}
	m.Namespace, m.RoleName = strings.Join(lists["namespace"], ""), strings.Join(lists["roleName"], "")
}

// markersBehind returns the markers that generate a role, or nothing for a role that is kept by hand.
func (f *Finder) markersBehind(role manifest.Role) (markers []*Marker) {
	for _, g := range f.generators() {
		isOutput := filepath.Dir(role.At.File) == g.Output || g.Output == "" && filepath.Base(role.At.File) == "role.yaml"
		if !isOutput {
			continue
		}
		for _, m := range f.Markers {
			named := m.RoleName == role.Name || m.RoleName == "" && (g.Role == role.Name || g.Role == "" && filepath.Base(role.At.File) == "role.yaml")
			if named && !m.Skipped && (m.Namespace != "") == (role.Kind == "Role") && g.Reads(filepath.Dir(m.Place.Pos.Filename)) && !slices.Contains(markers, m) {
				markers = append(markers, m)
			}
		}
	}
	// A generator that nobody runs leaves a role that has little to do with the markers.
	total, marked := 0, 0
	for _, rule := range role.Rules {
		for _, resource := range rule.Resources {
			if total++; slices.ContainsFunc(markers, func(m *Marker) bool { return slices.Contains(m.Rule.Resources, resource) }) {
				marked++
			}
		}
	}
	if 3*marked < 2*total && !f.SomeMarkersOnly {
		return nil
	}
	return markers
}

// generators assumes the scaffold's run where no file shows one.
func (f *Finder) generators() []manifest.Generator {
	if len(f.Generators) > 0 {
		return f.Generators
	}
	return []manifest.Generator{{Paths: []string{filepath.Join(f.Module, "...")}, Output: filepath.Join(f.Module, "config", "rbac")}}
}

// Generated returns the markers, skipped ones too, that lie where a generator of a role reads.
func (f *Finder) Generated() []*Marker {
	inUse := len(f.Generators) > 0 && !slices.ContainsFunc(f.Installs, func(i *manifest.Install) bool { return len(i.Roles) > 0 })
	for _, install := range f.Installs {
		inUse = inUse || slices.ContainsFunc(install.Roles, func(role manifest.Role) bool { return len(f.markersBehind(role)) > 0 })
	}
	// A run whose output goes elsewhere, as into a chart, cannot be matched with its role.
	inUse = inUse || slices.ContainsFunc(f.Generators, func(g manifest.Generator) bool { return g.Output == "" })
	return slices.DeleteFunc(slices.Clone(f.Markers), func(m *Marker) bool {
		return !inUse || !slices.ContainsFunc(f.generators(), func(g manifest.Generator) bool { return g.Reads(filepath.Dir(m.Place.Pos.Filename)) })
	})
}
