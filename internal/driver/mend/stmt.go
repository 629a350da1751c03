package mend

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
)

func (m *mender) stmts(list []ast.Stmt) {
	for i := range list {
		list[i] = m.stmt(list[i])
	}
}

func (m *mender) stmt(s ast.Stmt) ast.Stmt {
	switch s := s.(type) {
	case *ast.BlockStmt:
		m.stmts(s.List)
	case *ast.LabeledStmt:
		s.Stmt = m.stmt(s.Stmt)
	case *ast.ExprStmt:
		s.X = m.effect(s.X)
	case *ast.GoStmt:
		s.Call = m.effect(s.Call).(*ast.CallExpr)
	case *ast.DeferStmt:
		s.Call = m.effect(s.Call).(*ast.CallExpr)
	case *ast.AssignStmt:
		return m.assignment(s)
	case *ast.IncDecStmt:
		if !m.known(s.X) {
			return m.change(s, s.X, nil)
		}
		m.operands(s.X)
	case *ast.SendStmt:
		return m.send(s)
	case *ast.DeclStmt:
		m.declaration(s.Decl.(*ast.GenDecl))
	case *ast.ReturnStmt:
		var wants []types.Type
		for result := range m.signature.Results().Variables() {
			wants = append(wants, result.Type())
		}
		s.Results = m.values(s.Results, wants)
	case *ast.IfStmt:
		s.Init, s.Cond, s.Else = m.stmt(s.Init), m.expr(s.Cond, boolean), m.stmt(s.Else)
		m.stmts(s.Body.List)
	case *ast.ForStmt:
		s.Init, s.Cond, s.Post = m.stmt(s.Init), m.expr(s.Cond, boolean), m.stmt(s.Post)
		m.stmts(s.Body.List)
	case *ast.RangeStmt:
		m.rangeLoop(s)
	case *ast.SwitchStmt:
		m.valueSwitch(s)
	case *ast.TypeSwitchStmt:
		m.typeSwitch(s)
	case *ast.SelectStmt:
		m.stmts(s.Body.List)
	case *ast.CommClause:
		m.communication(s)
	}
	return s
}

// neverReturns matches the names that libraries give to functions that end the program.
var neverReturns = regexp.MustCompile(`(^|\.)(Fatal|Panic|Exit)\w*$`)

// effect mends an expression whose value is dropped.
func (m *mender) effect(e ast.Expr) ast.Expr {
	if m.known(e) {
		m.operands(e)
		return e
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || !m.isBuiltin(call, "panic") && !neverReturns.MatchString(types.ExprString(call.Fun)) {
		return m.call(e, m.parts(e, false))
	}
	name := &ast.Ident{NamePos: e.Pos(), Name: "panic"}
	stop := m.call(e, []ast.Expr{m.call(e, m.parts(e, false), anyType)})
	m.info.Uses[name] = types.Universe.Lookup(name.Name)
	m.record(name, valueMode, m.info.TypeOf(stop.Fun))
	stop.Fun = name
	return stop
}

// change stands for a statement that changes an unknown place.
func (m *mender) change(s ast.Stmt, place, value ast.Expr) ast.Stmt {
	parts := m.parts(place, true)
	if value != nil {
		parts = append(parts, m.parts(value, false)...)
	}
	return &ast.ExprStmt{X: m.call(s, parts)}
}

func (m *mender) assignment(s *ast.AssignStmt) ast.Stmt {
	wants := make([]types.Type, len(s.Lhs))
	for i, place := range s.Lhs {
		name, isName := place.(*ast.Ident)
		switch t := m.info.TypeOf(place); {
		case isName && name.Name == "_":
			if len(s.Rhs) == len(s.Lhs) && !m.known(s.Rhs[i]) {
				wants[i] = types.Typ[types.Invalid]
			}
		case isName && valid(t):
			wants[i] = t
		case m.known(place):
			wants[i] = t
			m.operands(place)
		case len(s.Lhs) == 1:
			return m.change(s, place, s.Rhs[0])
		case isName:
			s.Lhs[i], wants[i], m.changed = &ast.Ident{NamePos: name.NamePos, Name: "_"}, types.Typ[types.Invalid], true
		default:
			// The place is within what an unknown call returns.
			t = types.Typ[types.Invalid]
			s.Lhs[i], wants[i] = &ast.StarExpr{Star: place.Pos(), X: m.call(place, m.parts(place, true), types.NewPointer(t))}, t
			m.record(s.Lhs[i], variableMode, t)
		}
	}
	s.Rhs = m.values(s.Rhs, wants)
	return s
}

func (m *mender) send(s *ast.SendStmt) ast.Stmt {
	if !m.known(s.Chan) {
		return m.change(s, s.Chan, s.Value)
	}
	var want types.Type
	if channel, ok := m.info.TypeOf(s.Chan).Underlying().(*types.Chan); ok {
		want = channel.Elem()
	}
	s.Chan, s.Value = m.expr(s.Chan, nil), m.expr(s.Value, want)
	return s
}

func (m *mender) declaration(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR {
			var wants []types.Type
			for _, name := range spec.Names {
				wants = append(wants, m.info.TypeOf(name))
			}
			spec.Values = m.values(spec.Values, wants)
		}
	}
}

func (m *mender) rangeLoop(s *ast.RangeStmt) {
	if m.known(s.X) {
		m.operands(s.X)
	} else {
		// Nothing is left that uses the variables, since they have no type.
		m.failed = m.failed || s.Tok == token.ASSIGN
		s.X, s.Key, s.Value, s.Tok = m.expr(s.X, sequence), nil, nil, token.ILLEGAL
	}
	m.stmts(s.Body.List)
}

func (m *mender) valueSwitch(s *ast.SwitchStmt) {
	var want types.Type = boolean
	if s.Init = m.stmt(s.Init); s.Tag != nil {
		values := []ast.Expr{s.Tag}
		for _, clause := range s.Body.List {
			values = append(values, clause.(*ast.CaseClause).List...)
		}
		want = m.commonType(values...)
		s.Tag = m.expr(s.Tag, want)
	}
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		m.values(clause.List, slices.Repeat([]types.Type{want}, len(clause.List)))
		m.stmts(clause.Body)
	}
}

func (m *mender) typeSwitch(s *ast.TypeSwitchStmt) {
	s.Init = m.stmt(s.Init)
	for n := range ast.Preorder(s.Assign) {
		if assertion, ok := n.(*ast.TypeAssertExpr); ok {
			assertion.X = m.expr(assertion.X, nil)
			break
		}
	}
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		for _, t := range clause.List {
			if m.info.Types[t].Type == nil {
				m.record(t, typeMode, types.Typ[types.Invalid])
			}
		}
		m.stmts(clause.Body)
	}
}

// communication makes a case of a select that has anything unknown receive from an unknown channel.
func (m *mender) communication(clause *ast.CommClause) {
	m.stmts(clause.Body)
	before := m.changed
	m.changed = false
	if clause.Comm = m.stmt(clause.Comm); m.changed {
		channel := types.NewChan(types.RecvOnly, integer)
		receive := &ast.UnaryExpr{OpPos: clause.Comm.Pos(), Op: token.ARROW, X: m.call(clause.Comm, nil, channel)}
		m.record(receive, valueMode, integer)
		clause.Comm, clause.Body = &ast.ExprStmt{X: receive}, append([]ast.Stmt{clause.Comm}, clause.Body...)
	}
	m.changed = m.changed || before
}
