package checks

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/check/wholeprogram"
	"github.com/ctrlvet/ctrlvet/internal/program/access"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// RBAC holds needs against roles, and markers against the API.
var RBAC = Check{Analyzer: wholeprogram.RBAC, Program: missingGrants, Module: brokenMarkers}

// A shortfall is a need that some install does not cover.
type shortfall struct {
	wiring.Need
	verbs []string
	// refusing installs lack a verb as they are, and unmarked ones would once their roles are generated again.
	refusing, unmarked []*access.Source
}

func (p *Program) shortfallOf(need wiring.Need) shortfall {
	s := shortfall{Need: need}
	var now, later []string
	for _, source := range p.Sources {
		if source.MarkersOnly && need.IsOwnWork() || source.LeavesOff(need) {
			continue
		}
		if lacking := access.Lacking(source.Grants, need); len(lacking) > 0 {
			now, s.refusing = append(now, lacking...), append(s.refusing, source)
		}
		if len(source.Markers) == 0 {
			continue
		}
		if lacking := access.Lacking(source.Marked, need); len(lacking) > 0 {
			later, s.unmarked = append(later, lacking...), append(s.unmarked, source)
		}
	}
	if len(now) == 0 {
		now = later
	}
	s.verbs = slices.DeleteFunc(slices.Clone(need.Verbs), func(verb string) bool { return !slices.Contains(now, verb) })
	return s
}

func missingGrants(p *Program) (findings []Finding) {
	var shortfalls []shortfall
	for _, need := range p.Needs {
		if s := p.shortfallOf(need); len(s.verbs) > 0 {
			shortfalls = append(shortfalls, s)
		}
	}
	site := func(s shortfall) wiring.Site { return s.Site }
	for _, group := range grouped(p.Module, shortfalls, site, func(s shortfall) string { return fmt.Sprint(s.Group, " ", s.Name(), s.verbs) }) {
		s := group[0]
		f := Finding{Category: wholeprogram.Missing, At: s.At, Message: p.wordShortfall(s), Related: traceOf(group, site, "needed here too")}
		switch {
		case s.Effect == wiring.OwnerRefused:
			f.Category = wholeprogram.Finalizers
		case len(s.refusing) == 0:
			f.Severity = rule.Note
		case !slices.ContainsFunc(group, func(s shortfall) bool { return s.Effect != wiring.Degraded }), p.isOptional(s):
			f.Severity = rule.Warning
		}
		for _, source := range s.refusing {
			if related := whereToGrant(source, s.Need); !slices.Contains(f.Related, related) && related.At.Pos.IsValid() {
				f.Related = append(f.Related, related)
			}
		}
		if len(s.unmarked) > 0 {
			f.Fix = p.markerFix(s.unmarked[0], s)
		}
		findings = append(findings, f)
	}
	return findings
}

// isOptional recognises an integration with another project's API for which no rule is even begun. Those often bring their own role.
func (p *Program) isOptional(s shortfall) bool {
	return !p.hasGroup(s.Group) && !slices.ContainsFunc(s.refusing, func(source *access.Source) bool {
		return slices.ContainsFunc(source.Grants, func(g access.Grant) bool { return slices.Contains(g.APIGroups, s.Group) })
	})
}

func (p *Program) wordShortfall(s shortfall) string {
	text := fmt.Sprintf("%s needs %s on %s", s.What, list(s.Verbs), Qualified(s.Group, s.Name()))
	if len(s.Otherwise) > 0 {
		text += fmt.Sprintf(" (or %s, if it is cached)", list(s.Otherwise))
	}
	if p.Name != "" {
		text += " in " + p.Name
	}
	verbs := list(s.verbs)
	if len(s.verbs) == len(s.Verbs) {
		verbs = map[bool]string{true: "it", false: "them"}[len(s.verbs) == 1]
	}
	if len(s.refusing) == 0 {
		return fmt.Sprintf("%s, but the markers lack %s, so generating %s again would drop the grant; add a marker", text, verbs, p.Short(s.unmarked[0].Main.File))
	}
	var files []string
	remedy := "add a rule"
	for _, source := range s.refusing {
		if file := whereToGrant(source, s.Need).At.Pos.Filename; !source.MarkersOnly && !slices.Contains(files, p.Short(file)) {
			files = append(files, p.Short(file))
		}
		if len(source.Markers) > 0 {
			remedy = "the markers have " + map[bool]string{true: "it", false: "them"}[len(s.verbs) == 1] + ", so generate the role again"
		}
	}
	if len(s.unmarked) > 0 {
		files, remedy = slices.Insert(files, 0, "the markers"), "add a marker and generate the role again"
	}
	lack := "lack"
	if len(files) == 1 && len(s.unmarked) == 0 {
		lack = "lacks"
	}
	text = fmt.Sprintf("%s, but %s %s %s", text, list(files), lack, verbs)
	if slices.ContainsFunc(s.refusing[0].Grants, func(g access.Grant) bool {
		g.Scope = wiring.Everywhere
		return g.Allows(s.Need, s.verbs[0])
	}) {
		text += " outside the operator's namespace"
	}
	if s.Effect == wiring.OwnerRefused {
		text += ", which clusters that enforce owner references refuse"
	}
	return text + "; " + remedy
}

// whereToGrant returns the widest rule that names the resource, or else the main role.
func whereToGrant(source *access.Source, need wiring.Need) Related {
	at, message, widest := source.Main, "this role has no rule for it", wiring.OneNamespace
	for _, g := range source.Grants {
		widest = max(widest, g.Scope)
	}
	for _, g := range source.Grants {
		if g.At.File != "" && slices.Contains(g.APIGroups, need.Group) && slices.Contains(g.Resources, need.Name()) && (g.Scope == widest || need.IsOwnWork()) {
			at, message = g.At, "this rule does not cover it"
			break
		}
	}
	return Related{placeOfLine(at), message}
}

func placeOfLine(at manifest.Position) values.Place {
	pos := token.Position{Filename: at.File, Line: at.Line, Column: 1}
	return values.Place{Pos: pos, End: pos}
}

var trailingVerbs = regexp.MustCompile(`,verbs=[a-z;]+$`)

// markerFix widens a marker that is for this resource alone, or adds one below the nearest.
func (p *Program) markerFix(source *access.Source, s shortfall) *Fix {
	verbs := access.Lacking(source.Marked, s.Need)
	var nearest *access.Marker
	for _, m := range source.Markers {
		file := m.Place.Pos.Filename
		if !p.Shows(file) || m.RoleName != "" || m.Place.Pos.Column > 1 {
			continue
		}
		if r := m.Rule; slices.Equal(r.APIGroups, []string{s.Group}) && slices.Equal(r.Resources, []string{s.Name()}) &&
			len(r.ResourceNames) == 0 && (m.Namespace == "" || !slices.ContainsFunc(source.Markers, isClusterWide)) && trailingVerbs.MatchString(m.Text) {
			return &Fix{"add " + list(verbs) + " to the marker", file, m.Offset + len(m.Text), ";" + strings.Join(verbs, ";")}
		}
		if nearest == nil || rank(m, s) >= rank(nearest, s) {
			nearest = m
		}
	}
	if nearest == nil {
		return nil
	}
	group, namespace := s.Group, ""
	if group == "" {
		group = strconv.Quote("")
	}
	if nearest.Namespace != "" {
		namespace = ",namespace=" + nearest.Namespace
	}
	start, _, _ := strings.Cut(nearest.Text, inventory.MarkerPrefix)
	marker := fmt.Sprintf("%s%sgroups=%s%s,resources=%s,verbs=%s", start, inventory.MarkerPrefix, group, namespace, s.Name(), strings.Join(verbs, ";"))
	return &Fix{"add a marker for " + s.Name(), nearest.Place.Pos.Filename, nearest.Offset + len(nearest.Text), "\n" + marker}
}

func isClusterWide(m *access.Marker) bool { return m.Namespace == "" }

// rank prefers a marker of the ClusterRole, and then one whose path is most like the call's.
func rank(m *access.Marker, s shortfall) (rank int) {
	file, call := m.Place.Pos.Filename, s.At.Pos.Filename
	for rank < min(len(file), len(call)) && file[rank] == call[rank] {
		rank++
	}
	if isClusterWide(m) {
		rank += 1 << 20
	}
	return rank
}
