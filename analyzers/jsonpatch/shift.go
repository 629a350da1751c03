package jsonpatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

func judgeShift(s *finding.Set, p patch, i int) fault {
	f, o := s.Func, p.ops[i]
	if p.reordered || o.name == "test" {
		return fault{}
	}
	for j, removal := range slices.Backward(p.ops[:i]) {
		cut := strings.LastIndexByte(removal.path.text, '/') + 1
		removed, both := removal.path.index(f, cut), f.And(o.cond, removal.cond)
		if removal.name != "remove" || removed == nil || !f.Overlap(o.cond, removal.cond) {
			continue
		}
		onArray := func(other op) bool { return other.path.hasPrefix(removal.path, cut) && f.Overlap(both, other.cond) }
		// An insertion moves the elements back. A test shows that the shift is allowed for, unless a loop only repeats it.
		if slices.ContainsFunc(p.ops[:i], func(other op) bool { return onArray(other) && other.inserts(cut) }) ||
			o.pos != removal.pos && slices.ContainsFunc(p.ops[j+1:i], func(other op) bool { return onArray(other) && other.name == "test" }) {
			continue
		}
		for _, path := range []template{o.path, o.from} {
			if path.hasPrefix(removal.path, cut) && isAbove(f, path.index(f, cut), removed, both) && !sameKey(f, removal, o, removal.path.text[:cut]) {
				return fault{
					fmt.Sprintf("%s of %s misses its element, since an earlier remove has shifted the array; go from the highest index down", o.name, path),
					finding.Trace(nil).At(removal.pos, "this remove moves each later element down by one"),
				}
			}
		}
	}
	return fault{}
}

func isAbove(f *flow.Func, index, other *flow.Value, under flow.Cond) bool {
	if index == nil {
		return false
	}
	base, offset := splitSum(index)
	if otherBase, otherOffset := splitSum(other); base == otherBase {
		return offset > otherOffset
	}
	return f.Implies(under, f.Less(other, index))
}

func splitSum(v *flow.Value) (base *flow.Value, offset int64) {
	if v.Kind == summary.Derived && v.Tag == flow.Sum {
		return v.Args[0], v.Int
	}
	return v, 0
}

// inserts reports whether an op may put an element before others, in the array whose indices start at cut.
func (o op) inserts(cut int) bool {
	index := o.path.text[cut:]
	return o.name != "remove" && o.name != "replace" && o.name != "test" && index != "-" && !strings.Contains(index, "/")
}
