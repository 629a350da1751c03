package gopls

import (
	"crypto/sha256"
	"fmt"

	"golang.org/x/tools/go/analysis"
)

// cacheSalt returns an analyzer that does nothing but keep gopls from replaying what was
// found with other inputs: its cache on disk knows analyzers by their names alone.
func cacheSalt(inputs ...any) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: fmt.Sprintf("ctrlvet_%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v", inputs))),
		Doc:  "make ctrlvet's configuration a part of gopls's cache key",
		// Only analyzers with facts are in the key of a dependency.
		FactTypes:        []analysis.Fact{new(unusedFact)},
		RunDespiteErrors: true,
		Run:              func(*analysis.Pass) (any, error) { return nil, nil },
	}
}

type unusedFact struct{}

func (*unusedFact) AFact() {}
