package model

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Texts of the mark of a fetched object or list.
const (
	// selected items matched a label selector, or may have.
	selected = "selected"
	// decoded objects may not have passed the server's validation, as in a webhook.
	decoded = "decoded"
)

// AlwaysSet reports whether a field of a fetched object is never nil.
func AlwaysSet(v *flow.Value) bool {
	path, root := v.Path(), v.Root()
	field := v.Field()
	switch {
	case field.Traits&Filled != 0, field.Owner.Named(kube.Unstructured):
		return true
	case field.Traits&Required != 0:
		// A new object has no status, whatever that demands.
		return field.Type.Is(summary.Map) && !mayLackOwner(v) && !slices.ContainsFunc(path, func(outer *flow.Field) bool { return outer.Name == kube.StatusField })
	case field.Name == kube.RequestsField && len(path) > 2 && path[len(path)-3].Owner.Named(kube.VolumeClaim):
		return root.Kind == summary.Mark // validation demands a size
	case field.Traits&ServerDefault != 0:
		return !slices.ContainsFunc(path, func(outer *flow.Field) bool {
			return outer.Owner.Name != "" && kube.SkipsDefaults(outer.Owner.Name, field.Owner.Name)
		})
	}
	return hasEntries(root, path, root.Kind == summary.Mark && root.Text != decoded)
}

// mayLackOwner reports whether a stored object may lack the struct that v is a field of. Behind a pointer, that would show.
func mayLackOwner(v *flow.Value) bool {
	for v = v.Parent(); v.Field() != nil && v.Field() != flow.Content; v = v.Parent() {
		if v.Field().Traits&Omissible != 0 {
			return true
		}
	}
	return false
}

// hasEntries reports whether a map in metadata is sure to have some. The path leads to it from a fetched object or list.
func hasEntries(root *flow.Value, path []*flow.Field, isStored bool) bool {
	if len(path) < 2 || !path[len(path)-1].Owner.Named(kube.ObjectMeta) {
		return false
	}
	if path[0].Name == kube.ItemsField {
		path = path[1:]
	}
	name := path[len(path)-1].Name
	isLabels := name == kube.LabelsField
	switch len(path) {
	case 2:
		// An accessor's field does not say whose it is.
		return isLabels && isStored && root.Text == selected || slices.ContainsFunc([]*flow.Type{root.Type, path[0].Owner}, func(t *flow.Type) bool {
			return t != nil && kube.AlwaysHas(t.Name, name) && (isStored || t.Named(kube.Namespace))
		})
	case 4:
		return isLabels && isStored && path[1].Name == kube.TemplateField && kube.LabelsTemplate(path[0].Owner.Name)
	}
	return false
}

// IsRefusedEmpty reports whether v is the labels of a parameter's pod template, without which the server stores no workload.
// A Job is given them.
func IsRefusedEmpty(v *flow.Value) bool {
	path := v.Path()
	return v.Root().Kind == summary.Input && len(path) > 2 && hasEntries(v.Root(), path, true) && !kube.HasFixedSpec(path[0].Owner.Name)
}

// ComesBackFilled reports whether a map in the server's answer has entries, whatever was sent.
func ComesBackFilled(echo *flow.Value) bool {
	return echo.Home != nil && hasEntries(echo.Home.Root(), echo.Home.Path(), true)
}

// ComesBackEmpty reports whether a map in the server's answer is empty, and not nil, if it was sent so.
func ComesBackEmpty(echo *flow.Value) bool {
	return echo.Home != nil && echo.Home.Field() != nil && echo.Home.Field().Traits&KeepsEmpty != 0
}

// ServerFills reports whether v is a map that has entries in every object that the server can have sent for it.
func ServerFills(v *flow.Value) bool {
	root := v.Root()
	isStored := (root.Marked(Fetched) || root.Marked(Cached)) && root.Text != decoded
	return (isStored || root.Kind == summary.Input) && hasEntries(root, v.Path(), isStored)
}

// Fields of an object's metadata.
var (
	NamespaceField = namespaceField
	OwnersField    = ownersField
)

// IsDecoded reports whether a fetched object was decoded by the program, and so may be one that the server has yet to admit.
func IsDecoded(mark *flow.Value) bool { return mark.Text == decoded }

// AwaitsDefault reports whether v is a field that a defaulting function sets, as the defaulting webhook gets it.
func AwaitsDefault(f *flow.Func, v *flow.Value) bool {
	return v.Field() != nil && v.Field().Traits&Defaulted != 0 && v.Root().Kind == summary.Input && v.Path()[0].Owner.Has(Object) &&
		f.SSA.Signature.Recv() != nil && kube.IsDefaultHook(f.SSA.Name())
}

// InPrerelease reports whether v is a field of an alpha or beta version of a built-in type, which few clusters serve.
func InPrerelease(v *flow.Value) bool {
	return v.Field() != nil && kube.IsPrerelease(v.Field().Owner.Name)
}
