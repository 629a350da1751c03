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
	// option is the branch of a chart that grants the resource, where no install does by default.
	option *manifest.Rule
}

func (p *Program) shortfallOf(need wiring.Need) shortfall {
	s := shortfall{Need: need}
	var now, later []string
	for _, source := range p.Sources {
		if source.MarkersOnly && need.IsOwnWork() || source.LeavesOff(need) {
			continue
		}
		ungranted, unmarked := access.Lacking(source.Grants, need), access.Lacking(source.Marked, need)
		if len(ungranted)+len(unmarked) == 0 {
			continue
		}
		if !source.Names(need) {
			// A review of events is mostly for an operand that reads them, and switches no recorder off.
			if slices.Contains(p.Reviewed, need.Name()) && need.Effect != wiring.Degraded {
				continue
			}
			if option, inChart := p.OptionFor(need, p.Sources); option != nil {
				// A plain file that lacks what a chart has as an option was most likely rendered from it.
				if !inChart || !source.Install.IsKustomization {
					continue
				}
				s.option = option
			}
		}
		if len(ungranted) > 0 {
			now, s.refusing = append(now, ungranted...), append(s.refusing, source)
		}
		if len(unmarked) > 0 && len(source.Markers) > 0 {
			later, s.unmarked = append(later, unmarked...), append(s.unmarked, source)
		}
	}
	if len(now) == 0 {
		now = later
	}
	s.verbs = slices.DeleteFunc(slices.Clone(need.Verbs), func(verb string) bool { return !slices.Contains(now, verb) })
	return s
}

// Lacking returns the verbs of a need that some install refuses.
func (p *Program) Lacking(need wiring.Need) []string {
	if s := p.shortfallOf(need); len(s.refusing) > 0 {
		return s.verbs
	}
	return nil
}

// key is the same for the shortfalls that one rule would cover.
func (s shortfall) key() string {
	return fmt.Sprint(s.Group, " ", s.Name(), s.Effect == wiring.OwnerRefused, s.verbs)
}

func missingGrants(p *Program) (findings []Finding) {
	var shortfalls []shortfall
	for _, need := range p.Needs {
		if s := p.shortfallOf(need); len(s.verbs) > 0 {
			if shortfalls = append(shortfalls, s); len(s.unmarked) > 0 {
				p.unmet = append(p.unmet, need)
			}
		}
	}
	site := func(s shortfall) wiring.Site { return s.Site }
	for _, group := range grouped(p.Module, shortfalls, site, shortfall.key) {
		s := group[0]
		f := Finding{Category: wholeprogram.Missing, Severity: p.severityOf(group), At: s.At, Message: p.wordShortfall(s), Related: traceOf(group, site, "needed here too")}
		if s.Effect == wiring.OwnerRefused {
			f.Category, f.Severity = wholeprogram.Finalizers, ""
		}
		for _, source := range s.refusing {
			if related := whereToGrant(source, s.Need); !slices.Contains(f.Related, related) && related.At.Pos.IsValid() {
				f.Related = append(f.Related, related)
			}
		}
		if s.option != nil {
			f.Related = append(f.Related, Related{placeOfLine(s.option.At), "the chart grants it as an option"})
		}
		if len(s.unmarked) > 0 {
			f.Fix = p.markerFix(s.unmarked[0], group)
		}
		findings = append(findings, f)
	}
	return findings
}

func (p *Program) severityOf(group []shortfall) rule.Severity {
	switch s := group[0]; {
	case s.option != nil || !slices.ContainsFunc(s.refusing, isShipped):
		return rule.Note
	case p.isIntegration(s) || !slices.ContainsFunc(group, shortfall.stopsWork):
		return rule.Warning
	}
	return rule.Error
}

func isShipped(s *access.Source) bool { return s.Install.Named || !s.Install.Illustrative }

// stopsWork is false where only events or metrics are lost, and for an informer that can still list again and again.
func (s shortfall) stopsWork() bool {
	return s.Effect != wiring.Degraded && (len(s.Verbs) == 1 || !slices.Equal(s.verbs, []string{"watch"}))
}

// isIntegration recognises another project's API for which no rule is even begun. Its users often grant that themselves.
func (p *Program) isIntegration(s shortfall) bool {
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
	pronoun := "them"
	if len(s.verbs) == 1 {
		pronoun = "it"
	}
	verbs := list(s.verbs)
	if len(s.verbs) == len(s.Verbs) {
		verbs = pronoun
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
			remedy = "the markers have " + pronoun + ", so generate the role again"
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
	if s.option != nil {
		remedy += " if this install is to have the feature"
	}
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
func (p *Program) markerFix(source *access.Source, shortfalls []shortfall) *Fix {
	s := shortfalls[0]
	var verbs []string
	for _, other := range shortfalls {
		verbs = append(verbs, slices.DeleteFunc(access.Lacking(source.Marked, other.Need), func(verb string) bool { return slices.Contains(verbs, verb) })...)
	}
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
