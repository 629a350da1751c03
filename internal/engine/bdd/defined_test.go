package bdd

import (
	"math/rand/v2"
	"testing"
)

func TestSatisfiable(t *testing.T) {
	table, formulas := randomFormulas()
	random := rand.New(rand.NewPCG(3, 4))
	answers := map[bool]int{}
	for range 200 {
		definitions, path := map[Var]Definition{}, formula{True, ^truthTable(0)}
		var defined []formula
		pick := func() formula {
			if len(defined) > 0 && random.IntN(2) == 0 {
				return defined[random.IntN(len(defined))]
			}
			return formulas[random.IntN(len(formulas))]
		}
		for range 8 {
			a, b, c := pick(), pick(), pick()
			v := formula{table.NewVar(), a.truth&b.truth | ^a.truth&c.truth}
			definitions[table.vars] = Definition{a.cond, b.cond, c.cond}
			defined = append(defined, v, formula{v.cond.Not(), ^v.truth})

			a, b = pick(), pick()
			path = formula{table.And(path.cond, table.Or(a.cond, b.cond)), path.truth & (a.truth | b.truth)}
			got := table.Satisfiable(path.cond, definitions)
			if got != (path.truth != 0) {
				t.Fatalf("Satisfiable(%x) = %t", path.truth, got)
			}
			if path.cond != False {
				answers[got]++
			}
		}
	}
	if answers[false] == 0 || answers[true] == 0 {
		t.Errorf("the definitions decide nothing: %v", answers)
	}
}
