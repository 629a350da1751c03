// Package omissions judges the claims that an object may lack an optional field: it looks through the whole
// module for anything that vouches for the field, such as a default, a validator or a rule of the CRD.
package omissions

import (
	"go/token"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/manifest"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Module is all that can vouch for a field. Code for tests is no part of it.
type Module struct {
	Packages []*inventory.Package
	// Mains are the paths of the main packages.
	Mains []string
	// Shipped has the packages that those import. Any other is a library, and Whole says that no package is left out.
	Shipped map[string]bool
	Whole   bool
	Code    *values.Code
	Trees   []*manifest.Tree
}

// A Verdict is that on one claim.
type Verdict struct {
	// Reason says why it does not hold, and At where that is written, if anywhere.
	Reason string
	At     token.Position
	// Unjudged says that it might hold if more were in sight.
	Unjudged bool
	// Refused says that it holds, but only for an object that would be refused anyway.
	Refused bool
	// Foreign says that it holds, but the program makes such objects itself, and sets the field.
	Foreign bool
}

// NotRead is the reason why a claim in a library cannot be judged from some of its packages.
const NotRead = "the package is part of no program, and only a run on the whole module reads what may set or demand them"

// Holds reports whether nothing speaks against the claim.
func (v Verdict) Holds() bool { return v.Reason == "" }

var forTests = regexp.MustCompile(`(^|/)(test\w*|\w+test(ing|utils?)?|fakes?|mocks?|fixtures?)(/|$)`)

// IsForTests reports whether the end of an import path says that its package helps tests.
func IsForTests(importPath string) bool {
	return forTests.MatchString(path.Join(path.Base(path.Dir(importPath)), path.Base(importPath)))
}

type judge struct {
	Module
	*uses
	runs    func() map[string]bool
	schemas func() *manifest.Schemas
}

// Judge returns a verdict for each claim. One that Awaits is as good as its support.
func Judge(m Module, claims []claim.Claim) []Verdict {
	j := &judge{Module: m, uses: indexUses(m), schemas: sync.OnceValue(func() *manifest.Schemas { return manifest.ReadSchemas(m.Trees) })}
	j.runs = sync.OnceValue(j.reach)
	verdicts := make([]Verdict, len(claims))
	for i := range claims {
		if claims[i].Role != claim.Awaits {
			verdicts[i] = j.judge(&claims[i])
		}
	}
	return verdicts
}

// reach returns the names of the functions that some program can run.
func (j *judge) reach() map[string]bool {
	names := map[string]bool{}
	for _, main := range j.Mains {
		for _, f := range j.Code.Reach(main, nil, nil).Funcs {
			names[f.Name] = true
		}
	}
	return names
}

func (j *judge) judge(c *claim.Claim) Verdict {
	if j.hasInternalVersion(c.Field().Owner) {
		return Verdict{Reason: c.Field().Name + " may be set or demanded in the internal version of its type, on which a server admits objects"}
	}
	w := weighing{Claim: c}
	if w.weigh(j.inCode(c)) && w.weigh(j.inMarkers(c)) {
		switch pkg := j.packageOf(c.Func); {
		case !slices.ContainsFunc(j.Packages, func(p *inventory.Package) bool { return p.Path == pkg }), j.Shipped[pkg] && !j.runs()[c.Func]:
			return Verdict{Reason: "only tests can run " + path.Base(c.Func)}
		case !j.Shipped[pkg] && !j.Whole:
			return Verdict{Reason: NotRead, Unjudged: true}
		}
		w.weigh(j.inManifests(c))
		w.Foreign = j.isMadeWithField(c)
	}
	return w.Verdict
}

// A voucher is something that keeps objects without the field from the dereference, where all its modes hold.
type voucher struct {
	reason string
	at     token.Position
	// from is the first phase in which objects have passed it.
	from claim.Phase
	// refuses says that it turns objects away, and does not fill them in.
	refuses bool
	// doubt says that it stands for what could not be read.
	doubt bool
	modes []inventory.Mode
}

// A weighing looks for one object that gets past all vouchers.
type weighing struct {
	*claim.Claim
	Verdict
	// failed are the modes that the object is taken not to be in.
	failed []inventory.Mode
}

// weigh reports whether the claim still holds.
func (w *weighing) weigh(vouchers []voucher) bool {
	for _, v := range vouchers {
		switch {
		case slices.ContainsFunc(v.modes, w.escapes):
		case w.Phase > v.from:
			w.Refused = w.Refused || v.refuses
		default:
			w.Verdict = Verdict{Reason: w.Field().Name + " " + v.reason, At: v.at, Unjudged: v.doubt}
			return false
		}
	}
	return true
}

// escapes reports whether an object that is not in the mode can reach the dereference, and takes that to be the object.
func (w *weighing) escapes(mode inventory.Mode) bool {
	isNear := slices.ContainsFunc(w.Path, func(step claim.Field) bool { return slices.Contains(mode.Within, step.Owner) })
	if w.Loose || !isNear || slices.Contains(w.Path, mode.Field) {
		return false
	}
	// Two vouchers for two modes of one field may leave no third.
	if slices.ContainsFunc(w.failed, func(other inventory.Mode) bool {
		return other.Field == mode.Field && (other.Value != mode.Value || other.Passes != mode.Passes)
	}) {
		return false
	}
	doubtful := slices.ContainsFunc(w.Branches, func(b claim.Branch) bool {
		// That another member of a union is missing may tell the mode too.
		return b.Field == mode.Field || b.Field.Owner == w.Field().Owner && b.Value == claim.Zero && !b.MayFail
	})
	if doubtful && !slices.ContainsFunc(w.Branches, func(b claim.Branch) bool { return rulesOut(b, mode) }) {
		return false
	}
	w.failed = append(w.failed, mode)
	return true
}

func rulesOut(b claim.Branch, mode inventory.Mode) bool {
	switch {
	case b.Field != mode.Field:
		return false
	case b.Value != mode.Value:
		return mode.Passes && !b.MayFail
	case mode.Passes:
		return !b.MayPass
	}
	return !b.MayFail
}

// branchesOnSibling reports whether the way may have told which member of a union is set.
func branchesOnSibling(c *claim.Claim) bool {
	return c.Loose || slices.ContainsFunc(c.Branches, func(b claim.Branch) bool { return b.Field.Owner == c.Field().Owner })
}
