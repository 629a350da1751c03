package suppress

import (
	"go/ast"
	"go/token"
)

// A layout knows where the code of a file is. Its lines are physical ones, whatever //line says.
type layout struct {
	file    *ast.File
	tokens  *token.File
	hasCode map[int]bool
}

func newLayout(fset *token.FileSet, file *ast.File) *layout {
	l := &layout{file: file, tokens: fset.File(file.FileStart), hasCode: map[int]bool{}}
	ast.Inspect(file, func(n ast.Node) bool {
		if _, isComment := n.(*ast.CommentGroup); n == nil || isComment {
			return false
		}
		l.hasCode[l.line(n.Pos())] = true
		l.hasCode[l.line(n.End()-1)] = true
		return true
	})
	return l
}

func (l *layout) line(pos token.Pos) int { return l.tokens.PositionFor(pos, false).Line }

// scope returns the first and last position that a directive covers.
func (l *layout) scope(group *ast.CommentGroup, comment *ast.Comment) (from, to token.Pos) {
	line := l.line(comment.Pos())
	if line <= l.line(l.file.Package) {
		return l.file.FileStart, l.file.FileEnd
	}
	if !l.hasCode[line] {
		// More comments may stand between a directive and its code.
		line = l.line(group.End()) + 1
	}
	for _, decl := range l.file.Decls {
		if isFunction(decl) && l.line(decl.Pos()) == line {
			return decl.Pos(), decl.End()
		}
	}
	switch last := l.tokens.LineCount(); {
	case line > last:
		return l.file.FileEnd, l.file.FileEnd
	case line == last:
		return l.tokens.LineStart(line), l.file.FileEnd
	default:
		return l.tokens.LineStart(line), l.tokens.LineStart(line+1) - 1
	}
}

// isFunction also holds for "var f = func() { ... }".
func isFunction(decl ast.Decl) bool {
	general, ok := decl.(*ast.GenDecl)
	if !ok {
		return true
	}
	if general.Tok != token.VAR || general.Lparen.IsValid() {
		return false
	}
	values := general.Specs[0].(*ast.ValueSpec).Values
	if len(values) != 1 {
		return false
	}
	_, ok = values[0].(*ast.FuncLit)
	return ok
}
