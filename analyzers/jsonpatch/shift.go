package jsonpatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/patches"
)

func judgeShift(s *finding.Set, p patches.Patch, i int) fault {
	f, o := s.Func, p.Ops[i]
	if p.Reordered || o.Name == "test" {
		return fault{}
	}
	for j, removal := range slices.Backward(p.Ops[:i]) {
		cut := strings.LastIndexByte(removal.Path.Text, '/') + 1
		removed, both := removal.Path.Index(f, cut), f.And(o.Cond, removal.Cond)
		if removal.Name != "remove" || removed == nil || !f.Overlap(o.Cond, removal.Cond) {
			continue
		}
		onArray := func(other patches.Op) bool {
			return other.Path.HasPrefix(removal.Path, cut) && f.Overlap(both, other.Cond)
		}
		// An insertion moves the elements back. A test shows that the shift is allowed for, unless a loop only repeats it.
		if slices.ContainsFunc(p.Ops[:i], func(other patches.Op) bool { return onArray(other) && other.Inserts(cut) }) ||
			o.Pos != removal.Pos && slices.ContainsFunc(p.Ops[j+1:i], func(other patches.Op) bool { return onArray(other) && other.Name == "test" }) {
			continue
		}
		for _, path := range []patches.Template{o.Path, o.From} {
			if path.HasPrefix(removal.Path, cut) && isAbove(f, path.Index(f, cut), removed, both) && !patches.SameKey(f, removal, o, removal.Path.Text[:cut]) {
				return fault{
					fmt.Sprintf("%s of %s misses its element, since an earlier remove has shifted the array; go from the highest index down", o.Name, path),
					finding.Trace(nil).At(removal.Pos, "this remove moves each later element down by one"),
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
