package model

import (
	"slices"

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
		m := stringDataOf(v)
		if m != nil && !slices.ContainsFunc(f.Sources(v, f.Path()), func(c flow.Case) bool {
			return c.Blur != nil || c.Value.Kind != summary.Zero && stringDataOf(c.Value) != m
		}) {
			f.Emit(StringDataCompared, m)
		}
	}
}

// stringDataOf returns the StringData that the first case of v is, or is an entry or a copy of, or nil.
func stringDataOf(v *flow.Value) *flow.Value {
	for v.Kind == summary.Copy || v.Kind == summary.Choice || v.Kind == summary.Part {
		if field := v.Field(); field != nil && field.Name == kube.StringDataField && field.Owner.Named(kube.Secret) {
			return v
		}
		v = v.Args[0]
	}
	return nil
}
