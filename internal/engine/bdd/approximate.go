package bdd

// Projector returns a function that forgets the variables that keep rejects: its result
// holds wherever some values of them satisfy the argument.
func (t *Table) Projector(keep func(Var) bool) func(Cond) Cond {
	done := map[Cond]Cond{}
	var project func(Cond) Cond
	project = func(c Cond) Cond {
		if c <= True {
			return c
		}
		result, ok := done[c]
		if ok {
			return result
		}
		t.Spend(1)
		v, lo, hi := t.Split(c)
		if result = project(lo); keep(v) {
			result = t.make(v, result, project(hi))
		} else if result != True {
			result = t.Or(result, project(hi))
		}
		done[c] = result
		return result
	}
	return project
}

// Support returns the variables that the conditions depend on, and their number of nodes.
func (t *Table) Support(conds ...Cond) (vars map[Var]bool, nodes int) {
	vars = map[Var]bool{}
	seen := map[Cond]bool{}
	var visit func(Cond)
	visit = func(c Cond) {
		if c <= True || seen[c|1] {
			return
		}
		seen[c|1] = true
		v, lo, hi := t.Split(c)
		vars[v] = true
		visit(lo)
		visit(hi)
	}
	for _, c := range conds {
		visit(c)
	}
	return vars, len(seen)
}

// Shrink gives up paths of c until it has at most width nodes for each variable.
// The result implies c, and is False only if c is.
func (t *Table) Shrink(c Cond, width int) Cond {
	shares := map[Cond]float64{False: 0, True: 1}
	var share func(Cond) float64
	share = func(c Cond) float64 {
		s, ok := shares[c]
		if !ok {
			_, lo, hi := t.Split(c)
			s = (share(lo) + share(hi)) / 2
			shares[c] = s
		}
		return s
	}
	var shrink func(c Cond, unchecked int) Cond
	shrink = func(c Cond, unchecked int) Cond {
		if c <= True {
			return c
		}
		if unchecked == 0 {
			vars, nodes := t.Support(c)
			if nodes <= width*len(vars) {
				return c
			}
			unchecked = 1 + len(vars)/32
		}
		v, lo, hi := t.Split(c)
		if hi == False || lo != False && share(lo) > share(hi) {
			return t.make(v, shrink(lo, unchecked-1), False)
		}
		return t.make(v, False, shrink(hi, unchecked-1))
	}
	return shrink(c, 0)
}

// Example picks one assignment that satisfies c, which must not be False.
// It returns a function that evaluates conditions under it.
func (t *Table) Example(c Cond) func(Cond) bool {
	set := map[Var]bool{}
	for c > True {
		v, lo, hi := t.Split(c)
		if c = lo; lo == False {
			c, set[v] = hi, true
		}
	}
	done := map[Cond]bool{False: false, True: true}
	var holds func(Cond) bool
	holds = func(c Cond) bool {
		result, ok := done[c]
		if !ok {
			v, next, hi := t.Split(c)
			if set[v] {
				next = hi
			}
			result = holds(next)
			done[c] = result
		}
		return result
	}
	return holds
}

// Restrict returns a condition that agrees with c wherever care holds, and is usually smaller.
func (t *Table) Restrict(c, care Cond) Cond {
	var done map[[2]Cond]Cond
	var restrict func(c, care Cond) Cond
	restrict = func(c, care Cond) Cond {
		switch {
		case c <= True || care <= True:
			return c
		case c == care:
			return True
		case c == care.Not():
			return False
		}
		result, ok := done[[2]Cond{c, care}]
		if ok {
			return result
		}
		switch v, lo, hi, careLo, careHi := t.splitBoth(c, care); {
		case careLo == False:
			return restrict(hi, careHi)
		case careHi == False:
			return restrict(lo, careLo)
		case lo == hi:
			result = restrict(c, t.Or(careLo, careHi))
		default:
			result = t.make(v, restrict(lo, careLo), restrict(hi, careHi))
		}
		if done == nil {
			done = map[[2]Cond]Cond{}
		}
		done[[2]Cond{c, care}] = result
		return result
	}
	return restrict(c, care)
}

// Larger reports whether c has more than the given number of nodes, counting shared ones again.
func (t *Table) Larger(c Cond, nodes int) bool {
	var count func(c Cond) bool
	count = func(c Cond) bool {
		if c <= True {
			return false
		}
		nodes--
		_, lo, hi := t.Split(c)
		return nodes < 0 || count(lo) || count(hi)
	}
	return count(c)
}
