// Package model applies the tables of package kube to the engine: it performs library calls
// on symbolic values, and answers the questions about them that analyzers share.
package model

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// The events of the libraries, with their arguments.
var (
	// Requested is a request about one object; see [RequestOf].
	Requested = flow.NewEventKind("request", flow.Effect, "%s is called here")
	// Tested is a test of an error for NotFound.
	Tested = flow.NewEventKind("tested", flow.ValueNeed, "it is tested for NotFound here")
	// Exposed is a value whose order shows in an API object or a hash. The note says in which.
	Exposed = flow.NewEventKind("exposed", flow.HeldNeed, "it goes into %s here")
	// Sorted is a slice that is, or may be, put in order.
	Sorted = flow.NewEventKind("sorted", flow.HeldNeed, "")
	// examined is an error that a function without a model looks at.
	examined = flow.NewEventKind("examined", flow.Need, "")
)

// Tags of the Marks that the model makes.
const (
	// Fetched is an object as the server sent it.
	Fetched = "fetched"
	// Cached is Fetched, and shared with an informer from Int pointers on.
	Cached = "cached"
	// QueueKey is an item from a workqueue.
	QueueKey = "queue key"

	option = "option"
)

// A Library is the flow.Library for one package.
type Library struct {
	// Markers returns what the package of an own API type knows about it, or nil.
	Markers   func(*types.TypeName) *markers.Struct
	Summaries flow.Summaries

	pkg     *types.Package
	added   settings.Model
	types   map[types.Type]*flow.Type
	fields  map[fieldKey]*flow.Field
	callees map[types.Object]*callee
	// statuses are the status fields of the objects behind an interface.
	statuses map[types.Type]*flow.Field
}

// New returns a Library with the user's additions to the tables.
func New(pkg *types.Package, added settings.Model) *Library {
	return &Library{
		pkg: pkg, added: added, types: map[types.Type]*flow.Type{}, fields: map[fieldKey]*flow.Field{},
		callees: map[types.Object]*callee{}, statuses: map[types.Type]*flow.Field{},
	}
}

// A callee is what the tables say of a function.
type callee struct {
	op, shape       kube.Op
	novelty         kube.Novelty
	reads, compares bool
	// wrapped is set, once searched is, for the method of a lister that the package wraps.
	searched, wrapped bool
}

func (l *Library) callee(object types.Object) *callee {
	c := l.callees[object]
	if c != nil {
		return c
	}
	c = &callee{op: kube.OpOf(object), novelty: kube.NoveltyOf(object), reads: kube.OnlyReads(object), compares: kube.Compares(object)}
	if method, ok := object.(*types.Func); ok {
		c.shape = kube.ShapeOf(method)
	}
	switch name := kube.Name(object); {
	case slices.Contains(l.added.NotFoundFilters, name):
		c.op = kube.IgnoreNotFound
	case slices.Contains(l.added.Fatal, name):
		c.op = kube.Fatal
	case slices.Contains(l.added.Allocators, name):
		c.op = kube.Allocate
	case slices.Contains(l.added.Defaulters, name):
		c.op = kube.Default
	case slices.Contains(l.added.Readers, name):
		c.op, c.shape, c.reads = kube.None, kube.None, true
	}
	l.callees[object] = c
	return c
}

// Harmless implements flow.Library.
func (l *Library) Harmless(call *flow.Call) bool {
	return call.Callee != nil && l.callee(call.Callee).reads || call.Signature != nil && kube.Prints(call.Signature)
}

// Describes implements flow.Library.
func (l *Library) Describes(object types.Object) bool {
	return l.callee(object).op != kube.None || slices.Contains(l.added.Readers, kube.Name(object))
}

// Name implements flow.Library.
func (*Library) Name(callee types.Object) string { return kube.Name(callee) }

// A modelled is one call in progress.
type modelled struct {
	*flow.Func
	*flow.Call
	lib *Library
}

// Call implements flow.Library.
func (l *Library) Call(f *flow.Func, call *flow.Call) (*flow.Value, bool) {
	op, m := kube.None, modelled{f, call, l}
	if call.Callee != nil {
		if result := m.loopCall(l.callee(call.Callee)); result != nil {
			return result, true
		}
		op = l.callee(call.Callee).op
	}
	if op == kube.None {
		method, _ := call.Callee.(*types.Func)
		if call.Summary != nil || call.Code != nil && l.Summaries(call.Code, method) != nil {
			if m.isTakenToSucceed() {
				m.Acts()
				return nil, true
			}
			return nil, false
		}
		if method != nil {
			op = l.callee(method).shape
		}
		if (op == kube.StatusGet || op == kube.StatusSet) && !m.accessesObject() {
			op = kube.None
		}
	}
	if perform := performers[op]; perform != nil {
		return perform(m), true
	}
	m.unknown()
	return nil, false
}

// unknown notes what a function without a model may have done about errors and order.
func (m modelled) unknown() {
	if m.Callee != nil && kube.Reports(m.Callee) {
		return
	}
	if m.Callee != nil && kube.Synchronises(m.Callee) {
		m.Strays()
	}
	for _, arg := range m.Args {
		switch {
		case arg.Type.Is(summary.Slice) && !m.lib.Harmless(m.Call):
			m.EmitNote(Sorted, "", arg)
		case m.Signature.Results().Len() == 0:
		case arg.Type.Named("error"):
			m.Emit(examined, arg)
		case arg.Kind == summary.Derived && arg.Tag == errorText && m.resultType(0).Is(summary.Bool):
			m.Emit(examined, arg.Args[0])
		}
	}
}

func (m modelled) resultType(i int) *flow.Type { return m.ResultType(m.Call, i) }

func (m modelled) last() *flow.Value { return m.Args[len(m.Args)-1] }

// argType returns the static type of an argument. A method's receiver is the first.
func (m modelled) argType(i int) types.Type {
	if m.Signature.Recv() != nil || len(m.Args) > m.Signature.Params().Len() {
		if i--; i < 0 {
			return m.Receiver
		}
	}
	return m.Signature.Params().At(i).Type()
}

// argOfType returns the first argument, after any receiver, of the named type.
func (m modelled) argOfType(name string) *flow.Value {
	for i := len(m.Args) - m.Signature.Params().Len(); i < len(m.Args); i++ {
		if kube.TypeName(m.argType(i)) == name {
			return m.Args[i]
		}
	}
	return nil
}

// invoke calls the function that is the last argument.
func (m modelled) invoke() *flow.Value {
	return m.Invoke(m.last(), m.argType(len(m.Args)-1).Underlying().(*types.Signature))
}

// instr returns the call as a value, or nil if it is deferred or spawned.
func (m modelled) instr() ssa.Value {
	if call, ok := m.Instr.(*ssa.Call); ok {
		return call
	}
	return nil
}

func (m modelled) spread() []*flow.Value { return m.Spread(m.Call) }
