package omissions

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// maxPassing bounds the calls through which a field is followed as an argument.
const maxPassing = 4

func (j *judge) inCode(c *claim.Claim) (vouchers []voucher) {
	vouchers = j.onTheWay(c)
	filters := j.filtersOf(c.Func)
	if c.InStatus {
		for _, u := range j.ofField[c.Path[0]] {
			if u.Kind == inventory.Reads && filters[u.Func] {
				vouchers = append(vouchers, u.vouches("is in a status that a filter of events looks at", claim.Stored, nil))
			}
		}
		return vouchers
	}
	all := j.usesOf(c.Field())
	validatorTests := slices.ContainsFunc(all, func(u use) bool { return u.Kind == inventory.Tests && j.validating[u.Func] })
	for _, u := range all {
		switch {
		case u.Kind == inventory.Follows && j.validating[u.Func] && !validatorTests:
			vouchers = append(vouchers, u.vouches("is dereferenced by a validating webhook, whose panic refuses the object", claim.Stored, nil))
		case u.Kind == inventory.Decides && filters[u.Func]:
			vouchers = append(vouchers, u.vouches("is tested by a filter of events", claim.Stored, nil))
		case u.Kind == inventory.Builds && kube.IsBuiltIn(c.Path[0].Owner) && (!c.Walked || picksByName(c)):
			vouchers = append(vouchers, u.vouches("is set in an object that the program makes", claim.Stored, nil))
		case (u.Kind == inventory.Builds || u.Kind == inventory.Stores && !j.defaulting[u.Func]) && !isConversion(u.Func) && j.setsFoundSibling(u.Func, c):
			vouchers = append(vouchers, u.vouches("is set together with a field that was found set", claim.Stored, nil))
		default:
			vouchers = append(vouchers, j.vouchersOf(c, u, nil, maxPassing)...)
		}
	}
	return vouchers
}

// isMadeWithField reports whether the program builds the spec of a custom resource with the field in it.
func (j *judge) isMadeWithField(c *claim.Claim) bool {
	return len(c.Path) == 2 && c.Path[0].Name == kube.SpecField && !kube.IsBuiltIn(c.Path[0].Owner) && slices.ContainsFunc(j.ofField[c.Field()], func(u use) bool {
		return u.Kind == inventory.Builds && !isConversion(u.Func) && !j.defaulting[u.Func] && u.pkg.Path+"."+lastName(c.Field().Owner) != c.Field().Owner
	})
}

// hasInternalVersion reports whether a struct in GROUP/VERSION has a namesake in the internal package GROUP.
func (j *judge) hasInternalVersion(owner string) bool {
	return j.internal[path.Base(path.Dir(owner))+"."+lastName(owner)]
}

// picksByName reports whether the way looks for the element with a constant name, which the program has then given it.
func picksByName(c *claim.Claim) bool {
	return slices.ContainsFunc(c.Branches, func(b claim.Branch) bool {
		return b.Value != claim.Zero && b.Field.Name == kube.NameField && b.MayPass && b.Field.Owner != kube.ObjectMeta
	})
}

// setsFoundSibling reports whether a function sets another pointer of the field's struct, which the way has found set.
func (j *judge) setsFoundSibling(function string, c *claim.Claim) bool {
	return slices.ContainsFunc(c.Branches, func(b claim.Branch) bool {
		return b.Field.Owner == c.Field().Owner && !b.MayPass && slices.ContainsFunc(j.ofField[b.Field], func(u use) bool {
			return u.Func == function && (u.Kind == inventory.Builds || u.Kind == inventory.Stores)
		})
	})
}

// filtersOf returns what the filters of events for a function can run: those of its package, but for the methods of other controllers.
func (j *judge) filtersOf(name string) map[string]bool {
	below, own := map[string]bool{}, j.Code.Func(name)
	if own == nil {
		return nil
	}
	for _, filter := range own.Package.Optional.Filters {
		f := j.Code.Func(filter)
		for f != nil && f.Parent != nil {
			f = f.Parent
		}
		isOthers := f != nil && f.Receiver != own.Receiver && j.Code.Func(f.Receiver+"."+kube.ReconcileMethod) != nil
		if f != own && !isOthers {
			addBelow(below, j.Code, filter)
		}
	}
	return below
}

// vouchersOf follows a use into the functions that it passes the field to. outer are the modes of the calls so far.
func (j *judge) vouchersOf(c *claim.Claim, u use, outer []inventory.Mode, depth int) (vouchers []voucher) {
	modes := slices.Concat(outer, u.Modes)
	refusal := u.vouches("is demanded by a test that ends in an error", claim.Validating, modes)
	refusal.refuses = true
	switch {
	case isConversion(u.Func), c.Fills && (u.Kind == inventory.Defaults || u.Kind == inventory.Stores) && j.runBy(c.Func)[u.Func]:
	case u.Kind == inventory.Defaults, u.Kind == inventory.Stores && j.defaulting[u.Func]:
		return []voucher{u.vouches("is given a default", claim.Validating, modes)}
	case u.Kind == inventory.Demands && j.mayPrecede(u.Func, c), u.Kind == inventory.Decides && j.doubted[u.Func] && j.mayPrecede(u.Func, c) && !c.Walked:
		return []voucher{refusal}
	case (u.Kind == inventory.Notes || u.Kind == inventory.Collects) && j.checking[u.Func] && !j.defaulting[u.Func]:
		refusal.reason = "may be demanded by a validator"
		return []voucher{refusal}
	case u.Kind == inventory.Counts && branchesOnSibling(c):
		refusal.reason = "is a member of a union that is checked as a whole"
		return []voucher{refusal}
	case u.Kind == inventory.Passes && depth > 0:
		for _, inner := range j.ofParameter[parameter{u.Callee, u.Arg}] {
			vouchers = append(vouchers, j.vouchersOf(c, inner, modes, depth-1)...)
		}
	}
	return vouchers
}

// mayPrecede reports whether an error in a function can keep objects from a claim's dereference. One in a
// function that validates nothing, and that the object does not pass on its way, stops only that function.
func (j *judge) mayPrecede(function string, c *claim.Claim) bool {
	return c.Given || j.checking[function] || j.runBy(c.Func)[function]
}

func (j *judge) runBy(function string) map[string]bool {
	if j.below[function] == nil {
		j.below[function] = map[string]bool{}
		addBelow(j.below[function], j.Code, function)
	}
	return j.below[function]
}

// onTheWay lists the branches before the dereference that rest on a function which tests the field, or cannot be read.
// A summary may have lost what such a branch implies.
func (j *judge) onTheWay(c *claim.Claim) (vouchers []voucher) {
	var questions []use
	for _, step := range c.Path {
		questions = append(questions, j.asked[step.Owner]...)
	}
	isUnread := func(u use) bool { return j.Code.Func(u.Callee) == nil }
	for _, question := range questions {
		at := values.PlaceOf(question.pkg, question.At)
		if !slices.ContainsFunc(c.Way, func(line claim.Line) bool {
			return line.File == filepath.Base(at.Pos.Filename) && at.Pos.Line <= line.Number && line.Number <= at.End.Line
		}) {
			continue
		}
		below := j.runBy(question.Callee)
		if isUnread(question) || slices.ContainsFunc(questions, func(u use) bool { return below[u.Func] && isUnread(u) }) ||
			slices.ContainsFunc(j.usesOf(c.Field()), func(u use) bool { return below[u.Func] && u.Kind == inventory.Tests }) {
			vouchers = append(vouchers, question.vouches("may be implied by the answer of "+path.Base(question.Callee), claim.Defaulting, nil))
		}
	}
	return vouchers
}

func (u use) vouches(reason string, from claim.Phase, modes []inventory.Mode) voucher {
	return voucher{reason: reason, at: values.PlaceOf(u.pkg, u.At).Pos, from: from, modes: modes}
}

// isConversion reports whether a function carries objects from one version to another, which sets nothing that users left out.
func isConversion(name string) bool {
	name = lastName(name)
	return strings.HasPrefix(name, "Convert") || strings.HasPrefix(name, "autoConvert")
}

func (j *judge) packageOf(function string) string {
	if f := j.Code.Func(function); f != nil {
		return f.Package.Path
	}
	return ""
}
