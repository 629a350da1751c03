// Package enginepass is the analyzer that the others require. It executes each function of an
// own package once, callees first, and shares their summaries with importers as facts.
package enginepass

import (
	"errors"
	"go/token"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// Analyzer reports nothing. Its result is a *Package, which is empty for a library.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetengine",
	Doc:        "execute the functions of own packages for ctrlvet's analyzers",
	Run:        run,
	Requires:   []*analysis.Analyzer{SSA},
	ResultType: reflect.TypeFor[*Package](),
	FactTypes:  []analysis.Fact{new(summaryFact), new(implementersFact), new(markers.Struct)},
}

// Requires is the Requires of an analyzer that stands on the engine.
var Requires = []*analysis.Analyzer{Analyzer}

// A Package is the record of one package's functions. It is to be questioned only within Each.
type Package struct {
	*query.Package
	// Covered are the positions under a directive that the summaries show to importers.
	Covered []token.Pos

	mu      sync.Mutex // asking a Func extends it
	skipped []Skip
	alone   map[*ssa.Function]bool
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
	for _, f := range p.Funcs {
		err := question(f, check)
		if errors.Is(err, bdd.ErrWorkLimit) && f.Specialised() {
			continue // the record for all callers has been checked
		}
		if errors.Is(err, bdd.ErrWorkLimit) {
			if alone, failed := f.Alone(); failed == nil {
				err, p.alone[f.SSA] = question(alone, check), true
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

// Skipped lists the functions that have been given up so far.
func (p *Package) Skipped() []Skip {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.skipped
}

// Alone lists the functions that some check has seen only with their callees unknown, so far.
func (p *Package) Alone() (alone []*ssa.Function) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.Funcs {
		if f.Hears == flow.Nothing || p.alone[f.SSA] {
			alone = append(alone, f.SSA)
		}
	}
	return alone
}

func run(pass *analysis.Pass) (any, error) {
	p := &Package{Package: new(query.Package), alone: map[*ssa.Function]bool{}}
	if !owncode.Is(pass) {
		return p, nil
	}
	source := pass.ResultOf[SSA].(*source)
	facts := newFacts(pass)
	defer facts.close()
	library := model.New(pass.Pkg, settings.Current().Model)
	s := newScheduler(source, facts, library)
	library.Markers, library.Summaries = facts.markers, s.Summary
	var records []*flow.Func
	for _, fn := range source.funcs {
		switch e := s.execution(fn); {
		case e.err != nil:
			p.skipped = append(p.skipped, Skip{fn, e.err})
		case !source.generated[fn]:
			records = append(records, e.record)
			fallthrough
		default:
			facts.export(fn, e.summary)
		}
	}
	s.exportImplementers()
	for _, f := range slices.Clone(records) {
		s.settleCallers(f)
		records = append(records, s.executions[f.SSA].special...)
	}
	p.Covered = facts.sites.covered
	p.Package = query.NewPackage(pass, records, s.calls, library)
	return p, nil
}
