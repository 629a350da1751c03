package driver

import (
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// A plan says which analyzers run on a package.
type plan struct {
	// analyzers come after those that they require.
	analyzers []*analysis.Analyzer
	// reporting are the ones whose diagnostics count.
	reporting []*analysis.Analyzer
	key       cache.Key
}

// plans has a plan for each kind of package.
type plans struct {
	requested *plan
	// own and library run analyzers for their facts only. A nil plan leaves a package alone.
	own, library *plan
	// wholeOnly are the analyzers that only the Whole ones need. They can't do without a package.
	wholeOnly []*analysis.Analyzer
	// inventory is for an own package that only the whole-program stage needs.
	inventory *plan
	// factTypes are those of all the analyzers, by name.
	factTypes map[string]reflect.Type
}

func newPlans(analyzers, whole []*analysis.Analyzer, withStage bool) (plans, error) {
	reporting := slices.Concat(analyzers, whole)
	if err := analysis.Validate(reporting); err != nil {
		return plans{}, err
	}
	var forStage []*analysis.Analyzer
	if withStage {
		forStage = append(forStage, inventory.Analyzer)
	}
	p := plans{
		requested: newPlan(slices.Concat(reporting, forStage), reporting),
		own:       newPlan(slices.Concat(withFacts(reporting), forStage), nil),
		inventory: newPlan(forStage, nil),
	}
	if needed := withFacts(whole); len(needed) > 0 {
		p.library = newPlan(needed, nil)
	}
	others := withRequired(analyzers)
	p.wholeOnly = slices.DeleteFunc(withRequired(whole), func(a *analysis.Analyzer) bool { return slices.Contains(others, a) })
	var err error
	p.factTypes, err = registerFacts(p.requested.analyzers)
	return p, err
}

func newPlan(analyzers, reporting []*analysis.Analyzer) *plan {
	p := &plan{analyzers: withRequired(analyzers), reporting: reporting}
	h := cache.NewHasher()
	for _, a := range slices.Concat(p.analyzers, reporting) {
		h.Text(a.Name)
	}
	p.key = h.Sum()
	return p
}

func (p plans) of(pkg *load.Package) *plan {
	switch {
	case !pkg.HasFiles():
		return nil
	case pkg.Requested:
		return p.requested
	case pkg.Extra && pkg.Own:
		return p.inventory
	case pkg.Extra:
		return nil
	case pkg.Own:
		return p.own
	}
	return p.library
}

// withRequired returns the analyzers and all that they require, each after its requirements.
func withRequired(analyzers []*analysis.Analyzer) []*analysis.Analyzer {
	var order []*analysis.Analyzer
	var visit func([]*analysis.Analyzer)
	visit = func(analyzers []*analysis.Analyzer) {
		for _, a := range analyzers {
			if !slices.Contains(order, a) {
				visit(a.Requires)
				order = append(order, a)
			}
		}
	}
	visit(analyzers)
	return order
}

// withFacts returns those of the analyzers and their requirements that have facts.
func withFacts(analyzers []*analysis.Analyzer) []*analysis.Analyzer {
	return slices.DeleteFunc(withRequired(analyzers), func(a *analysis.Analyzer) bool { return len(a.FactTypes) == 0 })
}
