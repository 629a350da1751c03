package why

import (
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

func (x *explainer) explainEvent(context string, e *flow.Event) {
	f := x.Func
	var what string
	var details []string
	switch e.Kind {
	case flow.MapWrite:
		what, details = "a map is written, which is", x.sources(e.Args[0], e, true)
	case flow.Deref:
		if !e.Own() && context == "" || e.Args[0].Kind == summary.Input && len(f.NilTests(e.Args[0])) == 0 {
			return
		}
		what, details = "a pointer is dereferenced, which is", x.sources(e.Args[0], e, true)
	case flow.Assert:
		what, details = "a type is asserted, of", x.sources(e.Args[0], e, false)
	case flow.Compared:
		if e.Args[0].Type.Is(summary.Pointer) && e.Args[1].Kind != summary.Zero {
			what, details = "addresses are compared, of", append(x.sources(e.Args[0], e, false), x.sources(e.Args[1], e, false)...)
		}
	case model.Exposed:
		what, details = "a list or text goes into "+e.Note+", with", x.orders(e)
	case flow.Write:
		if object := e.Args[0].Object(); object.Kind != summary.Fresh && (e.Own() || context != "") {
			what, details = "something is changed in", x.sources(object, e, false)
		}
	case model.Requested:
		what, details = e.Note+" is called on", append(x.sources(e.Args[0], e, false), x.changes(e)...)
	case flow.Returned:
		if kube.ReturnsError(f.SSA.Signature) {
			what, details = "an error is returned, which is", x.errors(e.Args[len(e.Args)-1], e)
		}
	case flow.Called:
		if e.Call.Blind {
			x.say("%s is unknown code, and may change what it is given%s.", e.Call.Name(), x.advice(e.Call, "readers", "only reads"))
		}
	}
	if len(details) == 0 {
		return
	}
	if f.Vague(e.Cond) {
		details = append(details, "(some conditions on the way here were too costly to work out, and no finding rests on those)")
	}
	if context == "" {
		what = strings.ToUpper(what[:1]) + what[1:]
	}
	x.say("%s%s\n  - %s", context, what, strings.Join(slices.Compact(details), "\n  - "))
}

// sources describes each thing that v can be at an event.
func (x *explainer) sources(v *flow.Value, e *flow.Event, asksNil bool) (lines []string) {
	f := x.Func
	if v.Crowded() {
		return []string{"one of too many values to list, of which only a few are tried"}
	}
	for _, c := range f.Sources(v, e.Cond) {
		line := x.origin(c.Value)
		if c.Copy != nil {
			line = "a copy of " + line
		}
		if c.Echo != nil {
			line += ", as the server sent it back"
		}
		switch {
		case asksNil && !f.Overlap(c.Cond, f.Nil(v)):
			line += "; it is not nil here"
		case c.Blur != nil:
			line += "; " + x.blurred(c.Blur.Text, c.Blur.Time)
		case asksNil && slices.ContainsFunc(query.Nils(f, e), func(w query.Witness) bool { return w.Value == c.Value }):
			line += "; it may be nil here"
		case asksNil && c.Value.FromInput() && !f.Open():
			line += "; whether it is nil is up to the caller"
		case asksNil:
			line += "; nothing in sight shows that it can be nil"
		}
		lines = append(lines, line)
	}
	return lines
}

func (x *explainer) origin(v *flow.Value) string {
	root, part := v.Root(), ""
	if path := v.Path(); len(path) > 0 {
		part = model.Spell(path) + " of "
	} else if v.Kind == summary.Zero && v.Text != "" {
		part = v.Text + " of "
	}
	switch call := x.callBefore(root.Time); {
	case root.Kind == summary.Input && int(root.Int) < len(x.Func.SSA.Params):
		return part + "the parameter " + root.Text
	case root.Kind == summary.Input:
		return part + "the captured variable " + root.Text
	case root.Kind == summary.Global:
		return part + "the package variable " + root.Text + ", which any call may change"
	case root.Marked(model.Cached):
		return part + "the informer's own object, from " + x.step(root.Trail)
	case root.Marked(model.Fetched):
		return part + "the object from " + x.step(root.Trail)
	case root.Kind == summary.Zero && root.Trail != nil:
		return part + "a zero value, from " + x.site(root.Trail.Innermost().Site)
	case root.Kind == summary.Fresh && root.Source != nil:
		return part + "what is made at " + x.place(root.Source.Pos())
	case root.Kind == summary.Fresh:
		return part + "a new value"
	case call != nil && root.Tag == flow.Opaque && root.Type.Is(summary.Map):
		return part + x.result(call) + x.advice(call, "allocators", "never returns a nil map")
	case call != nil:
		return part + x.result(call)
	}
	return part + "a value that is not followed, such as one from a channel"
}

func (x *explainer) result(call *flow.Call) string {
	return fmt.Sprintf("the result of %s (%s), which is not known", call.Name(), x.place(ssautil.Pos(call.Instr)))
}

func (x *explainer) callBefore(time int) *flow.Call {
	last := x.Func.Before(time)
	switch {
	case last == nil:
		return nil
	case last.Call != nil:
		return last.Call
	}
	return query.CallOf(x.Func, last)
}

// blurred says which call made a value unknown. cause is that of its Havoc event.
func (x *explainer) blurred(cause string, time int) string {
	at := x.place(ssautil.Pos(flow.During(x.Func.Events, time, x.Func.Now())[0].Instr))
	switch cause {
	case flow.TooManyWrites:
		return "it is unknown after the call at " + at + ", which writes more than a summary keeps"
	case flow.TooManyPasses:
		return "it is unknown after the loop at " + at + ", which makes more passes than are followed"
	case flow.Callback:
		return "it is unknown after " + at + ", where a function that only the callers know may have changed it"
	case "":
		return "it is unknown after " + at + ", where unknown code may have changed it"
	}
	return fmt.Sprintf("it is unknown after %s, where %s may have changed it. If that only reads, list it in model.readers; if it fills in what is nil, in model.allocators or model.defaulters", at, cause)
}

// advice names the setting that describes a library's function.
func (x *explainer) advice(call *flow.Call, setting, condition string) string {
	callee := call.Callee
	if callee == nil || callee.Pkg() == nil || callee.Pkg() == x.pass.Pkg {
		return ""
	}
	if method, ok := callee.(*types.Func); ok && method.Signature().Recv() == nil && owncode.IsDir(filepath.Dir(x.pass.Fset.Position(callee.Pos()).Filename), callee.Pkg().Path()) {
		return ""
	}
	return fmt.Sprintf(". If it %s, list %s in model.%s", condition, kube.Name(callee), setting)
}

// changes lists what has happened to the object of a request since the last one.
func (x *explainer) changes(request *flow.Event) (lines []string) {
	h, r := query.HistoryOf(x.Func), model.RequestOf(x.Func, request)
	for _, change := range h.Pending(r.Object, r.Time, r.Cond) {
		line := fmt.Sprintf("whose %s was changed at %s", model.Spell(change.Path), x.place(change.Stand))
		if h.Escapes(change, change.Cond, h.Now()) {
			line += ", and then goes to code that may send it"
		}
		lines = append(lines, line)
	}
	return lines
}

func (x *explainer) errors(err *flow.Value, e *flow.Event) (lines []string) {
	f := x.Func
	for _, found := range model.NotFounds(f, err, e.Cond) {
		line := "the NotFound of " + x.step(found.Origin.Trail)
		if found.Unexamined(x.Func) == bdd.False {
			line += ", which code that is not followed has looked at, and so is taken as handled"
		}
		lines = append(lines, line)
	}
	for _, c := range f.Cases(err, f.And(e.Cond, f.Nil(err).Not())) {
		switch call := x.callBefore(c.Value.Time); {
		case c.Value.Tag == flow.Opaque && call != nil && slices.ContainsFunc(call.Args, func(arg *flow.Value) bool { return arg.Type.Named("error") }):
			lines = append(lines, x.result(call)+x.advice(call, "notfound-filters", "returns nil for a NotFound"))
		case c.Value.Tag == flow.Opaque || c.Value.FromInput():
			lines = append(lines, x.origin(c.Value))
		}
	}
	if lines == nil && f.Overlap(e.Cond, f.Nil(err).Not()) {
		return []string{"no NotFound of a request in sight"}
	}
	return lines
}

func (x *explainer) orders(e *flow.Event) (lines []string) {
	for _, mark := range model.DisorderWhere(x.Func, e.Args[0], e.Time, e.Cond) {
		line := "the random order from " + x.site(mark.Trail.Innermost().Site)
		if mark.Settled {
			line += ", which is sorted, or goes to unknown code that may sort it"
		}
		lines = append(lines, line)
	}
	return lines
}

func (x *explainer) step(origin *flow.Trail) string {
	return fmt.Sprintf("%s (%s)", origin.Innermost().Subject, x.site(origin.Innermost().Site))
}

func (x *explainer) site(site summary.Site) string {
	if site.Remote != nil {
		return fmt.Sprintf("%s:%d", filepath.Base(site.Remote.Filename), site.Remote.Line)
	}
	return x.place(site.Pos)
}

func (x *explainer) place(pos token.Pos) string {
	position := x.pass.Fset.Position(pos)
	return x.site(summary.Site{Remote: &position})
}
