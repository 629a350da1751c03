package enginepass

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// ImportedHandler returns the summary of another package's function that this one uses as a delete handler, or nil.
func (p *Package) ImportedHandler(fn *ssa.Function) *summary.Summary { return p.handlers[fn] }

func importHandlers(s *scheduler) map[*ssa.Function]*summary.Summary {
	handlers := map[*ssa.Function]*summary.Summary{}
	for fn, role := range s.uses.roles {
		if object, ok := fn.Object().(*types.Func); ok && role&kube.DeleteHandler != 0 && fn.Blocks == nil {
			handlers[fn] = s.facts.imported(object.Origin())
		}
	}
	return handlers
}
