package query

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// SharedOrigin returns where the pointer, map or slice v comes from if an informer shares it, or nil.
func (p *Package) SharedOrigin(f *flow.Func, v *flow.Value) *flow.Trail {
	root := v.Root()
	switch {
	case root.Marked(model.Cached) && v.Hops() >= int(root.Int):
		return root.Trail
	case root.Kind != summary.Input || int(root.Int) >= len(f.SSA.Params) || root.Int == 0 && f.SSA.Signature.Recv() != nil:
	case p.IsHandler(f) && (root.Type.Has(model.Object) || root.Type.Named(kube.DeletedObject) && v != root || root.Type.Is(summary.Interface) && !root.Type.Named("context.Context")),
		f.Open() && root.Type != nil && kube.IsInformerEvent(root.Type.Name) && v != root:
		return &flow.Trail{Site: summary.Site{Pos: root.Source.Pos()}, Text: "%s comes from the informer, which does not copy it", Subject: root.Text}
	}
	return nil
}

// MayBeShared reports whether v may lead into an object of an informer, here or for a caller in the package.
func (p *Package) MayBeShared(f *flow.Func, v *flow.Value, time int) bool {
	seen := map[*flow.Value]bool{}
	var shared func(f *flow.Func, v *flow.Value, time int) bool
	shared = func(f *flow.Func, v *flow.Value, time int) (found bool) {
		f.Walk(v, time, func(part *flow.Value) bool {
			root := part.Root()
			if root.Kind == summary.Input && !seen[root] {
				seen[root] = true
				found = found || p.IsHandler(f) || root.Type != nil && kube.IsInformerEvent(root.Type.Name) ||
					slices.ContainsFunc(p.CallsOf(f.SSA), func(call Site) bool {
						return int(root.Int) < len(call.Args) && shared(call.Func, call.Args[root.Int], call.Time)
					})
			}
			found = found || root.Marked(model.Cached)
			return !found && !part.Type.Scalar() && part.Kind != summary.Copy
		})
		return found
	}
	return shared(f, v, time)
}
