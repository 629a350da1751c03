package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// An abstraction restates conditions without the variables that only the function can see.
//
// It splits the returning paths into a few outcomes, by the conditions it is given first.
// Whatever an outcome decides stays exact, which is what ties a result to its error.
type abstraction struct {
	*Func
	kept    map[bdd.Var]bool
	returns Cond
	// project forgets the variables that are not kept, and forget the doubtful ones.
	project, forget func(Cond) Cond
	outcomes        []outcome
	done            map[Cond]Cond
	// floor is the work that is left when the remaining conditions become vague.
	floor int
	// doubtful are the vague variables, and the inputs' ones that are not kept.
	doubtful map[bdd.Var]bool
	// firstEffect and landmarks are indices of tied conditions: of the first effect, and of those that are no writes.
	firstEffect int
	landmarks   []int
}

// An outcome is a class of paths, in the function's terms and in the summary's.
type outcome struct{ inside, outside Cond }

func (a *abstraction) restate(c Cond) Cond {
	if c&1 != 0 {
		return a.restate(c.Not()).Not()
	}
	if restated, ok := a.done[c]; ok {
		return restated
	}
	restated := c
	if a.Left() < a.floor || !a.Try(16*maxOperation, func() {
		if a.project(c) != c {
			restated = a.split(c)
		}
	}) {
		restated = a.vague()
	}
	a.done[c] = restated
	return restated
}

func (a *abstraction) split(c Cond) Cond {
	restated, choices := bdd.False, map[bool]Cond{}
	outcomes := slices.Clone(a.outcomes) // the split may be abandoned
	for i, o := range a.outcomes {
		yes, no := a.And(o.inside, c), a.And(o.inside, c.Not())
		if yes == bdd.False {
			continue
		}
		here := o.outside
		if no != bdd.False {
			may, mayNot := a.project(yes), a.project(no)
			choice := bdd.False
			if a.Overlap(may, mayNot) {
				// Callers may pick either way, unless that rests on what they aren't told.
				doubtful := len(a.doubtful) > 0 && a.Overlap(a.forget(yes), no)
				if choices[doubtful] == bdd.False {
					choices[doubtful] = a.choice(doubtful)
				}
				choice = choices[doubtful]
			}
			here = a.And(here, a.And(may, a.Or(mayNot.Not(), choice)))
			if len(outcomes) < maxOutcomes {
				outcomes[i] = outcome{yes, here}
				outcomes = append(outcomes, outcome{no, a.And(o.outside, here.Not())})
			}
		}
		restated = a.Or(restated, here)
	}
	a.outcomes = outcomes
	return restated
}

func (a *abstraction) choice(doubtful bool) Cond {
	if doubtful {
		return a.vague()
	}
	return a.Maybe()
}

// abstractConditions moves the summary's conditions into its own branches and atoms.
// If they come out too large, it tries again with fewer of the inputs' variables.
func (m *summariser) abstractConditions() {
	// It costs only witnesses to take a wide condition for any path with the same inputs.
	var tied, needs, wide []*Cond
	var landmarks []int
	for i := range m.s.Steps {
		if step := &m.s.Steps[i]; step.Kind == Havoc.name && !m.mayHoldObject(step.Args[0]) {
			wide = append(wide, &step.Cond)
		} else if step.Effect {
			if eventKinds[step.Kind].text != "" && eventKinds[step.Kind] != Write {
				landmarks = append(landmarks, len(m.decisions)+len(tied))
			}
			tied = append(tied, &step.Cond)
		} else {
			needs = append(needs, &step.Cond)
		}
	}
	conds := make([]Cond, len(m.decisions))
	for i, node := range m.decisions {
		conds[i] = m.s.Nodes[node].Cond
		tied = slices.Insert(tied, i, &conds[i])
	}
	first := m.resultClasses()
	visible, nodes := m.visibleVars(append(slices.Clone(first), m.returns), tied, needs)
	limit := maxAtoms
	if len(visible) <= maxChainAtoms && nodes <= 4*len(visible) {
		limit = max(limit, len(visible))
	}
	for ; ; limit /= 3 {
		a := &abstraction{Func: m.Func, kept: map[bdd.Var]bool{}, done: map[Cond]Cond{}, outcomes: []outcome{{m.returns, bdd.True}}}
		a.returns, a.floor, a.doubtful = m.returns, m.Left()-m.bound(m.bound(maxAbstraction)), map[bdd.Var]bool{}
		a.firstEffect, a.landmarks = len(m.decisions), landmarks
		for i, v := range visible {
			if a.kept[v] = i < limit; i >= limit {
				a.doubtful[v] = true
			}
		}
		for i := range m.atoms {
			if v := bdd.Var(i + 1); m.isVague(v) {
				a.doubtful[v] = true
			}
		}
		a.forget = m.Projector(func(v bdd.Var) bool { return !a.doubtful[v] })
		a.project = m.Projector(func(v bdd.Var) bool { return a.kept[v] })
		restated, ok := a.all(first, tied, needs, limit == 0)
		if !ok {
			continue
		}
		for i := range m.s.Steps {
			if step := &m.s.Steps[i]; !step.Effect && !step.Loose && len(a.doubtful) > 0 {
				step.Loose = true
				a.Try(2*maxOperation, func() { step.Loose = a.forget(step.Cond) != step.Cond })
			}
		}
		w := &branchWriter{summariser: m, branches: map[Cond]Cond{}, atoms: map[bdd.Var]int{}}
		for i, c := range slices.Concat(tied, needs) {
			*c = w.write(restated[i])
		}
		for _, c := range wide {
			widened := bdd.True
			if a.Try(maxOperation/2, func() { widened = a.project(*c) }); a.Larger(widened, maxAtomSize) {
				widened = bdd.True
			}
			*c = w.write(widened)
		}
		m.s.Returns = w.write(restated[len(restated)-1])
		for i, node := range m.decisions {
			m.s.Nodes[node].Cond = conds[i]
		}
		return
	}
}

// mayHoldObject reports whether a node is a variable, a map, or has to do with objects.
func (m *summariser) mayHoldObject(node int) bool {
	n := &m.s.Nodes[node]
	if len(n.Fields) > 0 && (n.Fields[0].Type.Has(^summary.Traits(0)) || n.Fields[0].Owner.Has(^summary.Traits(0)) || n.Fields[0].Type.Is(summary.Map)) {
		return true
	}
	if n.Kind == summary.Part || n.Kind == summary.Address {
		return rootNode(m.s, node).Type.Has(^summary.Traits(0)) || int(rootNode(m.s, node).Int) >= m.s.Params
	}
	return !n.Type.Is(summary.Interface) && !n.Type.Element().Is(summary.Struct) || n.Type.Has(^summary.Traits(0))
}

// all restates the tied conditions, the needs and the condition of returning, in that order.
func (a *abstraction) all(first []Cond, tied, needs []*Cond, force bool) (restated []Cond, small bool) {
	for _, c := range first {
		a.restate(c)
	}
	for _, c := range tied {
		restated = append(restated, a.restate(*c))
	}
	a.keepApart(tied, restated)
	for _, c := range needs {
		need := bdd.False
		a.Try(8*maxOperation, func() { need = a.Shrink(a.project(*c), maxPathWidth/2) })
		restated = append(restated, need)
	}
	returns := bdd.True
	a.Try(16*maxOperation, func() { returns = a.project(a.returns) })
	restated = append(restated, returns)
	_, size := a.Support(restated...)
	return restated, size <= max(maxBranches, 4*len(a.kept)-4*len(a.doubtful)) || force
}

// keepApart restores, for effects that are no writes, that an earlier effect is on other paths.
// Past the few outcomes that stay exact, each condition would get choices of its own.
func (a *abstraction) keepApart(tied []*Cond, restated []Cond) {
	for _, later := range a.landmarks {
		a.Try(16*maxOperation, func() {
			for i := a.firstEffect; i < later; i++ {
				if a.Overlap(restated[i], restated[later]) && !a.Overlap(*tied[i], *tied[later]) {
					restated[i] = a.And(restated[i], restated[later].Not())
				}
			}
		})
	}
}

// resultClasses returns the conditions that callers test first: is a result nil, or true?
func (m *summariser) resultClasses() (classes []Cond) {
	for _, v := range slices.Backward(m.results) {
		if v.Type.Is(summary.Bool) {
			classes = append(classes, m.Holds(v))
		} else if v.Kind == summary.Choice {
			classes = append(classes, m.Nil(v))
		}
	}
	return classes
}

// visibleVars lists the variables that callers can evaluate, the most useful first, and counts the nodes of the conditions.
func (m *summariser) visibleVars(first []Cond, tied, needs []*Cond) (visible []bdd.Var, nodes int) {
	conds := first
	for _, c := range slices.Concat(tied, needs) {
		conds = append(conds, *c)
	}
	support, nodes := m.Support(conds...)
	rank := map[bdd.Var]int{}
	for v := range support {
		a := m.atoms[v-1]
		if a.test <= summary.Vague || !m.nameable(a.a) || a.b != nil && !m.nameable(a.b) {
			continue
		}
		if rank[v] = 2 * a.a.Hops(); a.test != summary.Nil {
			rank[v] += 3
		}
		if a.a.indexed {
			rank[v] += 4
		}
		// What a callback returned, and the guards of a fetched object, protect the results.
		if root := a.a.Root(); a.test == summary.Nil && (root.Kind == summary.Outcome || root.Kind == summary.Mark && a.a.Type.Is(summary.Map)) {
			rank[v] = -1
		}
	}
	return slices.SortedFunc(maps.Keys(rank), func(a, b bdd.Var) int { return cmp.Or(rank[a]-rank[b], int(a-b)) }), nodes
}

// A branchWriter copies conditions into a summary.
type branchWriter struct {
	*summariser
	branches map[Cond]Cond
	atoms    map[bdd.Var]int
}

func (w *branchWriter) write(c Cond) Cond {
	if c <= bdd.True {
		return c
	}
	written, ok := w.branches[c&^1]
	if !ok {
		v, lo, hi := w.Split(c &^ 1)
		branch := summary.Branch{Else: w.write(lo), Then: w.write(hi), Atom: w.atom(v)}
		w.s.Branches = append(w.s.Branches, branch)
		written = Cond(len(w.s.Branches)) << 1
		w.branches[c&^1] = written
	}
	return written ^ c&1
}

func (w *branchWriter) atom(v bdd.Var) int {
	i, ok := w.atoms[v]
	if !ok {
		a := w.Func.atoms[v-1]
		written := summary.Atom{Test: a.test}
		if a.a != nil {
			written.A = w.leaf(a.a, bdd.True, 0)
		}
		if a.b != nil {
			written.B = w.leaf(a.b, bdd.True, 0)
		}
		i = len(w.s.Atoms)
		w.atoms[v], w.s.Atoms = i, append(w.s.Atoms, written)
	}
	return i
}
