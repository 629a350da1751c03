package query

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// entries finds a package's reconcilers: Reconcile methods and the like, and workqueue sync functions.
type entries struct {
	// reconciled is the type that a reconciler's receiver is set up for.
	reconciled map[string]string
	// registered are the types of which a value is given to controller-runtime.
	registered map[string]bool
	pkg        *Package
	// workers take keys from a queue, and followed are those and the functions between them and a sync function.
	workers, followed []*flow.Func
	retries           bool
	// syncKeys is the index of each sync function's key among its inputs.
	syncKeys map[*ssa.Function]int
}

func (n *entries) scan(f *flow.Func) {
	if n.pkg.InTest(f.SSA.Pos()) {
		return
	}
	for _, e := range f.Events {
		if e.Kind != flow.Called || e.Call.Callee == nil {
			continue
		}
		if setup := kube.SetupOf(e.Call.Callee); setup == kube.SetupComplete || setup == kube.SetupAdapter {
			for _, arg := range e.Args {
				if arg.Type != nil {
					n.registered[arg.Type.Name] = true
				}
			}
		}
		switch callee := e.Call.Callee; {
		case kube.NamesReconciled(callee) && f.SSA.Signature.Recv() != nil && e.Args[1].Type.Has(model.Object):
			n.reconciled[kube.TypeName(f.SSA.Signature.Recv().Type())] = e.Args[1].Type.Name
		case kube.OpOf(callee) == kube.QueueGet:
			n.workers = append(n.workers, f)
		case kube.Requeues(callee):
			n.retries = true
		}
	}
}

// follow marks the functions that a worker hands its key to.
func (n *entries) follow(f *flow.Func, isKey func(*flow.Value) bool, depth int) {
	const deepest = 3
	n.followed = append(n.followed, f)
	for _, e := range f.Events {
		if e.Kind != flow.Called || depth > deepest {
			continue
		}
		index := slices.IndexFunc(e.Args, func(arg *flow.Value) bool { return isKey(keyIn(f, arg, e.Cond)) })
		if index < 0 {
			continue
		}
		for _, code := range n.callees(e.Call) {
			callee := n.pkg.Record(code)
			if callee == nil || len(code.Params) < len(e.Args) {
				continue
			}
			key := index + len(code.Params) - len(e.Args) // a bound method has its receiver first
			if code.Parent() != nil && e.Call.Code != nil || usesQueue(callee) {
				n.follow(callee, func(v *flow.Value) bool { return v == callee.Inputs[key] }, depth+1)
			} else if kube.ReturnsError(code.Signature) {
				n.syncKeys[code] = key
			}
		}
	}
}

func (n *entries) callees(call *flow.Call) []*ssa.Function {
	if call.Code != nil {
		return []*ssa.Function{call.Code}
	}
	return n.pkg.Calls.Functions(call.Instr.Common().Value)
}

// keyIn looks through the type assertions and fields by which a key is taken from a queue's item.
func keyIn(f *flow.Func, v *flow.Value, under flow.Cond) *flow.Value {
	if only := f.Only(v, under); only != nil {
		v = only
	}
	if v.IsConversion() {
		return keyIn(f, v.Args[0], under)
	}
	return v.Root()
}

func usesQueue(f *flow.Func) bool {
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		return e.Kind == flow.Called && e.Call.Callee != nil && kube.Requeues(e.Call.Callee)
	})
}

// Reconciler returns f as a reconciler, or nil if it is none.
func (p *Package) Reconciler(f *flow.Func) *Reconciler {
	n := p.entries
	if n == nil {
		n = &entries{pkg: p, reconciled: map[string]string{}, registered: map[string]bool{}, syncKeys: map[*ssa.Function]int{}}
		p.entries = n
		p.each(n.scan)
		for _, worker := range n.workers {
			if n.retries {
				n.follow(worker, func(v *flow.Value) bool { return v.Marked(model.QueueKey) }, 0)
			}
		}
	}
	key, isSync := n.syncKeys[f.SSA]
	if !isSync {
		if !isReconcile(f) {
			return nil
		}
		key = len(f.SSA.Params) - 1
	}
	r := &Reconciler{Func: f, pkg: p, request: f.Inputs[key]}
	if isSync {
		r.workers = n.followed
	}
	if r.request.Type.Has(model.Object) {
		r.kind = r.request.Type.Name
	} else if recv := f.SSA.Signature.Recv(); recv != nil {
		r.kind = n.reconciled[kube.TypeName(recv.Type())]
	}
	if r.kind == "" {
		r.kind = r.firstFetched()
	}
	return r
}

func isReconcile(f *flow.Func) bool {
	signature := f.SSA.Signature
	params, results := signature.Params(), signature.Results()
	if !kube.ReturnsError(signature) || results.Len() != 2 || kube.TypeName(results.At(0).Type()) != kube.Result || params.Len() == 0 || params.Len() > 2 {
		return false
	}
	if params.Len() == 2 && kube.TypeName(params.At(0).Type()) != "context.Context" {
		return false
	}
	if signature.Recv() != nil && f.SSA.Name() == kube.ReconcileMethod {
		return true
	}
	// A function value is one if it takes a request; with an object it is more likely a step.
	return f.Open() && kube.TypeName(params.At(params.Len()-1).Type()) == kube.Request && (signature.Recv() == nil || !f.SSA.Object().Exported())
}
