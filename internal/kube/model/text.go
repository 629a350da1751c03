package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// FormatVerb matches a verb in a format, or "%%".
var FormatVerb = regexp.MustCompile(`%[-+# 0-9.*\[\]]*[a-zA-Z%]`)

// Verbs lists the verbs of a format.
func Verbs(format string) []string {
	return slices.DeleteFunc(FormatVerb.FindAllString(format, -1), func(verb string) bool { return verb == "%%" })
}

var textField = ghost("text", stringType)

func (m modelled) mapOrder() *flow.Value {
	mark := m.Taint(Unordered, m.Here("%s lists the map in a different order each time", m.Name()))
	result := m.Derive(flow.Mixed, m.resultType(0), mark)
	result.NonNil = true
	return m.orNone(m.empty(m.Args[0]), result)
}

func (m modelled) sort() *flow.Value {
	slice := m.Args[0]
	m.Emit(Sorted, slice)
	switch {
	case !slice.Type.Is(summary.Slice):
		m.Strays()
	case m.Any(flow.Called, m.foundUnsorted):
		m.EmitNote(flow.Overwritten, IfUnsorted, slice)
	default:
		m.Store(slice, m.Read(slice))
	}
	return nil
}

// IfUnsorted is the note of a sort that only runs after a test has found the list out of order.
const IfUnsorted = "if unsorted"

func (m modelled) foundUnsorted(test *flow.Event) bool {
	call := test.Call
	return call.Callee != nil && call.Result != nil && kube.TestsOrder(call.Callee) && m.Implies(m.Path(), m.Holds(call.Result).Not())
}

// query takes a selector that is built here to be for the query alone.
func (m modelled) query() *flow.Value {
	if selector := m.Args[0]; selector.Kind == summary.Fresh {
		m.Emit(Sorted, selector)
	}
	return nil
}

func (m modelled) combine() *flow.Value {
	result := m.Compute(flow.Mixed, m.Call, m.spread()...)
	if m.Signature.Results().Len() == 2 {
		return m.Tuple(result, m.errorUnless(m.Maybe()))
	}
	return result
}

func (m modelled) format() *flow.Value { return m.Compute(flow.Formatted, m.Call, m.spread()...) }

func (m modelled) itoa() *flow.Value {
	return m.Compute(flow.Formatted, m.Call, m.String("%d"), m.Args[0])
}

func (m modelled) writeText() *flow.Value {
	writer, args := m.Args[0], m.spread()[1:]
	if writer.Root().Kind == summary.Global {
		return nil
	}
	place := m.Address(writer, textField)
	m.Set(place, m.Derive(flow.Mixed, stringType, append([]*flow.Value{m.Read(place)}, args...)...))
	if writer.Type != nil && kube.IsHash(writer.Type.Name) {
		m.EmitNote(Exposed, InHash, m.Read(place))
	}
	if writer.Root().Kind != summary.Fresh {
		m.Acts()
	}
	return nil
}

func (m modelled) readText() *flow.Value {
	text := m.Derive(flow.Mixed, m.resultType(0), m.Read(m.Address(m.Args[0], textField)))
	// It is no mere conversion, since an encoder may have written more.
	text.Text = m.Name()
	return text
}

func (m modelled) hash() *flow.Value {
	data := m.Args[0]
	if data.Type.Is(summary.Interface) {
		data = m.Read(m.Address(data, textField))
	}
	m.EmitNote(Exposed, InHash, data)
	return nil
}

func (m modelled) patchOp() *flow.Value {
	t := m.Signature.Results().At(0).Type()
	op := m.Record(m.Unknown(m.resultType(0)), []*flow.Field{m.lib.Field(t, 0), m.lib.Field(t, 1)}, m.Args[0], m.Args[1])
	op.Trail = m.Here("", "")
	return op
}

// quoting makes the error that perform returns show the order of the lists in its message.
func quoting(perform func(modelled) *flow.Value) func(modelled) *flow.Value {
	return func(m modelled) *flow.Value {
		err := perform(m)
		if !m.Tainted() {
			return err
		}
		var marks []*flow.Value
		for _, arg := range m.Args {
			marks = append(marks, DisorderWhere(m.Func, arg, m.Now(), m.Path())...)
		}
		if len(marks) == 0 {
			return err
		}
		return m.Choice(m.Nil(err), err, m.Record(err, []*flow.Field{textField}, m.Derive(flow.Mixed, stringType, marks...)))
	}
}

// parsing makes the plain struct that perform fills show the order of the text, should it be encoded again.
func parsing(perform func(modelled) *flow.Value) func(modelled) *flow.Value {
	return func(m modelled) *flow.Value {
		result := perform(m)
		if text := m.Args[0]; text.Type.Is(summary.Slice) {
			if target := m.Args[1]; target.Kind == summary.Fresh && target.Type.Element().Is(summary.Struct) && !target.Type.Has(API) {
				m.Set(m.Address(target, textField), m.Derive(flow.Mixed, stringType, text))
			}
		}
		return result
	}
}

// Spells implements flow.Library. It holds for a string that starts with a slash, so that callers can tell what it names.
func (*Library) Spells(v *flow.Value) bool {
	first := v
	for first.IsSpelled() {
		first = first.Args[0]
	}
	return first != v && first.Kind == summary.Const && strings.HasPrefix(first.Text, "/")
}
