package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// A trial gives each site the verdict that it would get alone, in few runs of ctrlvet.
//
// Bugs can hide each other, since findings are merged by cause and place, and can expose each other, as
// two guards of one map do. So a round plants no two sites of one function or call chain, and a site is
// tried again without any other that may have caused its finding, or whose finding may have hidden its own.
type trial struct {
	*options
	module    *module
	unplanted *outcome
	// rivals are the pairs of sites that a finding has shown to affect each other.
	rivals map[[2]*site]bool
}

// judge settles the sites of one kind, and returns the number of rounds.
func (t *trial) judge(ctx context.Context, sites []*site) (rounds int, err error) {
	t.rivals = map[[2]*site]bool{}
	for ; ; rounds++ {
		round := t.nextRound(sites)
		if len(round) == 0 {
			return rounds, nil
		}
		findings, err := t.newFindings(ctx, round)
		if err != nil {
			return rounds, err
		}
		for _, s := range round {
			t.settle(s, round, findings)
		}
	}
}

func (t *trial) nextRound(sites []*site) []*site {
	var round []*site
	for _, s := range sites {
		if s.verdict == untried && !slices.ContainsFunc(round, func(other *site) bool { return t.keptApart(s, other) }) {
			round = append(round, s)
		}
	}
	return round
}

func (t *trial) keptApart(a, b *site) bool {
	return t.alone || t.rivals[[2]*site{a, b}] || t.rivals[[2]*site{b, a}] ||
		a.function.ancestors()[b.function] || b.function.ancestors()[a.function]
}

// newFindings returns what the expected analyzer reports only with the round's bugs.
func (t *trial) newFindings(ctx context.Context, round []*site) (_ []finding, err error) {
	if t.unplanted == nil {
		if t.unplanted, err = runCtrlvet(ctx, t.module.dir, t.options); err != nil {
			return nil, err
		}
	}
	defer func() { err = errors.Join(err, restore(round)) }()
	if err := plant(round); err != nil {
		return nil, err
	}
	planted, err := runCtrlvet(ctx, t.module.dir, t.options)
	if err != nil {
		return nil, err
	}
	for pkg, failure := range planted.unchecked {
		if _, before := t.unplanted.unchecked[pkg]; !before {
			return nil, fmt.Errorf("ctrlvet cannot check %s once %v are planted: %s", pkg, round, failure)
		}
	}
	return filter(planted.findings, func(f finding) bool {
		return f.analyzer == round[0].kind.analyzer && !slices.ContainsFunc(t.unplanted.findings, f.repeats)
	}), nil
}

// settle gives the site a verdict, or else a new rival, so that the rounds come to an end.
func (t *trial) settle(s *site, round []*site, findings []finding) {
	var rivals []*site
	var elsewhere string
	for _, f := range findings {
		var suspects []*site
		switch {
		case f.touches(s):
			if suspects = t.possibleCauses(f, round); len(suspects) == 1 {
				s.verdict, s.detail = caught, t.describe(f)
				return
			}
		case t.mayHide(f, s):
			if suspects = filter(round, f.touches); len(suspects) == 0 {
				suspects = filter(round, func(other *site) bool { return t.mayHide(f, other) })
				elsewhere = "beside " + t.describe(f)
			}
		}
		rivals = append(rivals, filter(suspects, func(other *site) bool { return other != s })...)
	}
	for _, other := range rivals {
		t.rivals[[2]*site{s, other}] = true
	}
	if len(rivals) == 0 {
		s.verdict, s.detail = survived, elsewhere
	}
}

// possibleCauses returns the sites that the functions on a finding's trace may run.
func (t *trial) possibleCauses(f finding, round []*site) []*site {
	if t.quick {
		return filter(round, f.touches)
	}
	return filter(round, func(s *site) bool {
		return slices.ContainsFunc(f.places(), func(p place) bool { return s.function.ancestors()[t.module.calls.around(p)] })
	})
}

// mayHide reports whether the site's own finding could have the same place.
func (t *trial) mayHide(f finding, s *site) bool {
	around := t.module.calls.around(f.Posn)
	return around != nil && around.runsWith(s.function)
}

func (t *trial) describe(f finding) string {
	name, _ := filepath.Rel(t.module.dir, f.Posn.path)
	return fmt.Sprintf("%s %s:%d", f.name(), filepath.ToSlash(name), f.Posn.line)
}
