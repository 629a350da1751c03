package tombstone

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// handlers finds the functions of a package that an informer calls for a delete. Beyond the
// engine's roles, it follows them through variables, parameters and results, and minds filters.
type handlers struct {
	funcs  map[*ssa.Function]*flow.Func
	stores []*ssa.Store // to DeleteFunc and FilterFunc
	calls  map[*ssa.Function][]*ssa.CallCommon
	// exposed is false for a handler that is only used behind filters that stop tombstones.
	exposed map[*ssa.Function]bool
}

func newHandlers() *handlers {
	return &handlers{funcs: map[*ssa.Function]*flow.Func{}, calls: map[*ssa.Function][]*ssa.CallCommon{}, exposed: map[*ssa.Function]bool{}}
}

func (h *handlers) getsTombstones(s *finding.Set, fn *ssa.Function) bool {
	if exposed, ok := h.exposed[fn]; ok {
		return exposed
	}
	return enginepass.Of(s.Pass).Roles[fn]&kube.DeleteHandler != 0
}

// index is the first pass over all functions, and find the second.
func (h *handlers) index(s *finding.Set, f *flow.Func) {
	h.funcs[f.SSA] = f
	// Tests never cause a finding elsewhere.
	if enginepass.InTestFile(s.Fset, f.SSA.Pos()) {
		return
	}
	for _, block := range f.SSA.Blocks {
		for _, instr := range block.Instrs {
			switch instr := instr.(type) {
			case *ssa.Store:
				if role := roleOf(instr.Addr); role&kube.DeleteHandler != 0 || role&kube.Filter != 0 && flow.FieldName(instr.Addr) == "FilterFunc" {
					h.stores = append(h.stores, instr)
				}
			case *ssa.Call:
				if callee := instr.Call.StaticCallee(); callee != nil {
					h.calls[generic(callee)] = append(h.calls[generic(callee)], &instr.Call)
				}
			}
		}
	}
}

func (h *handlers) find(s *finding.Set, f *flow.Func) {
	for _, store := range h.stores {
		if store.Parent() != f.SSA {
			continue
		}
		filter := filterBefore(store.Addr.(*ssa.FieldAddr).X, 0)
		exposed := filter == nil || slices.ContainsFunc(h.resolve(filter, 0), h.passesTombstones)
		for _, fn := range h.resolve(store.Val, 0) {
			if h.exposed[fn] = h.exposed[fn] || exposed; exposed {
				checkImported(s, store, fn)
			}
		}
	}
}

func generic(fn *ssa.Function) *ssa.Function {
	if origin := fn.Origin(); origin != nil {
		return origin
	}
	return fn
}

func roleOf(address ssa.Value) kube.Role {
	if name := flow.FieldName(address); name == "DeleteFunc" || name == "FilterFunc" || name == "Handler" {
		return kube.FieldRole(kube.TypeName(address.(*ssa.FieldAddr).X.Type()), name)
	}
	return 0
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
			if user.Val != handler || roleOf(user.Addr)&kube.Filter == 0 {
				continue
			}
			for _, sibling := range *user.Addr.(*ssa.FieldAddr).X.Referrers() {
				if field, ok := sibling.(*ssa.FieldAddr); ok && flow.FieldName(field) == "FilterFunc" && len(storedAt(field)) > 0 {
					return storedAt(field)[0]
				}
			}
		}
	}
	return nil
}

func storedAt(address ssa.Value) (values []ssa.Value) {
	if variable, ok := address.(*ssa.FreeVar); ok {
		fn := variable.Parent()
		for _, user := range *fn.Referrers() {
			if closure, ok := user.(*ssa.MakeClosure); ok {
				return storedAt(closure.Bindings[slices.Index(fn.FreeVars, variable)])
			}
		}
	}
	if address.Referrers() != nil {
		for _, user := range *address.Referrers() {
			if store, ok := user.(*ssa.Store); ok && store.Addr == address {
				values = append(values, store.Val)
			}
		}
	}
	return values
}

// resolve lists the functions that v is known to be on some path.
func (h *handlers) resolve(v ssa.Value, depth int) (found []*ssa.Function) {
	if fn := enginepass.FuncOf(v); fn != nil {
		return []*ssa.Function{generic(fn)}
	}
	if depth < reach {
		for _, source := range h.sources(v) {
			found = append(found, h.resolve(source, depth+1)...)
		}
	}
	return found
}

func (h *handlers) sources(v ssa.Value) (sources []ssa.Value) {
	switch v := v.(type) {
	case *ssa.Phi:
		return v.Edges
	case *ssa.ChangeType:
		return []ssa.Value{v.X}
	case *ssa.UnOp:
		return storedAt(v.X)
	case *ssa.Parameter:
		for _, call := range h.calls[v.Parent()] {
			sources = append(sources, call.Args[slices.Index(v.Parent().Params, v)])
		}
	case *ssa.Call:
		if callee := v.Call.StaticCallee(); callee != nil {
			for _, block := range generic(callee).Blocks {
				if ret, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok {
					sources = append(sources, ret.Results[0])
				}
			}
		}
	}
	return sources
}

// passesTombstones reports whether a filter is seen to return true for one.
func (h *handlers) passesTombstones(filter *ssa.Function) bool {
	f := h.funcs[filter]
	if f == nil {
		return false
	}
	missed := whenMissed(f, objectOf(f))
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if e.Kind == flow.Assert && e.Args[0] == objectOf(f) && e.Note != kube.Tombstone {
			missed = f.And(missed, e.Cond.Not())
		}
		if e.Kind != flow.Returned {
			return false
		}
		passes := f.And(f.And(e.Cond, missed), f.Holds(e.Args[0]))
		return passes != bdd.False && !hangsOnVerdict(f, objectOf(f), passes)
	})
}
