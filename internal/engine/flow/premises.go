package flow

import (
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Premise is one of the tests that conditions are made of.
type Premise struct {
	Var  bdd.Var
	Test summary.Test
	// Operands are none for a free choice.
	Operands []*Value
}

// Premises lists the tests on which the conditions depend, oldest first.
func (f *Func) Premises(conds ...Cond) (premises []Premise) {
	vars, _ := f.Support(conds...)
	for _, v := range slices.Sorted(maps.Keys(vars)) {
		a := f.atoms[v-1]
		premises = append(premises, Premise{v, a.test, slices.DeleteFunc([]*Value{a.a, a.b}, func(v *Value) bool { return v == nil })})
	}
	return premises
}

// Possibly returns where c holds for some outcome of the premises that open accepts.
func (f *Func) Possibly(c Cond, open func(Premise) bool) Cond {
	opened := map[bdd.Var]bool{}
	for _, premise := range f.Premises(c) {
		opened[premise.Var] = open(premise)
	}
	return f.Projector(func(v bdd.Var) bool { return !opened[v] })(c)
}
