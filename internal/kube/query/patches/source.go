package patches

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// places are where the source spells a text, and each op in it.
type places struct {
	text token.Pos
	ops  []token.Pos
}

func (p places) op(i int) token.Pos {
	if i < len(p.ops) {
		return p.ops[i]
	}
	return p.text
}

var opKey = regexp.MustCompile(`"op\\?"`)

// locate looks for the literals of a text, since constants have no position. It falls back on the event that uses it.
func locate(s query.Scope, t Template, e *flow.Event) (p places) {
	for _, text := range t.constants {
		spelling := spellingOf(s, text, e.Stand)
		if spelling == nil {
			continue
		}
		if !p.text.IsValid() {
			p.text = spelling.Pos()
		}
		for node := range ast.Preorder(spelling) {
			if literal, ok := node.(*ast.BasicLit); ok {
				for _, key := range opKey.FindAllStringIndex(literal.Value, -1) {
					p.ops = append(p.ops, literal.Pos()+token.Pos(key[0]))
				}
			}
		}
	}
	if !p.text.IsValid() {
		p.text = e.Stand
	}
	return p
}

// spellingOf returns the expression that spells a constant: around pos if it is there, or else anywhere in the package.
func spellingOf(s query.Scope, text string, pos token.Pos) ast.Expr {
	if !strings.ContainsAny(text, "[{") {
		return nil
	}
	scopes := s.Enclosing(pos)
	for _, file := range s.Syntax() {
		scopes = append(scopes, file)
	}
	for _, scope := range scopes {
		for node := range ast.Preorder(scope) {
			switch e := node.(type) {
			case *ast.BasicLit, *ast.BinaryExpr:
				if value, ok := constantText(s, e.(ast.Expr)); ok && value == text {
					return e.(ast.Expr)
				}
			}
		}
	}
	return nil
}

func constantText(s query.Scope, e ast.Expr) (string, bool) {
	if value := s.Info().Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// initialText returns the constant that a variable of this package starts with, if v is its value.
func initialText(s query.Scope, v *flow.Value) (string, bool) {
	if v.Parent() == nil || v.Parent().Kind != summary.Global {
		return "", false
	}
	for _, initializer := range s.Info().InitOrder {
		if nameOf(initializer.Lhs[0]) != v.Parent().Text {
			continue
		}
		value := initializer.Rhs
		if conversion, ok := value.(*ast.CallExpr); ok && s.Info().Types[conversion.Fun].IsType() {
			value = conversion.Args[0]
		}
		return constantText(s, value)
	}
	return "", false
}

func nameOf(variable *types.Var) string { return variable.Pkg().Path() + "." + variable.Name() }
