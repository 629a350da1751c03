// Package declpass is the analyzer behind the checks that go by how declarations are spelled: their
// markers, units and static types. It executes nothing, and shares what it reads as facts.
package declpass

import (
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/delays"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/equality"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/schema"
)

// Analyzer reports nothing. Its result is a *Package, which is empty for a library.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetdecls",
	Doc:        "read the declarations of own packages for ctrlvet's analyzers",
	Run:        run,
	ResultType: reflect.TypeFor[*Package](),
	FactTypes:  []analysis.Fact{new(schema.Constraints), new(delays.Bare), new(delays.Waits), new(equality.Compares)},
}

// Requires is the Requires of an analyzer that stands on this one and on the engine.
var Requires = []*analysis.Analyzer{Analyzer, enginepass.Analyzer}

// A Package has the answers, since facts can't be read after their pass.
type Package struct {
	Index      *decls.Index
	Faults     []schema.Fault
	Delays     []delays.Delay
	Mismatches []equality.Mismatch
}

// Of returns the result for a pass.
func Of(pass *analysis.Pass) *Package { return pass.ResultOf[Analyzer].(*Package) }

func run(pass *analysis.Pass) (any, error) {
	if !owncode.Is(pass) {
		return new(Package), nil
	}
	index := decls.New(pass)
	return &Package{index, schema.Faults(pass), delays.Find(index), equality.Mismatches(index)}, nil
}
