package driver

import (
	"cmp"
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A factKey identifies a fact within a package. A package fact has no object.
type factKey struct {
	object   types.Object
	factType reflect.Type
}

// connectFacts gives the pass its access to facts. It stays valid until the action ends,
// so an analyzer's result may import facts on demand.
func (a *action) connectFacts(pass *analysis.Pass) {
	pass.ImportObjectFact = func(object types.Object, fact analysis.Fact) bool {
		return a.importFact(object.Pkg(), object, fact)
	}
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool {
		return a.importFact(pkg, nil, fact)
	}
	pass.ExportObjectFact = func(object types.Object, fact analysis.Fact) {
		if object.Pkg() != pass.Pkg {
			panic(fmt.Sprintf("fact on %s, which belongs to another package", object))
		}
		a.exportFact(pass.Analyzer, object, fact)
	}
	pass.ExportPackageFact = func(fact analysis.Fact) { a.exportFact(pass.Analyzer, nil, fact) }
	pass.AllObjectFacts = func() []analysis.ObjectFact {
		var all []analysis.ObjectFact
		a.eachFact(pass.Analyzer, func(_ *types.Package, fact analysis.ObjectFact) {
			if fact.Object != nil {
				all = append(all, fact)
			}
		})
		return all
	}
	pass.AllPackageFacts = func() []analysis.PackageFact {
		var all []analysis.PackageFact
		a.eachFact(pass.Analyzer, func(pkg *types.Package, fact analysis.ObjectFact) {
			if fact.Object == nil {
				all = append(all, analysis.PackageFact{Package: pkg, Fact: fact.Fact})
			}
		})
		return all
	}
}

func (a *action) exportFact(analyzer *analysis.Analyzer, object types.Object, fact analysis.Fact) {
	if !hasFactType(analyzer, reflect.TypeOf(fact)) {
		panic(fmt.Sprintf("%T is not among the analyzer's FactTypes", fact))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.facts[factKey{object, reflect.TypeOf(fact)}] = fact
}

func (a *action) importFact(pkg *types.Package, object types.Object, into analysis.Fact) bool {
	key := factKey{object, reflect.TypeOf(into)}
	var fact analysis.Fact
	if pkg == a.checked.Types {
		a.mu.Lock()
		fact = a.facts[key]
		a.mu.Unlock()
	} else if p := a.run.loader.PackageOf(pkg); p != nil && a.run.units[p.ID].plan != nil {
		other := a.run.units[p.ID]
		a.dependOn(other, subjectOf(object))
		if decode := a.run.importedFacts(other).byKey[key]; decode != nil {
			fact = decode()
		}
	}
	if fact == nil {
		return false
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	return true
}

// eachFact visits an analyzer's facts in the dependencies and then in the package itself, in a fixed order.
func (a *action) eachFact(analyzer *analysis.Analyzer, visit func(*types.Package, analysis.ObjectFact)) {
	for _, p := range a.unit.Closure() {
		other := a.run.units[p.ID]
		if other.plan == nil {
			continue
		}
		a.dependOn(other, allFacts)
		pkg := a.run.loader.Imported(p)
		for _, fact := range a.run.importedFacts(other).inOrder {
			if hasFactType(analyzer, fact.factType) {
				visit(pkg, analysis.ObjectFact{Object: fact.object, Fact: fact.decode()})
			}
		}
	}

	var own []analysis.ObjectFact
	a.mu.Lock()
	for key, fact := range a.facts {
		if hasFactType(analyzer, key.factType) {
			own = append(own, analysis.ObjectFact{Object: key.object, Fact: fact})
		}
	}
	a.mu.Unlock()
	slices.SortFunc(own, func(x, y analysis.ObjectFact) int {
		if x.Object != nil && y.Object != nil && x.Object != y.Object {
			return cmp.Compare(x.Object.Pos(), y.Object.Pos())
		}
		return cmp.Or(cmp.Compare(subjectOf(x.Object), subjectOf(y.Object)),
			cmp.Compare(factTypeName(reflect.TypeOf(x.Fact)), factTypeName(reflect.TypeOf(y.Fact))))
	})
	for _, fact := range own {
		visit(a.checked.Types, fact)
	}
}

func hasFactType(analyzer *analysis.Analyzer, factType reflect.Type) bool {
	return slices.ContainsFunc(analyzer.FactTypes, func(fact analysis.Fact) bool { return reflect.TypeOf(fact) == factType })
}

// subjectOf returns the Subject of a dependency on the facts of an object, or of a package if it is nil.
func subjectOf(object types.Object) string {
	if object == nil {
		return packageFacts
	}
	return object.Name()
}
