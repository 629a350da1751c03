package bdd

import "slices"

// A Definition says what a variable stands for: Then where Test holds, and Else elsewhere.
// These have only older variables.
type Definition struct{ Test, Then, Else Cond }

// Satisfiable reports whether c can hold while each defined variable agrees with its definition.
// It searches for one such assignment, since working out all is what the variables are there to avoid.
func (t *Table) Satisfiable(c Cond, definitions map[Var]Definition) bool {
	s := &search{Table: t, definitions: definitions, supposed: map[Cond]bool{True: true}, conflicts: map[Cond][][]Cond{}}
	return s.suppose(nil, c) == nil
}

// A search takes conditions apart, depth first, until only plain variables are left.
// Its methods return a conflict, which is a set of conditions that can't hold together, or nil if there is none.
type search struct {
	*Table
	definitions map[Var]Definition
	supposed    map[Cond]bool
	// conflicts are those that taking a condition apart has led to.
	conflicts map[Cond][][]Cond
}

// An agenda is a stack of the supposed conditions that are still to be taken apart.
type agenda struct {
	top  Cond
	rest *agenda
}

// suppose adds conditions to an agenda, and works it off.
func (s *search) suppose(open *agenda, conds ...Cond) (conflict []Cond) {
	if len(conds) == 0 {
		return s.takeApart(open)
	}
	c := conds[0]
	switch {
	case s.supposed[c]:
		return s.suppose(open, conds[1:]...)
	case s.supposed[c.Not()]:
		return []Cond{c, c.Not()}
	}
	s.supposed[c] = true
	defer delete(s.supposed, c)
	return s.suppose(&agenda{c, open}, conds[1:]...)
}

// takeApart tries both ways in which the top of an agenda can hold.
func (s *search) takeApart(open *agenda) (conflict []Cond) {
	if open == nil {
		return nil
	}
	c := open.top
	d, ok := s.parts(c)
	if !ok {
		return s.takeApart(open.rest)
	}
	s.Spend(1 + len(s.conflicts[c]))
	withdrawn := func(c Cond) bool { return !s.supposed[c] }
	for _, known := range s.conflicts[c] {
		if !slices.ContainsFunc(known, withdrawn) {
			return known
		}
	}
	conflict = []Cond{c}
	for _, way := range [][]Cond{{d.Test.Not(), d.Else}, {d.Test, d.Then}} {
		found := s.suppose(open.rest, way...)
		// A conflict in which this way has no part would end the other too.
		if !slices.ContainsFunc(found, withdrawn) {
			return found
		}
		s.Spend(len(found) / 8)
		conflict = slices.DeleteFunc(append(conflict, found...), withdrawn)
	}
	slices.Sort(conflict)
	conflict = slices.Compact(conflict)
	s.conflicts[c] = append(s.conflicts[c], conflict)
	return conflict
}

// parts returns what c is made of, unless it is a plain variable or the negation of one.
func (s *search) parts(c Cond) (d Definition, ok bool) {
	v, lo, hi := s.Split(c)
	if lo > True || hi > True {
		return Definition{s.make(v, False, True), hi, lo}, true
	}
	if d, ok = s.definitions[v]; hi == False {
		d.Then, d.Else = d.Then.Not(), d.Else.Not()
	}
	return d, ok
}
