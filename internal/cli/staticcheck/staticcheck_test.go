package staticcheck_test

import (
	"slices"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
)

func check(name string) *analysis.Analyzer {
	all := staticcheck.Analyzers()
	if i := slices.IndexFunc(all, func(a *analysis.Analyzer) bool { return a.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func TestAnalyzersCanRunTogether(t *testing.T) {
	if err := analysis.Validate(staticcheck.Analyzers()); err != nil {
		t.Fatal(err)
	}
}

func TestChecksThatStaticcheckLeavesOffAreLeftOut(t *testing.T) {
	if check("SA9003") != nil {
		t.Error("SA9003 is included")
	}
}

func TestDirectives(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), check("SA4000"), "./...")
}
