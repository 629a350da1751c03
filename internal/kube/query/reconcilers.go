package query

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// A Reconciler is a function whose error has its request retried.
type Reconciler struct {
	*flow.Func
	pkg     *Package
	request *flow.Value
	// kind is the name of the reconciled type, if that is known.
	kind string
	// workers are the functions that hand a sync function its key, and get its error.
	workers []*flow.Func
}

// byRequest reports whether name is the one in the request. An object that is lost from sight keeps its name.
func (r *Reconciler) byRequest(name *flow.Value, under flow.Cond) bool {
	cases := r.Cases(name, under)
	if len(cases) == 0 {
		// The paths are too costly. On some of all, the object has not been fetched.
		cases = slices.DeleteFunc(r.Cases(name, bdd.True), func(c flow.Case) bool { return c.Value.Kind == summary.Zero || c.Value.Kind == summary.Unknown })
	}
	cases = slices.DeleteFunc(cases, func(c flow.Case) bool { return c.Value.Kind == summary.Part && c.Value.Root().Kind == summary.Unknown })
	return len(cases) > 0 && !slices.ContainsFunc(cases, func(c flow.Case) bool {
		field := c.Value.Field()
		if r.request.Type.Has(model.Object) {
			return c.Value.Root() != r.request || len(c.Value.Path()) != 2 || field.Name != model.NameField.Name
		}
		return keyIn(r.Func, c.Value, c.Cond) != r.request || field != nil && strings.EqualFold(field.Name, kube.NamespaceField) || isReference(c.Value)
	})
}

// isReference reports whether name is what an object says of another one.
func isReference(name *flow.Value) bool {
	path := name.Path()
	i := slices.IndexFunc(path, func(field *flow.Field) bool { return field.Name == model.Meta.Name || field.Owner.Has(model.Object) })
	return i >= 0 && (len(path) != i+2 || !isObjectName(name))
}

// IsFiltered reports whether the reconciler is a step of the package's own, whose callers all deal with a NotFound.
func (r *Reconciler) IsFiltered(found model.NotFound) bool {
	calls, recv := r.pkg.CallsOf(r.SSA), r.SSA.Signature.Recv()
	if r.workers != nil || r.request.Type.Named(kube.Request) || len(calls) == 0 || recv == nil || r.pkg.entries.registered[kube.TypeName(recv.Type())] {
		return false
	}
	return !slices.ContainsFunc(calls, func(call Site) bool {
		f := call.Func
		f.Reset()
		holds := func(e *flow.Event) bool {
			return len(e.Args) > 0 && slices.ContainsFunc(model.NotFounds(f, e.Args[len(e.Args)-1], e.Cond), func(outer model.NotFound) bool {
				return outer.Origin.Trail.Innermost().Site == found.Origin.Trail.Innermost().Site
			})
		}
		return !f.Any(model.Tested, holds) || f.Any(flow.Returned, holds)
	})
}

// firstFetched returns the type of the first object that is fetched by the request's name,
// or failing that of the first that is written by it.
func (r *Reconciler) firstFetched() (written string) {
	for _, e := range r.Events {
		if e.Kind != flow.Called || e.Call.Result == nil || e.Call.Signature.Results().Len() == 0 {
			continue
		}
		err := e.Call.Result
		if results := e.Call.Signature.Results().Len(); results > 1 {
			err = r.Part(err, flow.Nth(results-1))
		}
		for _, found := range model.NotFounds(r.Func, err, e.Cond) {
			if !r.byRequest(found.Name, found.Cond) {
				continue
			}
			var name string
			if kind := r.Only(found.Type, found.Cond); kind != nil && kind.Kind == summary.Const {
				name = kind.Text
			}
			// Even if its type is unknown: a later object of the same name is another one.
			if found.Verb == model.Get {
				return name
			}
			written = cmp.Or(written, name)
		}
		if kind := r.fetchedInto(e); kind != "" {
			return kind
		}
	}
	return written
}

// fetchedInto finds the object of a helper that keeps its NotFound to itself.
func (r *Reconciler) fetchedInto(call *flow.Event) string {
	if call.Call.Summary == nil || !slices.ContainsFunc(call.Args, func(arg *flow.Value) bool { return arg.Root() == r.request }) {
		return ""
	}
	for _, v := range append(slices.Clone(call.Args), r.Part(call.Call.Result, flow.Nth(0))) {
		if !v.Type.Has(model.Object) || !v.Type.Is(summary.Pointer) {
			continue
		}
		for _, name := range r.Cases(r.Load(r.Address(v, model.Meta, model.NameField), r.Now()), call.Cond) {
			if r.byRequest(name.Value, name.Cond) {
				return v.Type.Name
			}
		}
	}
	return ""
}

// Concerns reports whether a NotFound is that of the reconciled object.
func (r *Reconciler) Concerns(found model.NotFound) bool {
	kind := r.Only(found.Type, found.Cond)
	return kind != nil && kind.Kind == summary.Const && kube.SameKind(kind.Text, r.kind) && r.byRequest(found.Name, found.Cond)
}

// Recurs reports whether each retry fails with the same NotFound.
func (r *Reconciler) Recurs(found model.NotFound) bool {
	if r.workers == nil && r.request.Type.Has(model.Object) && r.Concerns(found) {
		return false // whoever hands over the object has just read it
	}
	// A queue keeps the object that it was given, however old.
	queued := r.workers != nil && r.Concerns(found) && found.Verb == model.Get && !r.pkg.wasRead(r.Func, found) && found.Origin.Trail.Inner == nil
	return queued || r.pkg.Recurs(r.Func, found)
}

// StandOf returns the place of the return, or for a deferred request that of the assignment to the result.
func (r *Reconciler) StandOf(found model.NotFound, returned *flow.Event) token.Pos {
	for _, e := range slices.Backward(r.Events) {
		deferred, ok := e.Instr.(*ssa.Defer)
		if !ok || e.Kind != flow.Write || e.Time > returned.Time || e.Time < found.Origin.Time || deferred.Pos() != found.Origin.Trail.Site.Pos {
			continue
		}
		if slices.ContainsFunc(model.NotFounds(r.Func, e.Args[1], e.Cond), func(stored model.NotFound) bool { return stored.Origin == found.Origin }) {
			return e.Stand
		}
	}
	return returned.Stand
}
