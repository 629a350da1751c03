package flow

import (
	"go/token"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// Exact conditions can grow exponentially. So each operation has a budget, and past it a
// vague variable stands for the result. Surely keeps witnesses from resting on one,
// and Possible from lying on a path that the real condition would have ended.

// vague returns a new condition that stands for one too costly to work out.
func (f *Func) vague() Cond {
	f.hasVague = true
	return f.variable(atom{test: summary.Vague})
}

// vagueFor returns a new vague condition, and keeps what it stands for.
func (f *Func) vagueFor(test, then, otherwise Cond) Cond {
	if f.definitions == nil {
		f.definitions = map[bdd.Var]bdd.Definition{}
	}
	c := f.vague()
	v, _, _ := f.Split(c)
	f.definitions[v] = bdd.Definition{Test: test, Then: then, Else: otherwise}
	return c
}

// vagueFrom returns a new vague condition for one in the summary of a call, which no longer says what it stands for.
func (f *Func) vagueFrom(call token.Pos) Cond {
	if f.inherited == nil {
		f.inherited = map[token.Pos][]bdd.Var{}
	}
	c := f.vague()
	v, _, _ := f.Split(c)
	f.inherited[call] = append(f.inherited[call], v)
	return c
}

// standIn returns the vague condition for c, the same each time.
func (f *Func) standIn(c Cond) Cond {
	v, ok := f.standIns[c&^1]
	if !ok {
		if f.standIns == nil {
			f.standIns = map[Cond]Cond{}
		}
		v = f.vagueFor(c&^1, bdd.True, bdd.False)
		f.standIns[c&^1] = v
	}
	return v ^ c&1
}

// If returns then where c holds and otherwise elsewhere, or a vague condition.
func (f *Func) If(c, then, otherwise Cond) (result Cond) {
	combine := func() { result = f.Table.If(c, then, otherwise) }
	if !f.Try(maxOperation, combine) && !f.tryReserve(combine) {
		return f.vagueFor(c, then, otherwise)
	}
	return result
}

// tryReserve lets a few operations in a long function take a step for each of its branches.
func (f *Func) tryReserve(do func()) bool {
	left, reserve := f.Left(), reservePerBlock*len(f.SSA.Blocks)-f.reserveUsed
	finished := reserve > maxOperation && f.Try(reserve, do)
	f.reserveUsed += left - f.Left()
	return finished
}

// divide splits a path by c.
func (f *Func) divide(path, c Cond) (yes, no Cond) {
	split := func() { yes, no = f.And(path, c), f.And(path, c.Not()) }
	if !f.Try(2*maxOperation, split) {
		if c = f.standIn(c); !f.Try(2*maxOperation, split) {
			c = f.vagueFor(c, bdd.True, bdd.False)
			split()
		}
	}
	return yes, no
}

// meet returns the part of a path on which c holds.
func (f *Func) meet(path, c Cond) (met Cond) {
	if !f.Try(maxOperation, func() { met = f.And(path, c) }) {
		met, _ = f.divide(path, f.standIn(c))
	}
	return met
}

// join returns both paths, or if that is too costly what it can keep of them.
func (f *Func) join(a, b Cond) (joined Cond) {
	or := func() { joined = f.Or(a, b) }
	if !f.Try(4*maxOperation, or) && !f.tryReserve(or) {
		if a, b = f.Shrink(a, 2), f.Shrink(b, 2); !f.Try(4*maxOperation, or) {
			return a
		}
	}
	return joined
}

// simplified returns a condition that is c on the given path, and is usually smaller.
func (f *Func) simplified(c, path Cond) Cond {
	f.Try(maxOperation, func() { c = f.Restrict(c, path) })
	return c
}

func (f *Func) isVague(v bdd.Var) bool { return f.atoms[v-1].test == summary.Vague }

// Surely returns the part of c that holds, among the paths of under, whatever the vague conditions stand for.
// It is False unless that part is Possible.
func (f *Func) Surely(c, under Cond) Cond {
	if c = f.regardless(c, under); !f.Possible(c) {
		return bdd.False
	}
	return c
}

// Possible reports whether a path of c is found on which the vague conditions mean what they stand for.
// Paths pass a vague test either way, so without this a guard that was too costly would stop nothing.
func (f *Func) Possible(c Cond) (possible bool) {
	if len(f.definitions) == 0 || c <= bdd.True {
		return c != bdd.False
	}
	f.Try(maxSearch, func() { possible = f.Satisfiable(c, f.definitions) })
	return possible
}

// regardless is Surely without the search for a path.
func (f *Func) regardless(c, under Cond) (sure Cond) {
	if !f.hasVague || c == bdd.False {
		return c
	}
	f.Try(16*maxOperation, func() {
		exact := f.Projector(func(v bdd.Var) bool { return !f.isVague(v) })
		sure = f.And(c, exact(f.And(under, c.Not())).Not())
	})
	return sure
}

// Vague reports whether c rests on a condition that was too costly to work out.
func (f *Func) Vague(c Cond) bool {
	if !f.hasVague {
		return false
	}
	vars, _ := f.Support(c)
	return slices.ContainsFunc(slices.Collect(maps.Keys(vars)), f.isVague)
}

// Untied reports whether c rests on a vague condition of the callee in which a value has its origin.
// That may be the callee's own test of the value, as in the flag that it returns with it.
func (f *Func) Untied(c Cond, origin *Trail) bool {
	if origin == nil || len(f.inherited[origin.Site.Pos]) == 0 {
		return false
	}
	vars, _ := f.Support(c)
	return slices.ContainsFunc(f.inherited[origin.Site.Pos], func(v bdd.Var) bool { return vars[v] })
}

// NilIn returns the condition under which v is nil in one of its cases. That may be exact where the one
// for all cases is too costly, unless the paths rest on a vague condition, which may be a test of v.
func (f *Func) NilIn(v *Value, c Case) Cond {
	if isNil := f.Nil(v); v.Kind != summary.Choice || c.Echo != nil || c.Blur != nil || !f.Vague(isNil) || f.Vague(c.Cond) {
		return isNil
	}
	return f.Nil(c.Value)
}
