package query

import (
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// FetchedOrigin returns the mark of the request from whose answer v is taken unchanged on some path of under, or nil.
func FetchedOrigin(f *flow.Func, v *flow.Value, under flow.Cond) *flow.Value {
	for _, c := range f.Witnesses(v, under) {
		if root := c.Value.Root(); c.Blur == nil && (root.Marked(model.Fetched) || root.Marked(model.Cached)) {
			return root
		}
	}
	return nil
}
