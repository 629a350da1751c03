package main

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// replace puts text in the place of a range, and then the range's line breaks.
func (c *code) replace(start, end token.Pos, text string) edit {
	return edit{start: c.lines.Offset(start), end: c.lines.Offset(end), text: text + strings.Repeat("\n", c.line(end)-c.line(start))}
}

func (c *code) insert(at token.Pos, text string) edit { return c.replace(at, at, text) }

// oneLine returns the source of a range without its line breaks and comments.
func (c *code) oneLine(start, end token.Pos) string {
	source := c.content[c.lines.Offset(start):c.lines.Offset(end)]
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var words []string
	for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
		words = append(words, cmp.Or(strings.TrimSpace(text), kind.String()))
	}
	return strings.TrimSuffix(strings.Join(words, " "), " ;")
}

// unwrap puts prefix(inner) in the place of outer. The line breaks go after the parenthesis, where they end no statement.
func (c *code) unwrap(outer, inner ast.Expr, prefix string) []edit {
	before, after := c.replace(outer.Pos(), inner.Pos(), prefix+"("), c.replace(inner.End(), outer.End(), "")
	before.text, after.text = before.text+after.text, ")"
	return []edit{before, after}
}

// drop takes a statement out from start on.
func (c *code) drop(statement ast.Stmt, start token.Pos) edit {
	return c.replace(start, statement.End(), c.keepInUse(statement, start))
}

// keepInUse returns statements that use the variables from outside a node which it names from start on.
func (c *code) keepInUse(within ast.Node, start token.Pos) string {
	var uses []string
	for node := range ast.Preorder(within) {
		id, _ := node.(*ast.Ident)
		v, ok := c.Uses[id].(*types.Var)
		if ok && id.Pos() >= start && v.Kind() == types.LocalVar && v.Pos() < within.Pos() && !slices.Contains(uses, "_ = "+id.Name) {
			uses = append(uses, "_ = "+id.Name)
		}
	}
	return strings.Join(uses, "; ")
}

func (c *code) importUses(syntax *ast.File) []importUse {
	offsets := map[types.Object][]int{}
	for node := range ast.Preorder(syntax) {
		id, _ := node.(*ast.Ident)
		if name, ok := c.Uses[id].(*types.PkgName); ok {
			offsets[name] = append(offsets[name], c.lines.Offset(id.Pos()))
		}
	}
	var imports []importUse
	for _, spec := range syntax.Imports {
		if uses := offsets[c.PkgNameOf(spec)]; len(uses) > 0 {
			imports = append(imports, importUse{uses, c.replace(spec.Pos(), spec.Path.Pos(), "_ ")})
		}
	}
	return imports
}
