package omissions

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

type use struct {
	*inventory.Use
	pkg *inventory.Package
}

type parameter struct {
	function string
	index    int
}

// uses are those of a module.
type uses struct {
	ofField     map[claim.Field][]use
	ofParameter map[parameter][]use
	ofGetter    map[string][]use
	// asked has the questions about each struct.
	asked map[string][]use
	// These have the functions that a defaulter, a validating webhook or the test before an error can run.
	defaulting, validating, doubted map[string]bool
	// checking has those that any validation can run, and below those that one function can.
	checking map[string]bool
	below    map[string]map[string]bool
	// internal has the structs of internal versions, as GROUP.Name.
	internal map[string]bool
}

// checker matches the name of a function or package that validates.
var checker = regexp.MustCompile(`(?i)valid|verif|admi[ts]|^check`)

func indexUses(m Module) *uses {
	all := &uses{
		ofField: map[claim.Field][]use{}, ofGetter: map[string][]use{}, asked: map[string][]use{}, ofParameter: map[parameter][]use{},
		defaulting: map[string]bool{}, validating: map[string]bool{}, doubted: map[string]bool{},
		checking: map[string]bool{}, below: map[string]map[string]bool{}, internal: map[string]bool{},
	}
	for _, p := range m.Packages {
		for _, name := range p.Optional.Internal {
			all.internal[path.Base(p.Path)+"."+name] = true
		}
		for i := range p.Optional.Uses {
			switch u := (use{&p.Optional.Uses[i], p}); {
			case u.Kind == inventory.Doubts:
				addBelow(all.doubted, m.Code, u.Callee)
			case u.Kind == inventory.Asks:
				all.asked[u.Field.Owner] = append(all.asked[u.Field.Owner], u)
			case u.Getter != "":
				all.ofGetter[u.Getter] = append(all.ofGetter[u.Getter], u)
			case u.Field.Name == "":
				key := parameter{u.Func, u.Param}
				all.ofParameter[key] = append(all.ofParameter[key], u)
			default:
				all.ofField[u.Field] = append(all.ofField[u.Field], u)
			}
		}
		for _, f := range p.Code.Funcs {
			name, admits := lastName(f.Name), slices.Contains(p.Optional.Admitters, f.Name)
			if admits || checker.MatchString(name) || checker.MatchString(path.Base(p.Path)) || inventory.IsDefaulter(name) {
				addBelow(all.checking, m.Code, f.Name)
			}
			switch {
			case inventory.IsDefaulter(name) || admits:
				addBelow(all.defaulting, m.Code, f.Name)
			case kube.IsValidateHook(name) && name != kube.ValidateDeleteMethod:
				addBelow(all.validating, m.Code, f.Name)
			}
		}
	}
	return all
}

// usesOf lists those of a field, and of what its getters return.
func (all *uses) usesOf(field claim.Field) []use {
	found := slices.Clone(all.ofField[field])
	for _, u := range all.ofField[field] {
		if u.Kind == inventory.Returns {
			found = append(found, all.ofGetter[lastName(u.Func)]...)
		}
	}
	return found
}

func lastName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

// addBelow adds a function, and all that it calls or mentions by name.
func addBelow(below map[string]bool, code *values.Code, name string) {
	f := code.Func(name)
	if f == nil || below[name] {
		return
	}
	below[name] = true
	for _, mentioned := range f.Mentions {
		addBelow(below, code, mentioned)
	}
	for _, n := range f.Effects {
		if n.Op == inventory.OpCall {
			addBelow(below, code, n.Name)
		}
	}
}
