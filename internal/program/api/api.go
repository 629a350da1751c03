// Package api finds the group and resource of a Go type, without a cluster.
package api

import (
	"slices"
	"strings"

	"github.com/gobuffalo/flect"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// A Resource is a kind as the server serves it. The zero Resource is unknown.
type Resource struct {
	Group, Plural, Kind string
	// ClusterWide is false also where the scope is unknown.
	ClusterWide bool
}

// A Catalog knows the built-in kinds, the repository's CRDs, and the source of API packages.
type Catalog struct {
	known []Resource
	// dirs has the directory of each package, by path.
	dirs    map[string]string
	sources map[string]*source
}

// NewCatalog returns a catalog that prefers the names which the CRDs give.
func NewCatalog(crds []Resource, dirs map[string]string) *Catalog {
	c := &Catalog{dirs: dirs, sources: map[string]*source{}}
	for _, k := range kube.BuiltInKinds() {
		c.known = append(c.known, Resource{k.Group, pluralOf(k.Kind), k.Kind, !k.Namespaced})
	}
	c.known = append(c.known, crds...)
	return c
}

func pluralOf(kind string) string { return flect.Pluralize(strings.ToLower(kind)) }

// Known returns the built-in resources and those of the repository's CRDs.
func (c *Catalog) Known() []Resource { return c.known }

func (c *Catalog) find(matches func(Resource) bool) (Resource, bool) {
	if i := slices.IndexFunc(c.known, matches); i >= 0 {
		return c.known[i], true
	}
	return Resource{}, false
}

// OfKind guesses the plural of a kind that is not known.
func (c *Catalog) OfKind(group, kind string) Resource {
	if r, ok := c.find(func(r Resource) bool { return r.Group == group && r.Kind == kind }); ok {
		return r
	}
	return Resource{Group: group, Plural: pluralOf(kind), Kind: kind}
}

// OfPlural leaves the kind empty if it is not known.
func (c *Catalog) OfPlural(group, plural string) Resource {
	if r, ok := c.find(func(r Resource) bool { return r.Group == group && r.Plural == plural }); ok {
		return r
	}
	return Resource{Group: group, Plural: plural}
}

// OfType returns the resource of an object's or list's type, and the type of one object.
// It returns false for any other type. The resource has no plural if the package does not tell its group.
func (c *Catalog) OfType(name string) (r Resource, item string, ok bool) {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return r, "", false
	}
	path, kind := name[:dot], name[dot+1:]
	s := c.source(path)
	if single := strings.TrimSuffix(kind, "List"); s.kinds[kind] == nil {
		kind = single
	}
	declared := s.kinds[kind]
	if declared == nil {
		return r, "", false
	}
	item = path + "." + kind
	group, ok := c.GroupOf(path)
	if !ok {
		return Resource{Kind: kind}, item, true
	}
	if r, ok := c.find(func(r Resource) bool { return r.Group == group && r.Kind == kind }); ok {
		return r, item, true
	}
	r = Resource{group, declared.plural, kind, declared.clusterWide}
	if r.Plural == "" {
		r.Plural = pluralOf(kind)
	}
	return r, item, true
}

// OfApplied returns the resource of an apply configuration. Without a package, only one CRD may have the kind.
func (c *Catalog) OfApplied(path, kind string) Resource {
	if path != "" {
		r, _, _ := c.OfType(path + "." + kind)
		return r
	}
	var found Resource
	for _, r := range c.known[len(kube.BuiltInKinds()):] {
		if r.Kind == kind && found.Kind != "" && found != r {
			return Resource{}
		} else if r.Kind == kind {
			found = r
		}
	}
	return found
}

// GroupOf returns the group of an API package.
func (c *Catalog) GroupOf(path string) (string, bool) {
	s := c.source(path)
	if s.group != nil {
		if group, ok := c.text(s, s.group, 0); ok {
			return group, true
		}
	}
	if s.marked != nil {
		return *s.marked, true
	}
	return c.constant(s, "GroupName", 0)
}
