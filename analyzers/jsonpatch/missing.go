package jsonpatch

import (
	"fmt"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/patches"
)

func judgeMissing(s *finding.Set, p patches.Patch, i int) fault {
	f, o := s.Func, p.Ops[i]
	if p.Partial || o.Name != "add" && o.Name != "replace" && o.Name != "remove" {
		return fault{}
	}
	under := p.NotAddedBefore(f, i)
	if under == bdd.False {
		return fault{}
	}
	for _, r := range patches.Readings(f, p, o, under) {
		target, below := o.Path.Text == r.Path, strings.HasPrefix(o.Path.Text, r.Path+"/")
		switch {
		case (below || target && o.Name == "remove") && f.Implies(under, r.Absent(f)):
			return fault{
				fmt.Sprintf("%s of %s fails, since %s is absent on this branch; add it whole instead", o.Name, o.Path, r.Path),
				finding.Trace(nil).At(r.Pos, "this test finds it absent"),
			}
		case below && o.Name == "remove" && r.LacksKey(f, o, under):
			return fault{message: fmt.Sprintf("%s of %s needs the key, which may be absent on this branch; test for the key first", o.Name, o.Path)}
		// The server lets replace set a key that is absent, though not in a map that is.
		case below && o.Name == "replace" && r.LacksKey(f, o, under) && f.Overlap(under, r.Absent(f)):
			return fault{message: fmt.Sprintf("replace of %s fails if %s is absent, as it may be on this branch; add it whole then", o.Path, r.Path)}
		case o.Name == "remove" && r.StandsInFor(s.Scope, p, o, under):
			return fault{
				fmt.Sprintf("remove of %s fails if the field is unset, and only %s is tested; test this one too", o.Path, r.Path),
				finding.Trace(nil).At(r.Pos, "this tests another field"),
			}
		}
	}
	return fault{}
}
