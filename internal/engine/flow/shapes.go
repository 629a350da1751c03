package flow

import (
	"iter"
	"slices"
	"strconv"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A summary can't say what a function does with the functions, interfaces and tables that it is given.
// So it lists them as Asks. A caller in the same package that knows one has the function executed
// again, in its Context, and replays that summary instead.

// A shape is what is known of a value that decides which code runs. The zero shape says nothing.
type shape struct {
	target      calls.Target
	implementer *calls.Implementer
	// length is that of a slice, if sized is set.
	length int64
	sized  bool
}

func (s shape) isFunction() bool { return s.target != calls.Target{} }

func (s shape) isCallable() bool { return s.implementer != nil || s.isFunction() }

// name tells the i-th candidate for a value from the others.
func (s shape) name(i int) string {
	if s.implementer != nil {
		return s.implementer.Name
	}
	return "func " + strconv.Itoa(i)
}

// shapeOf returns what v, which is no Choice, surely is.
func (f *Func) shapeOf(v *Value) shape {
	for v.Kind == summary.Blur && v.Args[0].Kind != summary.Choice {
		v = v.Args[0]
	}
	switch {
	case v.Kind == summary.Closure && v.Type != nil && v.Type.Name != "" && f.Hears != Nothing:
		return shape{target: *v.target, implementer: f.program.Calls().Named(v.Type)}
	case v.Kind == summary.Closure:
		return shape{target: *v.target}
	case f.Hears == Nothing:
		return shape{}
	case v.Type.Is(summary.Slice) && v.Tag != Sliced:
		if n := f.count(v, true); n != nil && n.Kind == summary.Const {
			return shape{length: n.Int, sized: true}
		}
	case v.Type != nil && v.Type.Name != "" && (v.Kind != summary.Zero || !v.Type.Nilable()):
		if implementer := f.program.Calls().Named(v.Type); implementer != nil && (implementer.Type == nil || !v.Type.Is(summary.Interface) || v.Field() == nil) {
			return shape{implementer: implementer}
		}
	}
	if v.fromInput && f.context != nil {
		if s := f.context.ask(v); s != (shape{}) {
			return s
		}
	}
	return f.storedShape(v)
}

// storedShape returns the shape of what is read from a table, or from a slot whose stores all agree.
func (f *Func) storedShape(v *Value) shape {
	index := f.program.Calls()
	for name, steps := range slotsOf(v) {
		if v.Type.Is(summary.Slice) {
			if n := index.Length(name, steps); n >= 0 {
				return shape{length: n, sized: true}
			}
			continue
		}
		r, ok := index.Entry(name, steps)
		if !ok && len(steps) == 0 {
			r, _ = index.Stored(name)
		}
		switch {
		case !r.Complete || len(r.Functions)+len(r.Implementers) != 1:
		case len(r.Functions) == 1:
			return shape{target: r.Functions[0]}
		default:
			return shape{implementer: r.Implementers[0]}
		}
	}
	return shape{}
}

// slotsOf yields the fields and the package variable that v was read from, the outermost first, each with the steps from there to v.
func slotsOf(v *Value) iter.Seq2[string, []calls.Step] {
	return func(yield func(string, []calls.Step) bool) {
		var names []string
		var steps []calls.Step
		for v != nil {
			switch field := v.Field(); {
			case v.Kind == summary.Blur:
				v = v.Args[0]
				continue
			case v.Kind == summary.Global:
				names, steps = append(names, v.Text), append(steps, calls.Step{})
			case v.Parent() == nil || field != nil && field.Ghost():
			case field != nil:
				names, steps = append(names, field.Owner.Name+"."+field.Name), append(steps, calls.Step{Field: field.Name})
			case v.Args[1].Kind == summary.Const && v.Args[1].Type == intType:
				names, steps = append(names, ""), append(steps, calls.Step{Index: v.Args[1].Int})
			default:
				names, steps = append(names, ""), append(steps, calls.Step{Index: -1})
			}
			v = v.Parent()
		}
		slices.Reverse(names)
		slices.Reverse(steps)
		for i, name := range names {
			if name != "" && !yield(name, steps[i+1:]) {
				return
			}
		}
	}
}

// ask notes that callers may know what v runs.
func (f *Func) ask(v *Value) {
	if v.fromInput && v.Root().Kind == summary.Input && len(f.asks) < maxAsks && !slices.Contains(f.asks, v) {
		f.asks = append(f.asks, v)
	}
}

// A Context is one call of a function, as far as it decides what that function calls.
type Context struct {
	caller *Func
	inputs []*Value
	time   int
	path   Cond
	// asked has the callee's questions, and the answers.
	asked []question
}

type question struct {
	about  *Value
	answer shape
}

func (c *Context) ask(v *Value) shape {
	i := slices.IndexFunc(c.asked, func(q question) bool { return q.about == v })
	if i < 0 {
		i, c.asked = len(c.asked), append(c.asked, question{v, c.answer(v)})
	}
	return c.asked[i].answer
}

func (c *Context) answer(v *Value) (s shape) {
	root := v.Root()
	if root.Kind != summary.Input || int(root.Int) >= len(c.inputs) {
		return shape{}
	}
	// The caller's allowance is not the callee's to exhaust.
	c.caller.Try(min(c.caller.Left()/2, 16*maxOperation), func() {
		if only := c.caller.Only(c.caller.rebase(v, c.inputs[root.Int], c.time, true), c.path); only != nil {
			s = c.caller.shapeOf(only)
		}
	})
	return s
}

// Fits reports whether f, which was executed in another context, would be the same in this one.
func (c *Context) Fits(f *Func) bool {
	return !slices.ContainsFunc(f.context.asked, func(q question) bool { return c.answer(q.about) != q.answer })
}

// Specialised reports whether f is the record of a function for some of its callers only.
func (f *Func) Specialised() bool { return f.context != nil }

// summaryFor returns the callee's summary, for this call if that knows what the callee asks.
func (f *Func) summaryFor(call *Call, general *summary.Summary) *summary.Summary {
	if len(general.Asks) == 0 || f.Hears != Everything || call.Code == nil {
		return general
	}
	knows, r := false, f.newReplayer(general, call)
	for _, node := range general.Asks {
		if asked := f.Only(r.value(node), f.path); asked != nil && f.shapeOf(asked).isCallable() {
			knows = true
		} else if asked != nil {
			f.ask(asked)
		}
	}
	if !knows {
		return general
	}
	context := &Context{caller: f, inputs: slices.Concat(call.Args, call.captured), time: f.Now(), path: f.path}
	special := f.program.Specialise(call.Code, context)
	// Only the questions and answers are of use later.
	if context.caller, context.inputs = nil, nil; special == nil {
		return general
	}
	return special
}
