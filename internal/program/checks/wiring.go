package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/check/wholeprogram"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/wiring"
)

// The checks that need no manifest.
var (
	Scheme     = Check{Analyzer: wholeprogram.Scheme, Program: unregistered, RestsOnAbsence: true}
	FieldIndex = Check{Analyzer: wholeprogram.FieldIndex, Program: unindexed, RestsOnAbsence: true}
	Watch      = Check{Analyzer: wholeprogram.Watch, Program: lostEvents, RestsOnAbsence: true}
)

func unregistered(p *Program) (findings []Finding) {
	lacking := slices.DeleteFunc(slices.Clone(p.Uses), func(u wiring.Use) bool { return !p.Lacks(u) })
	site := func(u wiring.Use) wiring.Site { return u.Site }
	for _, group := range grouped(p.Module, lacking, site, func(u wiring.Use) string { return u.Kind.Type }) {
		kind := group[0].Kind
		pkg := strings.TrimSuffix(kind.Type, "."+kind.Kind)
		findings = append(findings, Finding{
			At: group[0].At, Related: traceOf(group, site, "used here too"),
			Message: fmt.Sprintf(`%s never adds %s.%s to this scheme, so the call fails with "no kind is registered"; call AddToScheme of %s`,
				p.subject(), path.Base(pkg), kind.Kind, pkg),
		})
	}
	return findings
}

func unindexed(p *Program) (findings []Finding) {
	for _, lookup := range p.Lookups {
		var others []Related
		if lookup.Kind.Plural == "" || slices.ContainsFunc(p.Indexes, func(index wiring.Index) bool {
			sameKind := index.Kind.Resource == lookup.Kind.Resource
			if related := (Related{index.At, fmt.Sprintf("%s is indexed by %q here", index.Kind.Name(), index.Key)}); sameKind && !slices.Contains(others, related) {
				others = append(others, related)
			}
			return (sameKind || index.Kind.Plural == "") && (index.Key == lookup.Key || index.Key == "")
		}) {
			continue
		}
		findings = append(findings, Finding{
			At: lookup.At, Related: append(traceOf([]wiring.Site{lookup.Site}, func(s wiring.Site) wiring.Site { return s }, ""), others...),
			Message: fmt.Sprintf(`%s has no index of %s by %q, so this cached List fails; call IndexField before the manager starts`, p.subject(), lookup.Kind.Name(), lookup.Key),
		})
	}
	return findings
}

func lostEvents(p *Program) (findings []Finding) {
	for _, c := range p.Controllers {
		work, ok := p.WorkOf(c)
		findings = append(findings, filteredOut(c, work)...)
		if ok && !c.Open && !slices.ContainsFunc(c.Watches, func(w wiring.Watch) bool { return w.Kind.Plural == "" }) {
			findings = slices.Concat(findings, notOwned(c, work), p.unwatched(c, work))
		}
	}
	return findings
}

func filteredOut(c *wiring.Controller, work wiring.Work) (findings []Finding) {
	var kinds [][]string
	for _, w := range c.Watches {
		filters := w.Filters
		if w.Wire != kube.WireSource {
			filters = slices.Concat(filters, c.Filters)
		}
		if !kube.LacksGeneration(w.Kind.Group, w.Kind.Kind) {
			continue
		}
		for _, filter := range filters {
			if !filter.Pos.IsValid() {
				filter = w.At
			}
			i := slices.IndexFunc(findings, func(f Finding) bool { return f.At == filter })
			if i < 0 {
				i, findings, kinds = len(findings), append(findings, Finding{Category: wholeprogram.Generation, Severity: rule.Note, At: filter}), append(kinds, nil)
			}
			// A child that somebody else has changed is put right by the next timed reconcile.
			if w.Wire != kube.WireOwns || !work.RequeuesByTime {
				findings[i].Severity = rule.Warning
			}
			if !slices.Contains(kinds[i], w.Kind.Kind) {
				kinds[i], findings[i].Related = append(kinds[i], w.Kind.Kind), append(findings[i].Related, Related{w.At, w.Kind.Kind + " is watched here"})
			}
			findings[i].Message = fmt.Sprintf("GenerationChangedPredicate drops every update of %s, whose generation never changes; filter only the kinds that have one", list(kinds[i]))
		}
	}
	return findings
}

func notOwned(c *wiring.Controller, work wiring.Work) (findings []Finding) {
	for _, w := range c.Watches {
		isKind := func(k wiring.Kind) bool { return k.Resource == w.Kind.Resource }
		if w.Wire != kube.WireOwns || !slices.ContainsFunc(work.Fresh, isKind) ||
			slices.ContainsFunc(c.Watches, func(other wiring.Watch) bool {
				return isKind(other.Kind) && (other.Wire != kube.WireOwns || other.EveryOwner)
			}) ||
			slices.ContainsFunc(work.References, func(r wiring.Reference) bool { return !r.Plain && (isKind(r.Child) || r.Child.Plural == "") }) {
			continue
		}
		f := Finding{Category: wholeprogram.Owner, At: w.At}
		has := "no owner reference"
		for _, r := range work.References {
			if isKind(r.Child) {
				has, f.Related = "only a plain owner reference", append(f.Related, Related{r.At, "this reference is not a controller's"})
			}
		}
		f.Message = fmt.Sprintf("Owns follows controller references, and the reconciler gives its %s %s, so no event arrives; use SetControllerReference", w.Kind.Name(), has)
		findings = append(findings, f)
	}
	return findings
}

func (p *Program) unwatched(c *wiring.Controller, work wiring.Work) (findings []Finding) {
	if work.RequeuesByTime {
		return nil
	}
	references := slices.DeleteFunc(slices.Clone(work.References), func(r wiring.Reference) bool {
		// An owner of another kind has another controller.
		isOwn := r.Owner.Plural == "" || slices.ContainsFunc(c.Watches, func(w wiring.Watch) bool { return w.Wire == kube.WireFor && w.Kind.Resource == r.Owner.Resource })
		return !r.Controls || !isOwn || r.Child.Plural == "" ||
			!slices.ContainsFunc(work.Created, func(k wiring.Kind) bool { return k.Resource == r.Child.Resource }) ||
			slices.ContainsFunc(c.Watches, func(w wiring.Watch) bool { return w.Kind.Resource == r.Child.Resource })
	})
	site := func(r wiring.Reference) wiring.Site { return r.Site }
	for _, group := range grouped(p.Module, references, site, func(r wiring.Reference) string { return r.Child.Name() }) {
		f := Finding{
			Category: wholeprogram.Unwatched, At: group[0].At, Related: traceOf(group, site, "controlled here too"),
			Message: fmt.Sprintf("controller creates and controls a %s and does not watch that kind, so it never notices a change or deletion; add Owns", group[0].Child.Name()),
		}
		if len(c.Watches) > 0 {
			f.Related = append(f.Related, Related{c.Watches[0].At, "its watches are set up here"})
		}
		findings = append(findings, f)
	}
	return findings
}
