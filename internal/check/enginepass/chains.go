package enginepass

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// maxArms is the number of arms of a switch or an else-if chain that may meet in one block.
// go/ssa takes time and memory quadratic in that number.
const maxArms = 256

// A chainSplitter nests the arms of long chains in groups, each of which meets in a block of its own.
// It works on copies, since the syntax and its types belong to the host.
type chainSplitter struct {
	pkg     *types.Package
	info    *types.Info
	ownMaps bool
}

// function returns fn itself, or if it may have a long chain a copy that does the same.
func (c *chainSplitter) function(fn *ast.FuncDecl) *ast.FuncDecl {
	arms := 0
	for node := range ast.Preorder(fn.Body) {
		switch node := node.(type) {
		case *ast.CaseClause:
			arms++
		case *ast.IfStmt:
			if node.Else != nil {
				arms++
			}
		}
	}
	if arms <= maxArms {
		return fn
	}
	return &ast.FuncDecl{Recv: fn.Recv, Name: fn.Name, Type: fn.Type, Body: c.block(fn.Body)}
}

func (c *chainSplitter) block(b *ast.BlockStmt) *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: b.Lbrace, List: c.list(b.List), Rbrace: b.Rbrace}
}

func (c *chainSplitter) list(stmts []ast.Stmt) []ast.Stmt {
	copies := make([]ast.Stmt, len(stmts))
	for i, stmt := range stmts {
		copies[i] = c.stmt(stmt)
	}
	return copies
}

// stmt leaves function literals and type switches alone, since their types are looked up by their nodes.
func (c *chainSplitter) stmt(stmt ast.Stmt) ast.Stmt {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return c.block(stmt)
	case *ast.LabeledStmt:
		return &ast.LabeledStmt{Label: stmt.Label, Colon: stmt.Colon, Stmt: c.stmt(stmt.Stmt)}
	case *ast.CaseClause:
		return &ast.CaseClause{Case: stmt.Case, List: stmt.List, Colon: stmt.Colon, Body: c.list(stmt.Body)}
	case *ast.ForStmt:
		loop := *stmt
		loop.Body = c.block(stmt.Body)
		return &loop
	case *ast.RangeStmt:
		loop := *stmt
		loop.Body = c.block(stmt.Body)
		return &loop
	case *ast.IfStmt:
		return c.ifChain(stmt, 1)
	case *ast.SwitchStmt:
		return c.switchChain(*stmt)
	}
	return stmt
}

// ifChain copies a chain from the given arm on, counted from 1.
func (c *chainSplitter) ifChain(stmt *ast.IfStmt, arm int) ast.Stmt {
	link := *stmt
	link.Body = c.block(stmt.Body)
	switch next, chained := stmt.Else.(*ast.IfStmt); {
	case !chained:
		link.Else = c.stmt(stmt.Else)
	case arm%maxArms == 0:
		link.Else = c.group(c.ifChain(next, arm+1))
	default:
		link.Else = c.ifChain(next, arm+1)
	}
	return &link
}

// switchChain makes each further group of cases the default of the one before.
func (c *chainSplitter) switchChain(stmt ast.SwitchStmt) ast.Stmt {
	stmt.Body = c.block(stmt.Body)
	if len(stmt.Body.List) <= maxArms || fallsThrough(stmt.Body) {
		return &stmt
	}
	if stmt.Tag != nil {
		tag, decl := c.declare(c.info.TypeOf(stmt.Tag), stmt.Tag)
		if stmt.Init != nil {
			decl = &ast.BlockStmt{List: []ast.Stmt{stmt.Init, decl}}
		}
		stmt.Init, stmt.Tag = decl, tag
	}
	clauses := stmt.Body.List
	if i := slices.IndexFunc(clauses, func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil }); i >= 0 {
		clauses = slices.Concat(clauses[:i], clauses[i+1:], clauses[i:i+1])
	}
	body := stmt.Body
	for ; len(clauses) > maxArms; clauses = clauses[maxArms:] {
		rest := &ast.SwitchStmt{Tag: stmt.Tag, Body: new(ast.BlockStmt)}
		body.List = slices.Concat(clauses[:maxArms], []ast.Stmt{&ast.CaseClause{Body: []ast.Stmt{c.group(rest)}}})
		body = rest.Body
	}
	body.List = clauses
	return &stmt
}

func fallsThrough(body *ast.BlockStmt) bool {
	for node := range ast.Preorder(body) {
		if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok == token.FALLTHROUGH {
			return true
		}
	}
	return false
}

// group follows the arms with an unused variable, since go/ssa would remove an empty block.
func (c *chainSplitter) group(arms ast.Stmt) ast.Stmt {
	_, filler := c.declare(types.Typ[types.Bool])
	return &ast.BlockStmt{List: []ast.Stmt{arms, filler}}
}

// declare returns a new local variable and its declaration.
func (c *chainSplitter) declare(t types.Type, values ...ast.Expr) (*ast.Ident, ast.Stmt) {
	if !c.ownMaps {
		c.info.Defs, c.info.Uses, c.ownMaps = maps.Clone(c.info.Defs), maps.Clone(c.info.Uses), true
	}
	name := ast.NewIdent("chain")
	variable := types.NewVar(token.NoPos, c.pkg, name.Name, t)
	c.info.Defs[name], c.info.Uses[name] = variable, variable
	spec := &ast.ValueSpec{Names: []*ast.Ident{name}, Values: values}
	return name, &ast.DeclStmt{Decl: &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}}}
}
