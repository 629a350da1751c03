package patches

import (
	"path"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// SameKey reports whether two ops are for different elements with one key, which the array does not have.
func SameKey(f *flow.Func, first, second Op, array string) bool {
	field := kube.KeyField(path.Base(array))
	earlier := keyMatches(f, first, field)
	return slices.ContainsFunc(keyMatches(f, second, field), func(b keyMatch) bool {
		return slices.ContainsFunc(earlier, func(a keyMatch) bool { return a.test == b.test && a.wanted == b.wanted && a.key != b.key })
	})
}

// A keyMatch is a test that has found the key of an element to be the wanted one.
type keyMatch struct {
	test        ssa.Instruction
	key, wanted *flow.Value
}

// keyMatches lists the matches of a key field that an op depends on.
func keyMatches(f *flow.Func, o Op, field string) (found []keyMatch) {
	for _, e := range f.Events {
		if e.Kind != flow.Compared {
			continue
		}
		for i, key := range e.Args {
			wanted := e.Args[1-i]
			// Many elements may have no key at all.
			if isKey(key, field) && wanted != f.String("") && f.Implies(o.Cond, f.Equal(key, wanted)) {
				found = append(found, keyMatch{e.Instr, key, wanted})
			}
		}
	}
	return found
}

func isKey(v *flow.Value, field string) bool {
	if v.Field() == nil {
		return v.Kind == summary.Part && field == ""
	}
	return v.Field().Name == field
}
