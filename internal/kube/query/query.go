// Package query has the questions that checks ask about an executed package. A check names its
// misuses by their kind of event, and words the finding. All that relates one event to others, or
// follows the control flow, is a question here.
//
//	Is this value nil, and why?                         [Nils], [Failures], [EmptyUses]
//	Which NotFound can this error be?                   model.NotFounds, [FailedRequests]
//	Is this function a reconciler or a handler?         [Package.Reconciler], [Package.GetsTombstones]
//	Does an informer share this value?                  [Package.SharedOrigin], [Package.MayBeShared]
//	What was changed, and what sends it?                [HistoryOf], [MergePatches], [StaleUpdates], [DetachedWrites]
//	What does a reconcile leave unsent, or send again?  [Package.UnsentChanges], [Package.Triggers]
//	Do its results say what it means?                   [Package.IgnoredDelays], [Scope.SwallowedErrors]
//	Where does the order of a map show, and harm?       [Package.Leaks], [Package.FateOf]
//	Is a fix safe?                                      flow.Stretch, [Package.IsSoleHolder]
//	Where is this in the source, and who calls it?      [Package.NodeAt], [Package.FuncAt], [Package.CallsOf]
//
// The packages below this one each answer a larger question of their own.
package query

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A Package is one package, executed.
type Package struct {
	// Funcs are the records of its functions, in source order, and then those for particular callers.
	Funcs []*flow.Func
	Calls *calls.Index

	pass    *analysis.Pass
	library *model.Library
	roles   map[*ssa.Function]kube.Role
	// imported has the summaries of other packages' delete handlers, since facts can't be read later.
	imported map[*ssa.Function]*summary.Summary

	// The rest is worked out when it is first asked for.
	records  map[*ssa.Function]*flow.Func
	callers  map[*ssa.Function][]Site
	entries  *entries
	handlers *handlers
	// statusWritten has the names of the types whose status the package writes.
	statusWritten map[string]bool
	creations     map[string][]creation
	repaired      map[route]bool

	fates map[token.Pos]Fate
}

// NewPackage returns the Package of the records. Their library must still be able to read facts.
func NewPackage(pass *analysis.Pass, records []*flow.Func, index *calls.Index, library *model.Library) *Package {
	p := &Package{Funcs: records, Calls: index, pass: pass, library: library}
	p.findRoles()
	return p
}

// Type describes a type as the model sees it.
func (p *Package) Type(t types.Type) *flow.Type { return p.library.Type(t) }

// Field describes the index-th field of a struct type as the model sees it.
func (p *Package) Field(owner types.Type, index int) *flow.Field {
	return p.library.Field(owner, index)
}

// InTest reports whether pos is in a test file. Tests never cause a finding elsewhere.
func (p *Package) InTest(pos token.Pos) bool { return ssautil.InTestFile(p.pass.Fset, pos) }

// A Site is an event in the record of its function.
type Site struct {
	Func *flow.Func
	*flow.Event
}

// FuncAt returns the record of the innermost function around pos, or nil.
func (p *Package) FuncAt(pos token.Pos) (innermost *flow.Func) {
	for _, f := range p.Funcs {
		if syntax := f.SSA.Syntax(); syntax != nil && !f.Specialised() && syntax.Pos() < pos && pos < syntax.End() {
			innermost = f
		}
	}
	return innermost
}

// Record returns the record of one of the package's functions, or nil.
func (p *Package) Record(fn *ssa.Function) *flow.Func {
	p.index()
	if fn == nil {
		return nil
	}
	return p.records[ssautil.Generic(fn)]
}

// CallsOf lists the package's calls that name fn, outside tests.
func (p *Package) CallsOf(fn *ssa.Function) []Site {
	p.index()
	return p.callers[fn]
}

func (p *Package) index() {
	if p.records != nil {
		return
	}
	p.records, p.callers = map[*ssa.Function]*flow.Func{}, map[*ssa.Function][]Site{}
	for _, f := range p.Funcs {
		if !f.Specialised() {
			p.records[f.SSA] = f
		}
		if p.InTest(f.SSA.Pos()) {
			continue
		}
		for _, e := range f.Events {
			if e.Kind != flow.Called || e.Repeat {
				continue
			}
			code := e.Call.Code
			if code == nil && e.Call.Target != nil {
				code = e.Call.Target.Func()
			}
			if code != nil {
				code = ssautil.Generic(code)
				p.callers[code] = append(p.callers[code], Site{f, e})
			}
		}
	}
}

// each asks about all functions on behalf of one. A function that is too costly to ask costs only its own answer.
func (p *Package) each(ask func(*flow.Func)) {
	for _, f := range p.Funcs {
		f.Reset()
		f.Try(f.Left()/2, func() { ask(f) })
		f.Reset()
	}
}

func stepAt(pos token.Pos, text string) *flow.Trail {
	return &flow.Trail{Site: summary.Site{Pos: pos}, Text: text}
}

// A Scope is one function in its package.
type Scope struct {
	*Package
	Func *flow.Func
}
