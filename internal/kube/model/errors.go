package model

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// An error that may be a NotFound is a Record with two ghosts. One holds the notFoundMark
// that IsNotFound would see. The other holds a flattenedMark around one that it can't see any more.
const (
	notFoundMark  = "not found" // Text is the verb; Args are the object's name, its type's, its namespace, its UID and any patch
	flattenedMark = "flattened"
	errorText     = "error text"
)

var (
	notFoundField = ghost("notFound", pointerType)
	hiddenField   = ghost("hidden", pointerType)
)

// A NotFound is one request's NotFound inside an error.
type NotFound struct {
	Verb string
	// Name, Type, Namespace and UID are those of the object. The UID is empty if the request only has a name.
	Name, Type, Namespace, UID *flow.Value
	Cond                       flow.Cond
	// Origin is the mark of the request. It is settled where the program has examined the error.
	Origin *flow.Value
	// Flattened, if set, is the mark of where the error lost its identity.
	Flattened *flow.Value
}

// NotFounds lists what err may hold where under holds.
func NotFounds(f *flow.Func, err *flow.Value, under flow.Cond) (found []NotFound) {
	var visit func(v *flow.Value, under flow.Cond, flattened *flow.Value)
	visit = func(v *flow.Value, under flow.Cond, flattened *flow.Value) {
		for _, c := range f.Witnesses(v, under) {
			switch mark := c.Value; {
			case c.Blur != nil:
			case mark.Marked(notFoundMark) && createsInstead(f, mark, c.Cond):
			case mark.Marked(notFoundMark):
				found = append(found, NotFound{mark.Text, mark.Args[0], mark.Args[1], mark.Args[2], mark.Args[3], c.Cond, mark, flattened})
			case mark.Marked(flattenedMark):
				visit(mark.Args[0], c.Cond, mark)
			}
		}
	}
	for _, c := range f.Cases(err, under) {
		if c.Value.Kind == summary.Record {
			visit(f.Part(c.Value, notFoundField), c.Cond, nil)
			visit(f.Part(c.Value, hiddenField), c.Cond, nil)
		}
	}
	return found
}

func (m modelled) errorUnless(ok flow.Cond) *flow.Value {
	return m.Choice(ok, m.Zero(errorType, nil), m.Something(errorType))
}

func (m modelled) notFound(verb string, k key, typeName *flow.Value, patch ...*flow.Value) *flow.Value {
	if verb == Delete && typeName.Kind == summary.Unknown && m.servedKind() != "" {
		typeName = m.String(m.servedKind())
	}
	if k.uid == nil || verb == Update || verb == UpdateStatus {
		k.uid = m.String("")
	}
	mark := m.Mark(notFoundMark, pointerType, m.Here("%s fails with NotFound if the object is gone", verb), append([]*flow.Value{k.name, typeName, k.namespace, k.uid}, patch...)...)
	mark.Text = verb
	if m.followsRead(NotFound{Name: k.name, Type: typeName, Cond: m.Path(), Origin: mark}) {
		mark.Int = afterRead
	}
	return m.Record(m.Something(errorType), []*flow.Field{notFoundField}, mark)
}

func (m modelled) requestError(ok flow.Cond, verb string, k key, typeName *flow.Value, patch ...*flow.Value) *flow.Value {
	return m.Choice(ok, m.Zero(errorType, nil), m.Choice(m.Maybe(), m.notFound(verb, k, typeName, patch...), m.Something(errorType)))
}

// traced returns the condition under which err is one whose ghosts may hold a mark.
func traced(f *flow.Func, err *flow.Value) flow.Cond {
	cond := bdd.False
	for _, c := range f.Cases(err, f.Path()) {
		if c.Value.Kind == summary.Record || c.Value.FromInput() {
			cond = f.Or(cond, c.Cond)
		}
	}
	return cond
}

// wrapped returns a new error around the first traced one of the causes.
func wrapped(f *flow.Func, causes []flow.Case, transparent bool, how string) *flow.Value {
	result := f.Something(errorType)
	for _, c := range slices.Backward(causes) {
		cause := c.Value
		where := f.And(c.Cond, f.And(traced(f, cause), f.Nil(cause).Not()))
		if where == bdd.False {
			continue
		}
		visible, hidden := f.Part(cause, notFoundField), f.Part(cause, hiddenField)
		if !transparent {
			hidden = f.Mark(flattenedMark, pointerType, f.Here("%s hides the NotFound here", how), f.Choice(f.Nil(visible), hidden, visible))
			visible = f.Zero(pointerType, nil)
		}
		result = f.Choice(where, f.Record(f.Something(errorType), []*flow.Field{notFoundField, hiddenField}, visible, hidden), result)
	}
	return result
}

func always(values ...*flow.Value) (cases []flow.Case) {
	for _, v := range values {
		cases = append(cases, flow.Case{Value: v, Cond: bdd.True})
	}
	return cases
}

// quoted returns the errors whose text is in the values.
func quoted(values []*flow.Value) (errs []*flow.Value) {
	for _, v := range values {
		switch {
		case v.Type.Named("error"):
			errs = append(errs, v)
		case v.Kind == summary.Derived && (v.Tag == errorText || v.Tag == flow.Formatted || v.Tag == flow.Concat) && len(errs) == 0:
			errs = quoted(v.Args)
		}
	}
	return errs
}

func (m modelled) newError() *flow.Value {
	if !m.Args[0].Type.Is(summary.String) {
		return m.Something(errorType) // a terminal error, which is never retried
	}
	return wrapped(m.Func, always(quoted(m.Args)...), false, "errors.New")
}

func (m modelled) flatErrorf() *flow.Value {
	return wrapped(m.Func, always(quoted(m.spread())...), false, "formatting")
}

func (m modelled) errorf() *flow.Value {
	args := m.spread()
	switch format := args[0]; {
	case format.Kind != summary.Const:
		return m.Something(errorType)
	case !strings.Contains(format.Text, "%w") && !strings.Contains(format.Text, "]w"):
		return m.flatErrorf()
	}
	var causes []*flow.Value
	verbs := Verbs(args[0].Text)
	for i, arg := range args[1:] {
		if arg.Type.Named("error") && (len(verbs) != len(args)-1 || strings.HasSuffix(verbs[i], "w")) {
			causes = append(causes, arg)
		}
	}
	if m.translates(causes, args[1:]) {
		return m.Something(errorType)
	}
	if len(causes) == 0 || m.And(m.Path(), traced(m.Func, causes[0])) == bdd.False && len(causes) == 1 {
		return wrapped(m.Func, always(quoted(args)...), false, "formatting")
	}
	return wrapped(m.Func, always(causes...), true, "")
}

// translates reports whether a known NotFound is wrapped with a sentinel, which callers then test instead.
func (m modelled) translates(causes, args []*flow.Value) bool {
	return slices.ContainsFunc(causes, (*flow.Value).IsSentinel) && slices.ContainsFunc(quoted(args), func(err *flow.Value) bool {
		return !err.IsSentinel() && m.Implies(m.Path(), m.holdsNotFound(err))
	})
}

func (m modelled) wrapError() *flow.Value {
	return m.Choice(m.Nil(m.Args[0]), m.Zero(errorType, nil), wrapped(m.Func, always(m.Args[0]), true, ""))
}

// unwrap takes a NotFound to lie at the bottom of its error, so that a test of the cause is one of the error.
func (m modelled) unwrap() *flow.Value {
	err := m.Args[0]
	return m.Choice(m.Or(m.Nil(err), m.holdsNotFound(err)), err, m.Unknown(errorType))
}

func (m modelled) firstSet() *flow.Value {
	args := m.spread()
	if !m.resultType(0).Nilable() || len(args) == 0 || args[0].Type.Is(summary.Slice) {
		return nil
	}
	first := args[len(args)-1]
	for _, arg := range slices.Backward(args[:len(args)-1]) {
		first = m.Choice(m.Nil(arg), first, arg)
	}
	return first
}

// boxedError returns v, of a project's or library's error type, as an error.
func (l *Library) boxedError(f *flow.Func, v *flow.Value, from types.Type) *flow.Value {
	owner := from
	if kube.TypeName(from) == kube.ErrorList {
		listed := unlisted(f, v)
		return f.Choice(f.Nil(listed), f.Record(f.Something(errorType), []*flow.Field{listedField}, f.Zero(errorType, nil)), listed)
	}
	if pointer, ok := core(from).(*types.Pointer); ok {
		if owner = pointer.Elem(); v.Kind != summary.Fresh {
			return f.Something(errorType)
		}
		v = f.Read(v)
	}
	var causes []flow.Case
	if list, ok := core(owner).(*types.Slice); ok && l.Type(list.Elem()).Named("error") {
		causes = errorsIn(f, v)
	}
	if fields, ok := core(owner).(*types.Struct); ok {
		for i := range fields.NumFields() {
			if field := l.Field(owner, i); field.Type.Named("error") {
				causes = append(causes, always(f.Part(v, field))...)
			} else if field.Type.Is(summary.Slice) && field.Type.Elem.Named("error") {
				causes = append(causes, errorsIn(f, f.Part(v, field))...)
			}
		}
	}
	transparent := false
	for _, name := range []string{"Unwrap", "As", kube.StatusField} {
		method, _, _ := types.LookupFieldOrMethod(from, false, nil, name)
		_, isMethod := method.(*types.Func)
		transparent = transparent || isMethod
	}
	return wrapped(f, causes, transparent, "a wrapper without an Unwrap method")
}

func (m modelled) errorText() *flow.Value { return m.Compute(errorText, m.Call, m.Args[0]) }

// isError gives up the paths on which an error that was made in sight wraps the target.
func (m modelled) isError() *flow.Value {
	err, target := m.Args[0], m.Args[1]
	is := m.And(m.Nil(err).Not(), m.Holds(m.Compute(flow.Opaque, m.Call, err, target)))
	for _, c := range m.Cases(err, m.Path()) {
		switch {
		case c.Value == target:
			is = m.Or(is, c.Cond)
		case c.Value.IsMade():
			is = m.And(is, c.Cond.Not())
		}
	}
	return m.Bool(is)
}

func (m modelled) holdsNotFound(err *flow.Value) flow.Cond {
	return m.And(m.Nil(err).Not(), m.Nil(m.Part(err, notFoundField)).Not())
}

func (m modelled) isNotFound() *flow.Value {
	m.Emit(Tested, m.Args[0])
	return m.Bool(m.holdsNotFound(m.Args[0]))
}

func (m modelled) ignoreNotFound() *flow.Value {
	err := m.argOfType("error")
	if err == nil || m.Signature.Results().Len() != 1 {
		return nil
	}
	m.Emit(Tested, err)
	return m.Choice(m.holdsNotFound(err), m.Zero(errorType, nil), err)
}

func (m modelled) otherReason(reason string) flow.Cond {
	err := m.Args[0]
	return m.And(m.And(m.Nil(err).Not(), m.holdsNotFound(err).Not()), m.Holds(m.Part(err, ghost(reason, boolType))))
}

func (m modelled) isOtherReason() *flow.Value {
	return m.Bool(m.otherReason(strings.TrimPrefix(m.Name(), "Is")))
}

func (m modelled) ignoreOtherReason() *flow.Value {
	return m.Choice(m.otherReason(strings.TrimPrefix(m.Name(), "Ignore")), m.Zero(errorType, nil), m.Args[0])
}

func (m modelled) fatal() *flow.Value {
	m.Stop()
	return nil
}

// assertion gives up the paths on which the call may fail a test or panic.
func (m modelled) assertion() *flow.Value {
	m.Acts()
	for _, arg := range m.spread() {
		switch {
		case arg.Kind == summary.Zero:
		case arg.Type.Named("error"):
			m.When(m.Nil(arg).Not(), m.Stop)
		case arg.Type.Is(summary.Pointer) || arg.Type.Is(summary.Map):
			m.When(m.Nil(arg), m.Stop)
		case arg.Type.Is(summary.Bool) && arg.Kind != summary.Truth || arg.Kind == summary.Truth && arg.Cond > bdd.True:
			m.When(m.Holds(arg).Not(), m.Stop)
		case arg.Kind == summary.Closure:
			m.Havoc(arg)
		}
	}
	return nil
}

// Unexamined returns the paths on which the program has not looked into the error.
func (n NotFound) Unexamined(f *flow.Func) flow.Cond {
	if n.Flattened != nil {
		return f.Unsettled(n.Flattened, f.Unsettled(n.Origin, n.Cond))
	}
	return f.Unsettled(n.Origin, n.Cond)
}
