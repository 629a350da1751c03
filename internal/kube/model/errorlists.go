package model

import (
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// joined returns the errors among the arguments, and the condition under which one is not nil.
func (m modelled) joined() (causes []flow.Case, failed flow.Cond) {
	for i, arg := range m.Args {
		if _, isSlice := m.argType(i).Underlying().(*types.Slice); !isSlice {
			if arg = unlisted(m.Func, arg); m.resultType(0).Named(kube.ErrorList) {
				arg = withoutEmptyList(m.Func, arg)
			}
			causes, failed = append(causes, always(arg)...), m.Or(failed, m.Nil(arg).Not())
			continue
		}
		listed, some := bdd.False, bdd.False
		for _, element := range errorsIn(m.Func, arg) {
			causes, listed = append(causes, element), m.Or(listed, element.Cond)
			some = m.Or(some, m.And(element.Cond, m.Nil(element.Value).Not()))
		}
		failed = m.Or(failed, m.And(m.Empty(arg, m.Now()).Not(), m.Or(some, listed.Not())))
	}
	return causes, failed
}

// errorsIn lists those of a slice. They are read from it where it has been written to, or comes from elsewhere.
func errorsIn(f *flow.Func, list *flow.Value) []flow.Case {
	edited := false
	f.Walk(list, f.Now(), func(v *flow.Value) bool {
		edited = edited || v.Kind != summary.Fresh && len(v.Written())+len(v.Writes()) > 0
		return v.Kind == summary.Choice || v.Tag == flow.Append
	})
	elements := f.Elements(list, f.Now())
	if !edited && len(elements) > 0 {
		return elements
	}
	elements = f.AllElements(list, f.Now())
	if len(elements) == 1 && !edited {
		// Errors are mostly added only if they are not nil.
		elements[0].Cond = f.And(elements[0].Cond, f.Nil(elements[0].Value).Not())
	}
	return elements
}

func (m modelled) joinErrors() *flow.Value {
	causes, failed := m.joined()
	joined := m.Choice(failed, wrapped(m.Func, causes, true, ""), m.Zero(errorType, nil))
	if t := m.resultType(0); !t.Named("error") {
		return m.Record(m.Something(t), []*flow.Field{listedField}, joined)
	}
	return joined
}

func (m modelled) errorOrNil() *flow.Value { return unlisted(m.Func, m.Args[0]) }

// reduce returns the one error of an aggregate, which IsNotFound can see again.
func (m modelled) reduce() *flow.Value {
	err := m.Args[0]
	result := err
	for _, found := range NotFounds(m.Func, err, m.Path()) {
		if found.Flattened != nil {
			result = m.Choice(found.Cond, m.Record(m.Something(errorType), []*flow.Field{notFoundField}, found.Origin), result)
		}
	}
	return result
}

// listedField holds the errors of a multierror list as one, or nil if it has none.
var listedField = ghost("listed", errorType)

// unlisted returns the errors in v as one, if it is such a list.
func unlisted(f *flow.Func, v *flow.Value) *flow.Value {
	if v.Type.Named(kube.ErrorList) {
		return f.Choice(f.Nil(v), f.Zero(errorType, nil), f.Part(v, listedField))
	}
	return v
}

// withoutEmptyList returns nil where err is a list without errors, which is not nil as an interface.
func withoutEmptyList(f *flow.Func, err *flow.Value) *flow.Value {
	result := err
	for _, c := range f.Cases(err, f.Path()) {
		if c.Value.Kind == summary.Record && len(c.Value.Fields) == 1 && c.Value.Fields[0].Name == listedField.Name {
			result = f.Choice(c.Cond, f.Zero(errorType, nil), result)
		}
	}
	return result
}

func (m modelled) aggregate() *flow.Value {
	causes, failed := m.joined()
	return m.Choice(failed, wrapped(m.Func, causes, false, "the aggregate"), m.Zero(errorType, nil))
}
