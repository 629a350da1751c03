// Package bdd represents path conditions as binary decision diagrams, so that equal
// conditions are equal values and "can both hold?" has an exact answer.
//
// The newest variable is at the root. Extending a path by a branch, and joining the
// two sides again, then takes constant time however long the path is.
package bdd

import "errors"

// A Cond is a condition in one Table: a node's index, with the lowest bit for negation.
type Cond int32

// The constant conditions, valid in every Table.
const (
	False Cond = 0
	True  Cond = 1
)

// Not returns the negation of c.
func (c Cond) Not() Cond { return c ^ 1 }

// A Var numbers the variables of a Table from 1, in the order they were made.
type Var int32

// ErrWorkLimit is what a Table panics with when its allowance is spent.
var ErrWorkLimit = errors.New("past the work limit")

type node struct {
	v      Var
	lo, hi Cond // lo is never negated, which makes the form canonical
}

type memo struct{ a, b, and Cond }

// maxMemos is enough for operations of a few hundred steps. More would be most of a package's memory.
const maxMemos = 4096

// satisfiable stands in a memo for a conjunction that is not False but was never built.
const satisfiable Cond = -1

// A Table holds conditions. It is not safe for concurrent use.
type Table struct {
	nodes   []node
	buckets []int32
	memos   []memo
	vars    Var
	work    int
	floor   int // the work that is left when the innermost Try gives up
}

// New returns a Table that may take the given number of steps.
func New(work int) *Table {
	const initial = 16
	return &Table{nodes: make([]node, 1, initial/2), buckets: make([]int32, initial), memos: make([]memo, initial), work: work}
}

// Allow sets the number of steps that are left.
func (t *Table) Allow(work int) { t.work = work }

// Left returns the number of steps that are left.
func (t *Table) Left() int { return t.work }

// Spend takes steps from the allowance, so that callers can count their own work too.
func (t *Table) Spend(steps int) {
	if t.work -= steps; t.work < t.floor {
		panic(ErrWorkLimit)
	}
}

// Try runs do, and abandons it if it takes more than the given steps. It reports whether do finished.
func (t *Table) Try(steps int, do func()) (finished bool) {
	floor := t.floor
	t.floor = max(floor, t.work-steps)
	defer func() {
		abandoned := !finished && floor <= t.work && t.work < t.floor
		if t.floor = floor; abandoned {
			_ = recover()
		}
	}()
	do()
	return true
}

// NewVar returns the condition that a new variable is true.
func (t *Table) NewVar() Cond {
	t.vars++
	return t.make(t.vars, False, True)
}

// Split returns the root variable of c, or 0 for a constant, and c with it false and true.
func (t *Table) Split(c Cond) (v Var, lo, hi Cond) {
	n := t.nodes[c>>1]
	return n.v, n.lo ^ c&1, n.hi ^ c&1
}

// And returns the conjunction of a and b.
func (t *Table) And(a, b Cond) Cond {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == False || a == b.Not():
		return False
	case a == True || a == b:
		return b
	}
	if m := t.memo(a, b); m.a == a && m.b == b && m.and != satisfiable {
		return m.and
	}
	v, aLo, aHi, bLo, bHi := t.splitBoth(a, b)
	and := t.make(v, t.And(aLo, bLo), t.And(aHi, bHi))
	*t.memo(a, b) = memo{a, b, and}
	return and
}

// Or returns the disjunction of a and b.
func (t *Table) Or(a, b Cond) Cond { return t.And(a.Not(), b.Not()).Not() }

// If returns then where c holds, and otherwise elsewhere.
func (t *Table) If(c, then, otherwise Cond) Cond {
	switch {
	case then == otherwise:
		return then
	case then == True:
		return t.Or(c, otherwise)
	case otherwise == True:
		return t.Or(c.Not(), then)
	}
	return t.Or(t.And(c, then), t.And(c.Not(), otherwise))
}

// Overlap reports whether a and b can both hold.
func (t *Table) Overlap(a, b Cond) bool {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == False || a == b.Not():
		return false
	case a == True || a == b:
		return true
	}
	if m := t.memo(a, b); m.a == a && m.b == b {
		return m.and != False
	}
	_, aLo, aHi, bLo, bHi := t.splitBoth(a, b)
	and := False
	if t.Overlap(aLo, bLo) || t.Overlap(aHi, bHi) {
		and = satisfiable
	}
	*t.memo(a, b) = memo{a, b, and}
	return and != False
}

// Implies reports whether b holds wherever a does.
func (t *Table) Implies(a, b Cond) bool { return !t.Overlap(a, b.Not()) }

func (t *Table) splitBoth(a, b Cond) (v Var, aLo, aHi, bLo, bHi Cond) {
	t.Spend(1)
	av, aLo, aHi := t.Split(a)
	bv, bLo, bHi := t.Split(b)
	switch {
	case av > bv:
		return av, aLo, aHi, b, b
	case bv > av:
		return bv, a, a, bLo, bHi
	}
	return av, aLo, aHi, bLo, bHi
}

func (t *Table) memo(a, b Cond) *memo { return &t.memos[hash(0, a, b)&(len(t.memos)-1)] }

func (t *Table) make(v Var, lo, hi Cond) Cond {
	if lo == hi {
		return lo
	}
	negated := lo & 1
	n := node{v, lo ^ negated, hi ^ negated}
	bucket := t.bucket(n)
	index := *bucket
	if index == 0 {
		index = int32(len(t.nodes))
		*bucket = index
		t.nodes = append(t.nodes, n)
		if 2*len(t.nodes) > len(t.buckets) {
			t.grow()
		}
	}
	return Cond(index)<<1 | negated
}

func (t *Table) bucket(n node) *int32 {
	for i := hash(n.v, n.lo, n.hi); ; i++ {
		if b := &t.buckets[i&(len(t.buckets)-1)]; *b == 0 || t.nodes[*b] == n {
			return b
		}
	}
}

func (t *Table) grow() {
	size := 4 * len(t.buckets)
	if len(t.buckets) >= maxMemos {
		size = 2 * len(t.buckets)
	}
	t.buckets = make([]int32, size)
	for i := 1; i < len(t.nodes); i++ {
		*t.bucket(t.nodes[i]) = int32(i)
	}
	if size > maxMemos {
		return
	}
	old := t.memos
	t.memos = make([]memo, size)
	for _, m := range old {
		*t.memo(m.a, m.b) = m
	}
}

func hash(v Var, a, b Cond) int {
	h := uint64(v)*0x9e3779b97f4a7c15 + uint64(a)*0xc2b2ae3d27d4eb4f + uint64(b)*0x165667b19e3779f9
	return int((h ^ h>>29) * 0xbf58476d1ce4e5b9 >> 34)
}
