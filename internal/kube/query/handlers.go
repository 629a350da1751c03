package query

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// handlers are the functions that an informer calls for a delete.
type handlers struct {
	// exposed is false for one that is only used behind filters that stop tombstones.
	exposed map[*ssa.Function]bool
	// imported are the registrations of other packages' handlers, by the function that makes them.
	imported map[*ssa.Function][]ImportedHandler
}

// An ImportedHandler is the registration of another package's function that asserts its argument's type on every path.
type ImportedHandler struct {
	Pos       token.Pos
	Name      string
	Assertion *flow.Trail
}

// GetsTombstones reports whether an informer may call f with one.
func (p *Package) GetsTombstones(f *flow.Func) bool {
	exposed, ok := p.deleteHandlers().exposed[f.SSA]
	return len(f.SSA.Params) > 0 && (exposed || !ok && p.roles[f.SSA]&kube.DeleteHandler != 0)
}

// ImportedHandlers lists those that f registers.
func (p *Package) ImportedHandlers(f *flow.Func) []ImportedHandler {
	return p.deleteHandlers().imported[f.SSA]
}

// noteRegistrations gives their role to the handlers that reach a library through a variable, a parameter or a result.
func (p *Package) noteRegistrations(fn *ssa.Function) {
	note := func(v ssa.Value, role kube.Role) {
		if _, isFunc := v.Type().Underlying().(*types.Signature); isFunc && role != 0 && !p.InTest(fn.Pos()) {
			for _, handler := range p.Calls.Functions(v) {
				// Whether a tombstone reaches it depends on the filters before it.
				p.roles[handler] |= role &^ kube.DeleteHandler
			}
		}
	}
	for instr := range ssautil.Instrs(fn) {
		switch instr := instr.(type) {
		case *ssa.Store:
			note(instr.Val, roleOfField(instr.Addr))
		case *ssa.Call:
			if callee := ssautil.Callee(instr.Common()); callee != nil {
				for _, arg := range instr.Call.Args {
					note(arg, kube.ArgumentRole(callee))
				}
			}
		}
	}
}

func (p *Package) deleteHandlers() *handlers {
	if p.handlers == nil {
		p.handlers = &handlers{map[*ssa.Function]bool{}, map[*ssa.Function][]ImportedHandler{}}
		p.each(p.findHandlers)
	}
	return p.handlers
}

func (p *Package) findHandlers(f *flow.Func) {
	for instr := range ssautil.Instrs(f.SSA) {
		store, ok := instr.(*ssa.Store)
		if !ok || ssautil.FieldName(store.Addr) != kube.FilterField && ssautil.FieldName(store.Addr) != kube.DeleteField || roleOfField(store.Addr) == 0 || roleOfField(store.Addr)&kube.TypedDeleteHandler != 0 || p.InTest(f.SSA.Pos()) {
			continue
		}
		filter := filterBefore(store.Addr.(*ssa.FieldAddr).X, 0)
		exposed := filter == nil || slices.ContainsFunc(p.Calls.Functions(filter), p.passesTombstones)
		for _, fn := range append(decorated(f, f.ValueOf(store.Val), 0), p.Calls.Functions(store.Val)...) {
			if p.handlers.exposed[fn] = p.handlers.exposed[fn] || exposed; exposed {
				p.noteImported(store, fn)
			}
		}
	}
}

func (p *Package) noteImported(registration *ssa.Store, handler *ssa.Function) {
	known := p.imported[handler]
	// The method of a handler type is reported in its own package.
	if known == nil || kube.MethodRole(handler.Object().(*types.Func)) != 0 {
		return
	}
	for _, step := range known.Steps {
		if asserted := known.Nodes[step.Args[0]]; flow.KindOf(step) == flow.Assert && step.Cond == bdd.True && step.Note != kube.Tombstone &&
			asserted.Kind == summary.Input && int(asserted.Int) == known.Params-1 {
			user := registration.Parent()
			p.handlers.imported[user] = append(p.handlers.imported[user], ImportedHandler{registration.Pos(), handler.Name(), step.Trail})
		}
	}
}

// reach bounds the steps between a function and the field that it ends up in.
const reach = 6

// filterBefore returns the FilterFunc of the FilteringResourceEventHandler that handler is put in, or nil.
func filterBefore(handler ssa.Value, depth int) ssa.Value {
	if depth > reach || handler.Referrers() == nil {
		return nil
	}
	for _, user := range *handler.Referrers() {
		switch user := user.(type) {
		case *ssa.UnOp, *ssa.MakeInterface:
			if filter := filterBefore(user.(ssa.Value), depth+1); filter != nil {
				return filter
			}
		case *ssa.Store:
			if user.Val != handler || roleOfField(user.Addr)&kube.Filter == 0 {
				continue
			}
			for _, sibling := range *user.Addr.(*ssa.FieldAddr).X.Referrers() {
				if field, ok := sibling.(*ssa.FieldAddr); ok && ssautil.FieldName(field) == kube.FilterField && len(calls.StoredAt(field)) > 0 {
					return calls.StoredAt(field)[0]
				}
			}
		}
	}
	return nil
}

// passesTombstones reports whether a filter is seen to return true for one.
func (p *Package) passesTombstones(filter *ssa.Function) bool {
	f := p.Record(filter)
	if f == nil {
		return false
	}
	missed := whenMissed(f, HandledObject(f))
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if e.Kind == flow.Assert && e.Args[0] == HandledObject(f) && e.Note != kube.Tombstone {
			missed = f.And(missed, e.Cond.Not())
		}
		if e.Kind != flow.Returned {
			return false
		}
		passes := f.And(f.And(e.Cond, missed), f.Holds(e.Args[0]))
		return passes != bdd.False && !hangsOnVerdict(f, HandledObject(f), passes)
	})
}
