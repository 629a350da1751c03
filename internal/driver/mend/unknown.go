package mend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
)

var (
	boolean   = types.Typ[types.Bool]
	integer   = types.Typ[types.Int]
	sequence  = types.NewSlice(integer)
	errorType = types.Universe.Lookup("error").Type()
	anyType   = types.Universe.Lookup("any").Type()
	// These have the modes that only the type checker can give.
	valueMode, _    = types.Eval(token.NewFileSet(), nil, token.NoPos, "new(int)")
	variableMode, _ = types.Eval(token.NewFileSet(), nil, token.NoPos, "*new(int)")
	typeMode, _     = types.Eval(token.NewFileSet(), nil, token.NoPos, "int")
)

func (m *mender) record(e ast.Expr, mode types.TypeAndValue, t types.Type) {
	mode.Type = t
	m.info.Types[e], m.changed = mode, true
}

func valid(t types.Type) bool { return t != nil && t.Underlying() != types.Typ[types.Invalid] }

// known reports whether e has a type, and so have the operands that decide what it does.
func (m *mender) known(e ast.Expr) bool {
	tv := m.info.Types[e]
	if !valid(tv.Type) || tv.Value != nil && tv.Value.Kind() == constant.Unknown {
		return false
	}
	if tv.IsType() || tv.Value != nil {
		return true
	}
	switch e := e.(type) {
	case *ast.SelectorExpr:
		return m.info.Selections[e] == nil || m.known(e.X)
	case *ast.BinaryExpr:
		return m.known(e.X) && m.known(e.Y)
	case *ast.CallExpr:
		return m.knownCall(e)
	}
	operand := operandOf(e)
	return operand == nil || m.known(*operand)
}

func (m *mender) knownCall(call *ast.CallExpr) bool {
	if m.info.Types[call.Fun].IsType() {
		return len(call.Args) == 1 && m.known(call.Args[0])
	}
	if m.info.Types[call.Fun].IsBuiltin() {
		return true
	}
	if !m.known(call.Fun) {
		return false
	}
	signature, ok := m.info.TypeOf(call.Fun).Underlying().(*types.Signature)
	return !ok || signature.TypeParams().Len() == 0 && (len(call.Args) != 1 || signature.Params().Len() == 1 || signature.Variadic() && signature.Params().Len() == 2 || m.known(call.Args[0]))
}

// operandOf returns the place of the one operand that e is made from, or nil.
func operandOf(e ast.Expr) *ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return &e.X
	case *ast.StarExpr:
		return &e.X
	case *ast.UnaryExpr:
		return &e.X
	case *ast.IndexExpr:
		return &e.X
	case *ast.SliceExpr:
		return &e.X
	case *ast.TypeAssertExpr:
		return &e.X
	}
	return nil
}

// parts returns the largest known values within e. Where e may change, they are addresses.
func (m *mender) parts(e ast.Expr, mayChange bool) (parts []ast.Expr) {
	ast.Inspect(e, func(n ast.Node) bool {
		part, ok := n.(ast.Expr)
		if !ok {
			return false
		}
		tv := m.info.Types[part]
		if tv.IsType() || tv.IsNil() || tv.Value != nil {
			return false
		}
		if unary, ok := part.(*ast.UnaryExpr); ok && unary.Op == token.AND && !m.known(part) {
			parts = append(parts, m.parts(unary.X, true)...)
			return false
		}
		if !m.known(part) || !isSingle(tv) {
			_, isLiteral := part.(*ast.FuncLit)
			m.failed = m.failed || isLiteral
			return true
		}
		if part = m.expr(part, nil); mayChange && tv.Addressable() {
			part = &ast.UnaryExpr{OpPos: part.Pos(), Op: token.AND, X: part}
			m.record(part, valueMode, types.NewPointer(tv.Type))
		}
		parts = append(parts, part)
		return false
	})
	return parts
}

func isSingle(tv types.TypeAndValue) bool {
	signature, _ := tv.Type.(*types.Signature)
	_, isTuple := tv.Type.(*types.Tuple)
	return tv.IsValue() && !isTuple && (signature == nil || signature.TypeParams().Len() == 0)
}

// call returns a call of a new unknown function, in the place of a node.
func (m *mender) call(at ast.Node, args []ast.Expr, results ...types.Type) *ast.CallExpr {
	tuple := func(all []types.Type) *types.Tuple {
		var vars []*types.Var
		for _, t := range all {
			vars = append(vars, types.NewParam(token.NoPos, m.unknown, "", t))
		}
		return types.NewTuple(vars...)
	}
	var params []types.Type
	for _, arg := range args {
		params = append(params, types.Default(m.info.TypeOf(arg)))
	}
	signature := types.NewSignatureType(nil, nil, nil, tuple(params), tuple(results), false)
	function := types.NewFunc(token.NoPos, m.unknown, "Code"+strconv.Itoa(m.unknown.Scope().Len()), signature)
	m.unknown.Scope().Insert(function)

	name := &ast.Ident{NamePos: at.Pos(), Name: "?"}
	call := &ast.CallExpr{Fun: name, Lparen: at.Pos(), Args: args, Rparen: at.End() - 1}
	m.info.Uses[name] = function
	m.record(name, valueMode, signature)
	if m.record(call, valueMode, signature.Results()); len(results) == 1 {
		m.record(call, valueMode, results[0])
	}
	return call
}

// standIn returns a variable that is the same for each expression with e's text in the function.
// Otherwise two tests of one thing could disagree, and give a path that the program does not have.
func (m *mender) standIn(e ast.Expr, t types.Type) ast.Expr {
	text := types.ExprString(e)
	key := text + " " + t.String()
	if m.standIns[key] == nil {
		name := &ast.Ident{NamePos: e.Pos(), Name: text}
		m.standIns[key] = types.NewVar(e.Pos(), m.unknown, text, t)
		m.standIns[key].SetKind(types.LocalVar)
		m.info.Defs[name] = m.standIns[key]
		m.prologue = append(m.prologue, &ast.AssignStmt{Lhs: []ast.Expr{name}, TokPos: e.Pos(), Tok: token.DEFINE, Rhs: []ast.Expr{m.call(e, nil, t)}})
	}
	name := &ast.Ident{NamePos: e.Pos(), Name: text}
	m.info.Uses[name] = m.standIns[key]
	m.record(name, variableMode, t)
	return name
}

// onlyReads reports whether e, which is unknown, calls no known function, and gives no unknown one a known value.
func (m *mender) onlyReads(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.CompositeLit:
			return false
		case *ast.UnaryExpr:
			if n.Op == token.AND || n.Op == token.ARROW {
				return false
			}
		case *ast.CallExpr:
			for inner := range ast.Preorder(n) {
				if part, ok := inner.(ast.Expr); ok && m.known(part) && m.info.Types[part].IsValue() && m.info.Types[part].Value == nil && !m.isBuiltin(n, "len") {
					return false
				}
			}
		}
	}
	return true
}

func (m *mender) isBuiltin(call *ast.CallExpr, name string) bool {
	id, _ := ast.Unparen(call.Fun).(*ast.Ident)
	return id != nil && m.info.Uses[id] == types.Universe.Lookup(name)
}
