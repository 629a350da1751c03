// Package enginepass is the analyzer that the others require. It executes each function of an
// own package once, callees first, and shares their summaries with importers as facts.
package enginepass

import (
	"errors"
	"go/types"
	"reflect"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// Analyzer reports nothing. Its result is a *Package, which is empty for a library.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetengine",
	Doc:        "execute the functions of own packages for ctrlvet's analyzers",
	Run:        run,
	ResultType: reflect.TypeFor[*Package](),
	FactTypes:  []analysis.Fact{new(summaryFact), new(model.Markers)},
}

// Requires is the Requires of an analyzer that stands on the engine.
var Requires = []*analysis.Analyzer{Analyzer}

// A Package is the record of one package's functions.
type Package struct {
	// Roles say what libraries call a function for.
	Roles map[*ssa.Function]kube.Role

	mu      sync.Mutex // asking a Func extends it
	library *model.Library
	funcs   []*flow.Func
	skipped []Skip

	handlers map[*ssa.Function]*summary.Summary
}

// A Skip is a function that could not be checked, or not by every analyzer.
type Skip struct {
	Func  *ssa.Function
	Cause error
}

// Of returns the engine's result for a pass.
func Of(pass *analysis.Pass) *Package { return pass.ResultOf[Analyzer].(*Package) }

// Each calls check for each function, in source order. A failure costs that function only.
func (p *Package) Each(check func(*flow.Func)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.funcs {
		err := question(f, check)
		if errors.Is(err, bdd.ErrWorkLimit) {
			if alone, failed := f.Alone(); failed == nil {
				err = question(alone, check)
			}
		}
		if err != nil {
			p.skipped = append(p.skipped, Skip{f.SSA, err})
		}
	}
}

func question(f *flow.Func, check func(*flow.Func)) error {
	f.Reset()
	return flow.Contain(func() { check(f) })
}

// Funcs returns the records of all functions, in source order. It is for use within Each.
func (p *Package) Funcs() []*flow.Func { return p.funcs }

// Type describes a type as the model sees it. It is for use within Each.
func (p *Package) Type(t types.Type) *flow.Type { return p.library.Type(t) }

// Skipped lists the functions that have been given up so far.
func (p *Package) Skipped() []Skip {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.skipped
}

func run(pass *analysis.Pass) (any, error) {
	p := new(Package)
	if !owncode.Is(pass) {
		return p, nil
	}
	source, err := build(pass, settings.Current().Tests)
	if err != nil {
		return nil, err
	}
	facts := newFacts(pass)
	defer facts.close()
	p.library = model.New(settings.Current().Model)
	s := newScheduler(source, facts, p.library)
	p.Roles, p.library.Markers, p.library.Summaries = s.uses.roles, facts.markers, s.summary
	p.handlers = importHandlers(s)
	for _, fn := range source.funcs {
		switch e := s.execution(fn); {
		case e.err != nil:
			p.skipped = append(p.skipped, Skip{fn, e.err})
		case !source.generated[fn]:
			p.funcs = append(p.funcs, e.record)
			fallthrough
		default:
			facts.export(fn, e.summary)
		}
	}
	return p, nil
}
