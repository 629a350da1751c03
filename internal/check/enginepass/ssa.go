package enginepass

import (
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
)

// SSA builds an own package once, for the engine and for the inventory. It reports nothing.
var SSA = &analysis.Analyzer{
	Name:       "ctrlvetssa",
	Doc:        "build the SSA form of own packages for ctrlvet's analyzers",
	ResultType: reflect.TypeFor[*source](),
	Run: func(pass *analysis.Pass) (any, error) {
		if !owncode.Is(pass) {
			return new(source), nil
		}
		return build(pass, settings.Current().Tests)
	},
}

// SSAOf returns the package of a pass that requires SSA. Large generated functions have no body in it.
func SSAOf(pass *analysis.Pass) *ssa.Package { return pass.ResultOf[SSA].(*source).pkg }
