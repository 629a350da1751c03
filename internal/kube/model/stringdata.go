package model

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// StringDataCompared is the StringData of a Secret, of which all or one entry is compared with something.
var StringDataCompared = flow.NewEventKind("string data", flow.Need, "it is compared here")

func noteStringData(f *flow.Func, operands []*flow.Value) {
	for i, v := range operands {
		if other := operands[1-i]; other.Kind == summary.Zero || other.Kind == summary.Const && other.Text == "" {
			continue
		}
		if v.IsConversion() {
			v = v.Args[0]
		}
		// A lookup is a choice between the entry and nothing.
		for v.Kind == summary.Choice {
			v = v.Args[0]
		}
		for ; v != nil; v = v.Parent() {
			if field := v.Field(); field != nil && field.Name == kube.StringDataField && field.Owner.Named(kube.Secret) {
				if f.Implies(f.Path(), readsFrom(f, operands[i], v)) {
					f.Emit(StringDataCompared, v)
				}
				break
			}
		}
	}
}

// readsFrom returns the paths on which v is a part of the map m, or the zero that a lookup gives.
func readsFrom(f *flow.Func, v, m *flow.Value) (paths flow.Cond) {
	if v.IsConversion() {
		v = v.Args[0]
	}
	for _, c := range f.Cases(v, f.Path()) {
		if c.Value.Within(m) || c.Value.Kind == summary.Zero {
			paths = f.Or(paths, c.Cond)
		}
	}
	return paths
}
