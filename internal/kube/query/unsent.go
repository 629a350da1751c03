package query

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// An Unsent is a change to the status or the finalizers of a fetched object, after which a reconcile succeeds without sending it.
type Unsent struct {
	Change
	// Origin is the mark of the request that fetched the object.
	Origin *flow.Value
	Return token.Pos
	// Sometimes is set if other paths may send the change.
	Sometimes bool
}

// UnsentChanges lists those of a Reconcile, and of the package's functions that it calls.
func (p *Package) UnsentChanges(f *flow.Func) (found []Unsent) {
	if !p.IsReconcile(f) || !takesRequest(f) {
		return nil
	}
	s := &unsentSearch{Package: p, sending: map[sendingKey]bool{}}
	for work, i := []*flow.Func{f}, 0; i < len(work); i++ {
		f := work[i]
		for e := range f.All(flow.Called) {
			if step := p.stepOf(e.Call); step != nil && !slices.Contains(work, step) {
				work = append(work, step)
			}
		}
		f.Reset()
		f.Try(f.Left()/2, func() { found = append(found, s.in(f)...) })
	}
	return found
}

// Stretch returns the block of statements in which a change is made, leaving out an if that holds nothing else.
func (p *Package) Stretch(u Unsent) ast.Node {
	for _, node := range p.Enclosing(u.Stand) {
		switch node := node.(type) {
		case *ast.BlockStmt:
			if len(node.List) > 1 {
				return node
			}
		case *ast.CaseClause, *ast.FuncDecl:
			return node
		}
	}
	return nil
}

type unsentSearch struct {
	*Package
	sending map[sendingKey]bool
}

type sendingKey struct {
	f    *flow.Func
	kind string
}

func (s *unsentSearch) in(f *flow.Func) (found []Unsent) {
	for e := range f.All(flow.Write) {
		c, ok := ownChange(e)
		if !ok || c.Object.FromInput() || f.Hears == flow.Nothing || onlyAllocates(f, c) {
			continue
		}
		if origin := FetchedOrigin(f, versionOf(f, c.Object, e.Time), e.Cond); origin != nil {
			if u, ok := s.fate(f, c); ok {
				u.Origin = origin
				found = append(found, u)
			}
		}
	}
	return found
}

// ownChange returns a write as a change to the status or the finalizers of an object, if it is one.
func ownChange(e *flow.Event) (Change, bool) {
	for place := range Outwards(e.Args[0]) {
		if place.Kind != summary.Address && place.Type.Is(summary.Pointer) && place.Type.Has(model.Object) || place.Kind == summary.Input {
			c, ok := changeTo(place, e)
			return c, ok && !e.Repeat && (c.In(kube.StatusField) || c.InMetadata(kube.FinalizersField))
		}
	}
	return Change{}, false
}

// onlyAllocates reports whether a change makes an empty map, list or struct, which the server would not keep.
func onlyAllocates(f *flow.Func, c Change) bool {
	v := c.Args[1]
	if v.Kind != summary.Fresh {
		return false
	}
	if v.Type.Is(summary.Pointer) {
		return f.Load(v, c.Time).Kind == summary.Zero
	}
	return f.Empty(v, c.Time) == bdd.True
}

// fate returns a change as unsent, if there is a path on which it is.
func (s *unsentSearch) fate(f *flow.Func, c Change) (Unsent, bool) {
	if isKept(f, c.Object) || !s.leavesCallee(f, c) {
		return Unsent{}, false
	}
	sent := bdd.False
	if call := CallOf(f, c.Event); !c.Own() && call != nil && model.ErrorOf(f, call) != nil {
		sent = f.And(c.Cond, f.Nil(model.ErrorOf(f, call)).Not()) // it has tried, and the failure is dropped on purpose
	}
	for _, e := range flow.During(f.Events, c.Time+1, f.Now()) {
		if s.maySend(f, e, c) {
			if sent = f.Or(sent, f.And(e.Cond, c.Cond)); sent == c.Cond {
				return Unsent{}, false
			}
		}
	}
	// Where the answer to "has anything changed?" keeps a path from sending, nothing has.
	asksChange := changeTests(f, c)
	lost := f.And(c.Cond, f.Possibly(sent, asksChange).Not())
	for ret := range f.All(flow.Returned) {
		succeeds := f.And(ret.Cond, lost)
		if kube.ReturnsError(f.SSA.Signature) {
			succeeds = f.And(succeeds, f.Nil(ret.Args[len(ret.Args)-1]))
		}
		if ret.Time > c.Time && f.Surely(succeeds, ret.Cond) != bdd.False && !slices.ContainsFunc(ret.Args, func(v *flow.Value) bool { return hasChange(f, v, c, ret) }) {
			return Unsent{Change: c, Return: ret.Stand, Sometimes: sent != bdd.False}, true
		}
	}
	return Unsent{}, false
}

// leavesCallee reports whether a change can come unsent out of the call that makes it. A summary may blur
// the tie between the two, so a callee that also sends is asked itself.
func (s *unsentSearch) leavesCallee(f *flow.Func, c Change) bool {
	call := CallOf(f, c.Event)
	if c.Own() || call == nil {
		return true
	}
	step := s.stepOf(call)
	if step == nil {
		return call.Summary != nil && !call.Summary.Acts
	}
	if !s.sends(step, c.Object.Type.Name) {
		return true
	}
	step.Reset()
	return step != f && step.Any(flow.Write, func(e *flow.Event) bool {
		inner, ok := ownChange(e)
		if ok = ok && e.Stand == c.Stand && (e.Own() || e.Trail.Len() < c.Trail.Len()); ok {
			_, ok = s.fate(step, inner)
		}
		return ok
	})
}

// changeTests returns a test for the premises that may tell whether a change has changed anything.
func changeTests(f *flow.Func, c Change) func(flow.Premise) bool {
	answers := map[bdd.Var]bool{}
	for e := range f.All(flow.Called) {
		if e.Call.Result == nil || !slices.ContainsFunc(e.Args, func(arg *flow.Value) bool { return isStatus(arg) || reaches(f, arg, c.Object, e.Time) }) {
			continue
		}
		for i := range e.Call.Signature.Results().Len() {
			// A call that also returns an error tells how its work went, unless it made the change.
			if answer := resultOf(f, e.Call, i); answer.Type.Is(summary.Bool) && (model.ErrorOf(f, e.Call) == nil || e.Instr == c.Instr) {
				for _, premise := range f.Premises(f.Holds(answer)) {
					answers[premise.Var] = len(premise.Operands) == 0 || premise.Operands[0].Kind == summary.Derived || premise.Operands[0].Kind == summary.Unknown
				}
			}
		}
	}
	return func(p flow.Premise) bool {
		return answers[p.Var] || p.Test == summary.Vague || slices.ContainsFunc(p.Operands, func(v *flow.Value) bool { return tellsOldState(f, v, c) })
	}
}

// tellsOldState reports whether v is, or is computed from, what the changed part of the object held.
func tellsOldState(f *flow.Func, v *flow.Value, c Change) (found bool) {
	if v.Type.Named("error") {
		return false
	}
	f.Walk(v, c.Time, func(part *flow.Value) bool {
		if part.Kind == summary.Snapshot {
			part = part.Args[0]
		}
		path := part.Path()
		found = found || len(path) > 0 && path[0].Name == c.Path[0].Name && (path[0].Owner.Named(c.Object.Type.Name) && c.In(kube.StatusField) || len(path) > 1 && path[1].Name == kube.FinalizersField) ||
			part != v && part.Object() == c.Object && len(path) == 0
		return !found
	})
	return found
}
