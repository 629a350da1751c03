package finding

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// Text returns an expression for a message, shortened if need be.
func Text(e ast.Expr) string {
	const longest = 70
	text := []rune(types.ExprString(e))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

// CallName returns the name of what is called at pos, or "the call".
func (s *Set) CallName(pos token.Pos) string {
	if call, ok := s.NodeAt(pos).(*ast.CallExpr); ok {
		switch fun := ast.Unparen(call.Fun).(type) {
		case *ast.Ident:
			return fun.Name
		case *ast.SelectorExpr:
			return fun.Sel.Name
		}
	}
	return "the call"
}

// Describe names a field by its path, for where the source at the finding does not spell it.
func Describe(v *flow.Value, otherwise string) string {
	if v.Kind == summary.Zero && v.Text != "" {
		return v.Text
	}
	path := v.Path()
	if len(path) == 0 && v.Home != nil {
		path = v.Home.Path()
	}
	if len(path) == 0 {
		return otherwise
	}
	return model.Spell(path)
}

// NilTrace returns the path of a nil value from its origin to the event.
func (s *Set) NilTrace(w query.Witness, e *flow.Event) Trace {
	trace := From(w.Origin)
	if len(trace) > 0 && w.Literal() {
		switch first := &trace[0]; w.Origin.Innermost().Text {
		case flow.LeftOut:
			first.text = Describe(w.Value, "the field") + first.text
		case flow.Declared:
			switch {
			case w.Value.Text != "":
				first.text = w.Value.Text + " is left unset here"
			case first.site.Remote == nil:
				*first = s.declaration(first.site.Pos)
			default:
				first.text = nilHere
			}
		}
	}
	return trace.From(w.Through).Into(e.Trail)
}

const nilHere = "it is nil here"

// declaration returns the step for a nil that go/ssa only knows by the place of its first use.
func (s *Set) declaration(use token.Pos) step {
	if node := s.NodeAt(use); node != nil {
		for node := range ast.Preorder(node) {
			name, _ := node.(*ast.Ident)
			variable, ok := s.TypesInfo.ObjectOf(name).(*types.Var)
			if !ok || variable.Kind() != types.LocalVar && variable.Kind() != types.ResultVar {
				continue
			}
			if spec := Inside[*ast.ValueSpec](s, variable.Pos()); variable.Kind() == types.ResultVar || spec != nil && len(spec.Values) == 0 {
				return step{site: summary.Site{Pos: variable.Pos()}, text: name.Name + " is declared here, without a value"}
			}
		}
	}
	return step{site: summary.Site{Pos: use}, text: nilHere}
}

// Inside returns the innermost node of type N around pos, or nil.
func Inside[N ast.Node](s *Set, pos token.Pos) N { return query.Inside[N](s.Package, pos) }
