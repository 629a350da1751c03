package omissions

import (
	"go/token"
	"regexp"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

const demandedByRule = "may be demanded by a validation rule"

func (j *judge) inMarkers(c *claim.Claim) (vouchers []voucher) {
	if c.InStatus {
		return nil // a new object has none, whatever is demanded of it
	}
	for _, p := range j.Packages {
		for _, r := range p.Optional.Rules {
			step := slices.IndexFunc(c.Path, func(step claim.Field) bool { return step.Owner == r.Owner && (r.Field == "" || r.Field == step.Name) })
			if r.Field != "" && step >= 0 {
				step++
			}
			isInner := step == len(c.Path)-1
			if step >= 0 && step < len(c.Path) && (isInner || r.Text != markers.AnyMember) && demands(r.Text, c) {
				vouchers = append(vouchers, voucher{reason: demandedByRule, at: values.PlaceOf(p, r.At).Pos, from: claim.Validating, refuses: true})
			}
		}
	}
	return vouchers
}

func (j *judge) inManifests(c *claim.Claim) (vouchers []voucher) {
	var path []string
	for _, step := range c.Path {
		if step.JSON != "" {
			path = append(path, step.JSON)
		}
	}
	if kube.IsBuiltIn(c.Path[0].Owner) || len(path) == 0 {
		return nil
	}
	for _, p := range j.schemas().Promises(lastName(c.Object), path) {
		v := voucher{at: token.Position{Filename: p.At.File, Line: p.At.Line, Column: 1}, from: claim.Validating, refuses: true}
		switch {
		case p.Unreadable:
			v.reason, v.from, v.doubt = "may have a default in "+j.Trees[0].Short(p.At.File)+", which is not valid YAML", claim.Defaulting, true
		case p.Default:
			v.reason, v.from, v.refuses = "has a default in the CRD", claim.Defaulting, false
		case c.InStatus:
			continue
		case p.Rule == "":
			v.reason = "is required by the CRD"
		case demands(p.Rule, c):
			v.reason = demandedByRule
		default:
			continue
		}
		vouchers = append(vouchers, v)
	}
	return vouchers
}

// selection matches a field in CEL, and what follows it: a parenthesis makes it a method.
var selection = regexp.MustCompile(`\.\??(\w+)(\(?)`)

// demands reports whether a CEL rule may refuse the objects that reach the dereference without the field. One that
// names other fields too holds in some mode only, so it counts if the way branches on one of them.
func demands(rule string, c *claim.Claim) bool {
	own := c.Field()
	if rule == markers.AnyMember {
		return branchesOnSibling(c)
	}
	var others []string
	isNamed := false
	for _, match := range selection.FindAllStringSubmatch(rule, -1) {
		switch name := match[1]; {
		case match[2] != "":
		case name == own.JSON || name == "__"+own.JSON+"__":
			isNamed = true
		case !slices.ContainsFunc(c.Path, func(step claim.Field) bool { return step.JSON == name }):
			others = append(others, name)
		}
	}
	if !isNamed {
		return false
	}
	name := regexp.QuoteMeta(own.JSON)
	if regexp.MustCompile(`^\s*!has\(self[\w.]*\.` + name + `\)\s*\|\|`).MatchString(rule) {
		return false // it is about the objects that have the field
	}
	others = slices.DeleteFunc(others, func(other string) bool {
		return regexp.MustCompile(`\.` + name + `(\.\w+)*\.` + other + `\b`).MatchString(rule)
	})
	return len(others) == 0 || c.Loose || slices.ContainsFunc(c.Branches, func(b claim.Branch) bool { return slices.Contains(others, b.Field.JSON) })
}
