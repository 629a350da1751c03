package tombstone

import (
	"fmt"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// checkImported reports the registration of another package's function that asserts its argument's type on every path.
func checkImported(s *finding.Set, registration *ssa.Store, handler *ssa.Function) {
	known := enginepass.Of(s.Pass).ImportedHandler(handler)
	// An OnDelete is reported in its own package.
	if known == nil || handler.Name() == "OnDelete" && handler.Signature.Recv() != nil {
		return
	}
	for _, step := range known.Steps {
		if asserted := known.Nodes[step.Args[0]]; flow.KindOf(step) == flow.Assert && step.Cond == bdd.True && step.Note != kube.Tombstone &&
			asserted.Kind == summary.Input && int(asserted.Int) == known.Params-1 {
			s.Add(finding.Finding{
				Pos: registration.Pos(), Trace: finding.Trace(nil).Into(step.Trail),
				Message: fmt.Sprintf("the type assertion in %s panics when the informer has missed the delete; unwrap cache.DeletedFinalStateUnknown first", handler.Name()),
			})
		}
	}
}
