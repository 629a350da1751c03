package query

import (
	"go/ast"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/decls"
)

// A Watch is a kind whose updates start a reconcile.
type Watch struct {
	Call *ast.CallExpr
	Kind string
	// Owned is set if it is the owner that is reconciled.
	Owned bool
	// options and filters hold the predicates of this watch and of all.
	options, filters []ast.Expr
}

// A controller is what a builder says of a reconciler.
type controller struct {
	*decls.Index
	watches []Watch
	// adapted is set if the library fetches the object, and hands it to Reconcile.
	adapted bool
}

// controllerOf returns the controller that the package builds for a Reconcile method, or nil if that is not all in sight.
func (p *Package) controllerOf(reconcile *flow.Func, index *decls.Index) *controller {
	receiver := reconcile.SSA.Signature.Recv()
	for _, call := range index.Calls {
		if receiver == nil || len(call.Args) != 1 || kube.SetupOf(p.Callee(call)) != kube.SetupComplete || p.InTest(call.Pos()) {
			continue
		}
		c, reconciler := &controller{Index: index}, call.Args[0]
		if adapter, ok := reconciler.(*ast.CallExpr); ok && kube.SetupOf(p.Callee(adapter)) == kube.SetupAdapter {
			c.adapted, reconciler = true, adapter.Args[len(adapter.Args)-1]
		}
		if f := p.FuncAt(call.Pos()); f != nil && kube.TypeName(p.Info().TypeOf(reconciler)) == kube.TypeName(receiver.Type()) && c.read(p, f, call) {
			return c
		}
	}
	return nil
}

// read collects the watches of the builder that a call completes.
func (c *controller) read(p *Package, f *flow.Func, complete *ast.CallExpr) bool {
	var builder *flow.Value
	for e := range f.All(flow.Called) {
		if e.Instr.Pos() == complete.Lparen {
			builder = builderOf(f, e.Args[0])
		}
	}
	var filters []ast.Expr
	for e := range f.All(flow.Called) {
		call, _ := p.NodeAt(e.Instr.Pos()).(*ast.CallExpr)
		if !slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return builderOf(f, arg) == builder }) {
			continue
		}
		setup := kube.SetupOf(e.Call.Callee)
		if setup == 0 || call == nil {
			return false // it may add a filter
		}
		switch setup {
		case kube.SetupFilter:
			filters = append(filters, call.Args...)
		case kube.SetupFor, kube.SetupOwns:
			c.watches = append(c.watches, Watch{Call: call, Kind: kube.TypeName(c.TypesInfo.TypeOf(call.Args[0])), Owned: setup == kube.SetupOwns, options: call.Args[1:]})
		case kube.SetupWatches:
			if handler, ok := c.resolve(call.Args[1]).(*ast.CallExpr); ok && kube.SetupOf(p.Callee(handler)) == kube.SetupOwner {
				c.watches = append(c.watches, Watch{Call: call, Kind: kube.TypeName(c.TypesInfo.TypeOf(call.Args[0])), Owned: true, options: call.Args[2:]})
			}
		}
	}
	for i := range c.watches {
		c.watches[i].filters = filters
	}
	return builder != nil && builder.Tag == flow.Opaque && len(builder.Args) == 1
}

// builderOf returns the call that a chain of a builder's methods starts from.
func builderOf(f *flow.Func, v *flow.Value) *flow.Value {
	for {
		cases := f.Cases(v, bdd.True)
		if len(cases) == 0 {
			return v
		}
		if v = cases[0].Value; v.Tag != flow.Opaque || len(v.Args) == 0 || v.Type == nil || !v.Args[0].Type.Named(v.Type.Name) {
			return v
		}
		v = v.Args[0]
	}
}

// resolve returns what a variable or a function without parameters stands for, if that is one expression.
func (c *controller) resolve(e ast.Expr) ast.Expr {
	values, only := c.Assigned(c.Named(e))
	if call, ok := e.(*ast.CallExpr); ok && c.Callee(call) != nil {
		values = c.Returned(c.Callee(call))
	}
	if only && len(values) == 1 {
		return ast.Unparen(values[0])
	}
	return ast.Unparen(e)
}

// passes reports whether a watch surely hears of an update that changes the given fields of the metadata.
func (c *controller) passes(w Watch, changed []string) bool {
	for _, e := range slices.Concat(w.options, w.filters) {
		if !kube.IsPlainOption(c.Named(e)) && !c.lets(e, changed, 0) {
			return false
		}
	}
	return true
}

func (c *controller) lets(predicate ast.Expr, changed []string, depth int) bool {
	const deepest = 8 // a function may return itself
	predicate = c.resolve(predicate)
	call, ok := predicate.(*ast.CallExpr)
	if !ok || depth > deepest || c.Callee(call) == nil {
		return slices.Contains(changed, kube.PassesChangeOf(c.TypesInfo.TypeOf(predicate)))
	}
	lets := func(inner ast.Expr) bool { return c.lets(inner, changed, depth+1) }
	switch kube.SetupOf(c.Callee(call)) {
	case kube.SetupAny:
		return slices.ContainsFunc(call.Args, lets)
	case kube.SetupAll, kube.SetupOptions:
		return !slices.ContainsFunc(call.Args, func(inner ast.Expr) bool { return !lets(inner) })
	}
	return false
}
