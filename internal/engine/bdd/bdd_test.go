package bdd

import (
	"math/rand/v2"
	"testing"
)

// A truthTable has a bit for each assignment of six variables. Bit v-1 of an assignment is variable v.
type truthTable uint64

const variables = 6

type formula struct {
	cond  Cond
	truth truthTable
}

func evaluate(table *Table, c Cond) (truth truthTable) {
	for assignment := range 1 << variables {
		rest := c
		for rest > True {
			v, lo, hi := table.Split(rest)
			if rest = lo; assignment>>(v-1)&1 == 1 {
				rest = hi
			}
		}
		truth |= truthTable(rest) << assignment
	}
	return truth
}

// randomFormulas returns the variables, the constants, and many formulas built from them.
func randomFormulas() (*Table, []formula) {
	table := New(1 << 30)
	var formulas []formula
	for v := range variables {
		var truth truthTable
		for assignment := range 1 << variables {
			truth |= truthTable(assignment>>v&1) << assignment
		}
		formulas = append(formulas, formula{table.NewVar(), truth})
	}
	formulas = append(formulas, formula{False, 0}, formula{True, ^truthTable(0)})
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() formula { return formulas[random.IntN(len(formulas))] }
	for range 3000 {
		a, b, c := pick(), pick(), pick()
		table.Overlap(a.cond, b.cond) // leaves a memo that And must not take for its result
		switch random.IntN(4) {
		case 0:
			formulas = append(formulas, formula{a.cond.Not(), ^a.truth})
		case 1:
			formulas = append(formulas, formula{table.And(a.cond, b.cond), a.truth & b.truth})
		case 2:
			formulas = append(formulas, formula{table.Or(a.cond, b.cond), a.truth | b.truth})
		case 3:
			formulas = append(formulas, formula{table.If(a.cond, b.cond, c.cond), a.truth&b.truth | ^a.truth&c.truth})
		}
	}
	return table, formulas
}

func TestOperationsAreRightAndCanonical(t *testing.T) {
	table, formulas := randomFormulas()
	conds := map[truthTable]Cond{}
	for i, f := range formulas {
		if got := evaluate(table, f.cond); got != f.truth {
			t.Fatalf("formula %d: got %x, want %x", i, got, f.truth)
		}
		if earlier, ok := conds[f.truth]; ok && earlier != f.cond {
			t.Fatalf("%x is both %d and %d", f.truth, earlier, f.cond)
		}
		conds[f.truth] = f.cond
	}
}

func TestOverlapAndImplies(t *testing.T) {
	table, formulas := randomFormulas()
	for _, a := range formulas {
		for _, b := range formulas[:100] {
			if got := table.Overlap(a.cond, b.cond); got != (a.truth&b.truth != 0) {
				t.Fatalf("Overlap(%x, %x) = %t", a.truth, b.truth, got)
			}
			if got := table.Implies(a.cond, b.cond); got != (a.truth&^b.truth == 0) {
				t.Fatalf("Implies(%x, %x) = %t", a.truth, b.truth, got)
			}
		}
	}
}

// forget returns where some value of the variable satisfies truth.
func forget(truth truthTable, v Var, variable truthTable) truthTable {
	distance := 1 << (v - 1)
	return truth | truth&variable>>distance | truth&^variable<<distance
}

func TestProjector(t *testing.T) {
	table, formulas := randomFormulas()
	for kept := range 1 << variables {
		keep := func(v Var) bool { return kept>>(v-1)&1 == 1 }
		project := table.Projector(keep)
		for _, f := range formulas[len(formulas)-200:] {
			want := f.truth
			for v := Var(1); v <= variables; v++ {
				if !keep(v) {
					want = forget(want, v, formulas[v-1].truth)
				}
			}
			if got := evaluate(table, project(f.cond)); got != want {
				t.Fatalf("keeping %06b of %x: got %x, want %x", kept, f.truth, got, want)
			}
		}
	}
}

func TestSupport(t *testing.T) {
	table, formulas := randomFormulas()
	for _, f := range formulas {
		vars, _ := table.Support(f.cond)
		for v := Var(1); v <= variables; v++ {
			if matters := forget(f.truth, v, formulas[v-1].truth) != f.truth; vars[v] != matters {
				t.Fatalf("%x: variable %d is in the support: %t, and matters: %t", f.truth, v, vars[v], matters)
			}
		}
	}
}

func TestShrinkKeepsSomePaths(t *testing.T) {
	table, formulas := randomFormulas()
	shrunk := 0
	for _, f := range formulas {
		small := table.Shrink(f.cond, 1)
		if got := evaluate(table, small); got&^f.truth != 0 || got == 0 && f.truth != 0 {
			t.Fatalf("%x shrinks to %x", f.truth, got)
		}
		if vars, nodes := table.Support(small); nodes > len(vars) {
			t.Fatalf("%x keeps %d nodes for %d variables", f.truth, nodes, len(vars))
		}
		if small != f.cond {
			shrunk++
		}
	}
	if shrunk == 0 {
		t.Error("no formula was large enough to shrink")
	}
}

func TestExampleIsOneSatisfyingAssignment(t *testing.T) {
	table, formulas := randomFormulas()
	for _, f := range formulas {
		if f.cond == False {
			continue
		}
		holds, assignment := table.Example(f.cond), 0
		for v := range variables {
			if holds(formulas[v].cond) {
				assignment |= 1 << v
			}
		}
		if f.truth>>assignment&1 == 0 {
			t.Fatalf("%06b does not satisfy %x", assignment, f.truth)
		}
		for _, other := range formulas[:50] {
			if holds(other.cond) != (other.truth>>assignment&1 == 1) {
				t.Fatalf("%x is misjudged under %06b", other.truth, assignment)
			}
		}
	}
}

func TestBranchingCostsTheSameOnALongPath(t *testing.T) {
	const branches, stepsEach = 10_000, 4
	table := New(branches * stepsEach)
	path := True
	for range branches {
		branch := table.NewVar()
		then, otherwise := table.And(path, branch), table.And(path, branch.Not())
		if table.Or(then, otherwise) != path {
			t.Fatal("the two sides of a branch do not join to the path before it")
		}
		path = then
	}
}

func TestWorkLimit(t *testing.T) {
	table := New(0)
	a, b := table.NewVar(), table.NewVar()
	defer func() {
		if cause := recover(); cause != any(ErrWorkLimit) {
			t.Errorf("got panic %v, want ErrWorkLimit", cause)
		}
		if table.Allow(10); !table.Implies(table.And(a, b), a) {
			t.Error("the table is wrong after a new allowance")
		}
	}()
	table.And(a, b)
}

func TestRestrictAgreesWhereItMatters(t *testing.T) {
	table, formulas := randomFormulas()
	for _, f := range formulas {
		for _, care := range formulas[len(formulas)-20:] {
			if got := evaluate(table, table.Restrict(f.cond, care.cond)); (got^f.truth)&care.truth != 0 {
				t.Fatalf("Restrict(%x, %x) = %x", f.truth, care.truth, got)
			}
		}
	}
}

func TestAbandonedWorkLeavesTheTableRight(t *testing.T) {
	table, formulas := randomFormulas()
	abandoned := 0
	for i, a := range formulas[1:] {
		b := formulas[i]
		if !table.Try(2, func() { table.And(a.cond, b.cond) }) {
			abandoned++
		}
		if got := evaluate(table, table.And(a.cond, b.cond)); got != a.truth&b.truth {
			t.Fatalf("And(%x, %x) = %x", a.truth, b.truth, got)
		}
	}
	if abandoned == 0 {
		t.Error("no operation ran out of steps")
	}
}
