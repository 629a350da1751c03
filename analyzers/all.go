// Package analyzers lists ctrlvet's analyzers, for programs that host go/analysis passes.
package analyzers

import "golang.org/x/tools/go/analysis"

// All returns every analyzer, in a new slice.
func All() []*analysis.Analyzer {
	return []*analysis.Analyzer{}
}
