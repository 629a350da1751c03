package mend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// expr returns e as a value that can be given to want, or if that is nil, as one of its own type.
func (m *mender) expr(e ast.Expr, want types.Type) ast.Expr {
	switch {
	case e == nil:
		return nil
	case m.known(e) && (want == nil || valid(want)):
		m.operands(e)
		return e
	case want == nil:
		m.failed = true
		return e
	case valid(want) && m.condition(e), want == integer && m.length(e):
		return e
	case valid(want) && m.standIns != nil && m.onlyReads(e):
		return m.standIn(e, want)
	}
	return m.call(e, m.parts(e, false), want)
}

// condition mends a comparison or a logical operation from within, so that it stays one.
func (m *mender) condition(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.ParenExpr:
		if !m.condition(e.X) {
			return false
		}
	case *ast.UnaryExpr:
		if e.Op != token.NOT {
			return false
		}
		e.X = m.expr(e.X, boolean)
	case *ast.BinaryExpr:
		var operands types.Type = boolean
		if e.Op.Precedence() > token.EQL.Precedence() {
			return false
		} else if e.Op != token.LAND && e.Op != token.LOR {
			operands = m.commonType(e.X, e.Y)
		}
		e.X, e.Y = m.expr(e.X, operands), m.expr(e.Y, operands)
	default:
		return false
	}
	m.record(e, valueMode, boolean)
	return true
}

// length keeps len of an unknown value a length, which is not negative and decides whether a loop runs.
func (m *mender) length(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok || !m.isBuiltin(call, "len") || len(call.Args) != 1 || m.known(call.Args[0]) {
		return false
	}
	call.Args[0] = m.expr(call.Args[0], sequence)
	m.record(call.Fun, valueMode, m.info.TypeOf(m.call(call, call.Args, integer).Fun))
	m.record(call, valueMode, integer)
	return true
}

// commonType returns a type in which the values can be compared.
func (m *mender) commonType(values ...ast.Expr) types.Type {
	switch i := slices.IndexFunc(values, m.known); {
	case i < 0:
		return integer
	case m.info.Types[values[i]].IsNil():
		return errorType // so that an error that was tested is the one that is returned
	default:
		return types.Default(m.info.TypeOf(values[i]))
	}
}

// values mends the right side of an assignment, which may be one call for several places.
func (m *mender) values(values []ast.Expr, wants []types.Type) []ast.Expr {
	switch {
	case len(values) == len(wants):
		for i := range values {
			values[i] = m.expr(values[i], wants[i])
		}
	case len(values) != 1:
		m.failed = m.failed || len(values) > 0
	case m.known(values[0]) && fits(m.info.TypeOf(values[0]), wants):
		m.operands(values[0])
	default:
		wants = slices.Clone(wants)
		for i := range wants {
			if wants[i] == nil {
				wants[i] = integer
			}
		}
		values[0] = m.call(values[0], m.parts(values[0], false), wants...)
	}
	return values
}

func fits(results types.Type, wants []types.Type) bool {
	tuple, _ := results.(*types.Tuple)
	for i, want := range wants {
		if i >= tuple.Len() || want != nil && valid(want) != valid(tuple.At(i).Type()) {
			return false
		}
	}
	return true
}

// operands mends what is within a known expression.
func (m *mender) operands(e ast.Expr) {
	if tv := m.info.Types[e]; tv.IsType() || tv.Value != nil {
		return
	}
	if operand := operandOf(e); operand != nil {
		m.operands(*operand)
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		m.body(e.Body, m.info.TypeOf(e).Underlying().(*types.Signature))
	case *ast.CompositeLit:
		m.elements(e)
	case *ast.SelectorExpr:
		m.operands(e.X)
	case *ast.BinaryExpr:
		m.operands(e.X)
		m.operands(e.Y)
	case *ast.IndexExpr:
		switch container := m.info.TypeOf(e.X).Underlying().(type) {
		case *types.Signature:
		case *types.Map:
			e.Index = m.expr(e.Index, container.Key())
		default:
			e.Index = m.expr(e.Index, integer)
		}
	case *ast.SliceExpr:
		e.Low, e.High, e.Max = m.expr(e.Low, integer), m.expr(e.High, integer), m.expr(e.Max, integer)
	case *ast.CallExpr:
		m.operands(e.Fun)
		for i, arg := range e.Args {
			if !m.info.Types[arg].IsType() {
				e.Args[i] = m.expr(arg, m.parameter(e, i))
			}
		}
	}
}

// parameter returns the type that an argument is given to, or nil.
func (m *mender) parameter(call *ast.CallExpr, i int) types.Type {
	fun := m.info.Types[call.Fun]
	if _, isTuple := m.info.TypeOf(call.Args[i]).(*types.Tuple); isTuple || fun.Type == nil || fun.IsType() {
		return nil
	}
	signature, _ := fun.Type.Underlying().(*types.Signature)
	if signature == nil {
		return nil
	}
	last := signature.Params().Len() - 1
	if signature.Variadic() && i >= last && !call.Ellipsis.IsValid() {
		if slice, ok := signature.Params().At(last).Type().(*types.Slice); ok {
			return slice.Elem()
		}
	}
	if i > last {
		return nil
	}
	return signature.Params().At(i).Type()
}

func (m *mender) elements(literal *ast.CompositeLit) {
	t := m.info.TypeOf(literal).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	for i := range literal.Elts {
		value, want := &literal.Elts[i], types.Type(nil)
		pair, keyed := (*value).(*ast.KeyValueExpr)
		if keyed {
			value = &pair.Value
		}
		switch t := t.(type) {
		case *types.Struct:
			if keyed {
				want = m.info.TypeOf(pair.Key)
			} else if i < t.NumFields() {
				want = t.Field(i).Type()
			}
			m.failed = m.failed || want == nil
		case *types.Map:
			if want = t.Elem(); keyed {
				pair.Key = m.expr(pair.Key, t.Key())
			}
		case interface{ Elem() types.Type }:
			want, m.failed = t.Elem(), m.failed || keyed && !m.known(pair.Key)
		}
		*value = m.expr(*value, want)
	}
}
