package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/check/wholeprogram"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/access"
	"github.com/ctrlvet/ctrlvet/internal/program/api"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

func brokenMarkers(m *Module) (findings []Finding) {
	var skipped []*access.Marker
	for _, marker := range m.Generated() {
		if marker.Skipped {
			skipped = append(skipped, marker)
		} else if fault := m.faultOf(marker); fault != "" {
			findings = append(findings, Finding{Category: wholeprogram.Marker, Severity: m.harmOf(marker), At: marker.Place, Message: fault})
		}
	}
	site := func(marker *access.Marker) wiring.Site { return wiring.Site{At: marker.Place} }
	for _, group := range grouped(m, skipped, site, func(*access.Marker) bool { return true }) {
		findings = append(findings, Finding{
			Category: wholeprogram.Marker, Severity: m.harmOf(group...), At: group[0].Place, Related: traceOf(group, site, "skipped too"),
			Message: "controller-gen skips a marker in a declaration's doc comment or body, so it grants nothing; set it apart with a blank line",
		})
	}
	return findings
}

// harmOf is a note unless the markers seem meant for a need that no other covers.
func (m *Module) harmOf(markers ...*access.Marker) rule.Severity {
	for _, marker := range markers {
		for _, resource := range marker.Rule.Resources {
			name, subresource, _ := strings.Cut(resource, "/")
			if slices.ContainsFunc(m.unmet, func(need wiring.Need) bool { return need.Subresource == subresource && means(name, need.Resource) }) {
				return rule.Warning
			}
		}
	}
	return rule.Note
}

// means reports whether a name is the resource's, perhaps misspelt.
func means(name string, r api.Resource) bool {
	return name == "*" || strings.EqualFold(name, r.Plural) || strings.EqualFold(name, r.Kind) || strings.EqualFold(name, r.Kind+"s")
}

// faultOf says why a part of the marker grants nothing, or is empty.
func (m *Module) faultOf(marker *access.Marker) string {
	r := marker.Rule
	for _, verb := range r.Verbs {
		// Another group's server or webhook may ask about verbs of its own.
		isStandard := len(r.APIGroups) > 0 && !slices.ContainsFunc(r.APIGroups, func(group string) bool { return !m.hasGroup(group) })
		if !slices.Contains(kube.KnownVerbs, verb) && !strings.Contains(verb, ":") && (isStandard || verb != strings.ToLower(verb)) {
			return fmt.Sprintf("marker has the verb %q, which no request has, so it grants nothing; use one of get, list, watch, create, update, patch, delete and deletecollection", verb)
		}
	}
	for _, resource := range r.Resources {
		plural, _, _ := strings.Cut(resource, "/")
		if right := m.correction(r.APIGroups, plural); right != "" {
			part := "it"
			if len(r.Resources) > 1 {
				part = "that name"
			}
			return fmt.Sprintf("marker names %s, which does not exist, so %s grants nothing; write %s", Qualified(r.APIGroups[0], plural), part, right)
		}
	}
	return ""
}

func (m *Module) hasGroup(group string) bool {
	return slices.ContainsFunc(m.Catalog.Known(), func(r api.Resource) bool { return r.Group == group })
}

// correction returns what a marker should say in place of a resource that none of its groups has.
func (m *Module) correction(groups []string, plural string) string {
	known := m.Catalog.Known()
	if len(groups) == 0 || plural == "*" || slices.ContainsFunc(known, func(r api.Resource) bool { return r.Plural == plural && hasOrAll(groups, r.Group) }) {
		return ""
	}
	lower := strings.ToLower(plural)
	for _, r := range known {
		if hasOrAll(groups, r.Group) && means(plural, r) {
			return "resources=" + r.Plural
		}
	}
	if lower != plural {
		return "resources=" + lower
	}
	// A CRD's group may have a resource of any name, but always has a dot.
	if slices.ContainsFunc(groups, func(group string) bool {
		return !isBuiltIn(group) && strings.Contains(group, ".") && !strings.Contains(group, "/") || group == "*" || group == "extensions"
	}) {
		return ""
	}
	for _, r := range known {
		if r.Plural == plural && r.Group != "extensions" {
			return "groups=" + cmp.Or(r.Group, `""`)
		}
	}
	return ""
}

func hasOrAll(list []string, item string) bool {
	return slices.Contains(list, item) || slices.Contains(list, "*")
}

func isBuiltIn(group string) bool {
	return slices.ContainsFunc(kube.BuiltInKinds(), func(k kube.BuiltInKind) bool { return k.Group == group })
}
