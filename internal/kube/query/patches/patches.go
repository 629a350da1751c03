// Package patches reads the JSON patches that a function builds, as structs, maps or text.
package patches

import (
	"go/token"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// A Patch is a list of ops, in the order in which the function makes them.
type Patch struct {
	Ops []Op
	// use is the event that hands it on.
	use *flow.Event
	// Certain is set for a text, which is only taken for a patch if it is clearly one.
	Certain bool
	// Partial is set if it has ops that are not in sight, and reordered if they may be sent in another order.
	Partial, Reordered bool
	// Invalid says why the text at pos is no patch.
	Invalid error
	Pos     token.Pos
}

// An Op is one operation of a patch, on the paths where cond holds.
type Op struct {
	Name       string
	Path, From Template
	Pos        token.Pos
	Cond       flow.Cond
	time       int
	// HasValue is set if its type has room for a value, as that of an op must.
	HasValue bool
	// builder is the call of the own helper that made it, if any.
	builder *flow.Call
}

// Find returns the patches that a function passes on, returns or stores.
func Find(s query.Scope) (found []Patch) {
	f := s.Func
	hasOps := slices.ContainsFunc(f.Events, makesOp)
	seen := map[*flow.Value]bool{}
	for _, e := range f.Events {
		if e.Kind != flow.Called && e.Kind != flow.Returned && (e.Kind != flow.Write || !e.Own()) {
			continue
		}
		for _, v := range e.Args {
			switch {
			case v.Type.Is(summary.String), v.Type.Is(summary.Slice) && v.Type.Element().Is(summary.Int):
				found = append(found, written(s, v, e)...)
			case !hasOps || seen[v]:
			case v.Type.Is(summary.Slice):
				seen[v] = true
				found = append(found, listed(s, v, e))
			case e.Kind != flow.Write:
				// What else is in the patch is up to whoever gets the op.
				found = append(found, Patch{Ops: opsOf(s, v, e.Cond, e), use: e, Partial: e.Kind == flow.Called})
			}
		}
	}
	return found
}

func makesOp(e *flow.Event) bool {
	switch e.Kind {
	case flow.Write:
		return memberName(e.Args[0]) == "path"
	case flow.Called:
		result := e.Call.Result
		if result != nil && result.Kind == summary.Fresh {
			result = result.Args[0]
		}
		return result != nil && slices.ContainsFunc(result.Fields, func(field *flow.Field) bool { return field.JSON == "op" }) ||
			slices.ContainsFunc(e.Args, func(v *flow.Value) bool { return v.Kind == summary.Const && opensOp.MatchString(v.Text) })
	}
	return false
}

func declaresPatch(e *flow.Event) bool {
	return e.Kind == flow.Called && slices.ContainsFunc(e.Args, func(v *flow.Value) bool { return v.Kind == summary.Const && v.Text == kube.JSONPatchType })
}

// listed returns the patch that the elements of a slice make.
func listed(s query.Scope, slice *flow.Value, e *flow.Event) (p Patch) {
	f := s.Func
	for _, element := range append(f.Elements(slice, e.Time), assignedElements(f, slice, e.Time)...) {
		ops := opsOf(s, element.Value, element.Cond, e)
		p.Ops, p.Partial = append(p.Ops, ops...), p.Partial || len(ops) == 0
	}
	if len(p.Ops) == 0 {
		return Patch{}
	}
	p.use = e
	p.Reordered = slices.ContainsFunc(f.Events, reorders)
	f.Walk(slice, e.Time, func(v *flow.Value) bool {
		appends := v.Kind == summary.Derived && v.Tag == flow.Append
		p.Partial = p.Partial || !appends && v.Kind != summary.Choice && (v.Kind != summary.Fresh || v.Source == nil && builderOf(f, v) != nil)
		p.Reordered = p.Reordered || appends && v.Args[1].Time < v.Args[0].Time && v.Args[1].Kind != summary.Zero
		return appends || v.Kind == summary.Choice
	})
	return p
}

// assignedElements lists what is stored by index in a slice that make has made.
func assignedElements(f *flow.Func, slice *flow.Value, time int) (elements []flow.Case) {
	if slice.Kind != summary.Fresh || slice.Source != nil || len(slice.Args) > 1 && slice.Args[1].Kind == summary.Const {
		return nil
	}
	for _, place := range slice.Written() {
		if place.Field() != nil || place.Args[1].Kind != summary.Const {
			return nil
		}
		for _, write := range place.Writes() {
			if write.Kind == flow.Write && write.Time < time {
				elements = append(elements, flow.Case{Value: f.Stored(write), Cond: write.Cond})
			}
		}
	}
	return elements
}

// reorders reports whether an event may change the order of a list of ops.
func reorders(e *flow.Event) bool {
	switch e.Kind {
	case flow.Called:
		name := e.Call.Name()
		return len(e.Args) > 0 && !e.Args[0].Type.Element().Is(summary.Int) &&
			(strings.Contains(strings.ToLower(name), "reverse") || strings.HasPrefix(name, "Sort") || strings.HasPrefix(name, "Slice"))
	case flow.Write:
		place := e.Args[0]
		return place.Kind == summary.Address && place.Field() == nil && place.Parent().Tag == flow.Append
	}
	return false
}
