package outline

import (
	"go/token"
	"strconv"
	"strings"
)

// Scan returns the outline of a file, which keeps no reference to src.
// If the file has syntax errors, so may the outline, and it may lack declarations.
func Scan(name, src string) File {
	s := scanner{lexer: newLexer(strings.TrimPrefix(src, "\uFEFF")), file: File{Name: name}, line: 1}
	for s.kind != end {
		keyword := token.Lookup(s.text())
		s.next()
		switch keyword {
		case token.IMPORT:
			s.eachSpec(s.importSpec)
		case token.VAR, token.TYPE:
			s.eachSpec(func() { s.decl(keyword) })
		case token.CONST, token.FUNC:
			s.decl(keyword)
		}
	}
	return s.file
}

type scanner struct {
	lexer
	file File
	// line is the line of the offset counted.
	line, counted int
	buffer        []byte
}

// eachSpec calls scan at the start of a lone spec, or of each in a group.
func (s *scanner) eachSpec(scan func()) {
	if s.kind != '(' {
		scan()
		return
	}
	for s.next(); s.kind != ')' && s.kind != end; {
		start := s.start
		if s.kind != semicolon {
			scan()
		}
		if s.start == start {
			s.next()
		}
	}
}

func (s *scanner) importSpec() {
	var name string
	if s.kind == word || s.kind == '.' {
		name = strings.Clone(s.text())
		s.next()
	}
	if path, err := strconv.Unquote(s.text()); err == nil && name != "_" {
		s.file.imports = append(s.file.imports, importSpec{name, strings.Clone(path)})
	}
	s.next()
}

func (s *scanner) decl(keyword token.Token) {
	s.line += countLines(s.src[s.counted:s.start])
	s.counted = s.start
	d := decl{keyword: keyword, line: s.line, column: s.start - strings.LastIndexByte(s.src[:s.start], '\n')}
	d.text = s.declText()
	d.names = declaredNames(keyword, d.text)
	s.file.decls = append(s.file.decls, d)
}

// declText consumes a declaration or spec and returns what importers need of it.
//
// A brace that does not follow "struct" or "interface" opens a function body or a composite
// literal. What is inside has no bearing on any type, except for the length of a [...]T.
func (s *scanner) declText() string {
	var (
		text          = s.buffer[:0]
		copied        = s.start
		depth         int
		previous      string
		countedLength bool
	)
	for s.kind != end && (depth > 0 || s.kind != semicolon && s.kind != ')') {
		text = append(appendSpace(text, s.src[copied:s.start]), s.text()...)
		switch s.kind {
		case '{':
			if previous != "struct" && previous != "interface" && !countedLength {
				s.skipBlock()
				text = append(text, s.text()...)
				break
			}
			depth++
		case '(', '[':
			depth++
		case ']':
			countedLength = countedLength || previous == "."
			depth--
		case ')', '}':
			depth--
		}
		previous, copied = s.text(), s.pos
		s.next()
	}
	s.buffer = text
	return string(text)
}

// appendSpace appends white space that leads to the same line and column as gap, which lies
// between two tokens and may hold comments.
func appendSpace(text []byte, gap string) []byte {
	if len(gap) < len("//") {
		return append(text, gap...)
	}
	lastLine := gap[strings.LastIndexByte(gap, '\n')+1:]
	return appendRepeated(appendRepeated(text, '\n', countLines(gap)), ' ', len(lastLine))
}

func declaredNames(keyword token.Token, text string) []string {
	l := newLexer(text)
	switch {
	case l.kind != '(':
		return nameList(&l, nil)
	case keyword == token.FUNC:
		return []string{receiverType(&l)}
	}
	var names []string
	for depth := 0; l.kind != end; {
		switch l.kind {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		startsSpec := depth == 1 && (l.kind == semicolon || l.kind == '(')
		if l.next(); startsSpec {
			names = nameList(&l, names)
		}
	}
	return names
}

// nameList consumes identifiers separated by commas, and appends them to names.
func nameList(l *lexer, names []string) []string {
	for l.kind == word {
		if l.text() != "_" {
			names = append(names, l.text())
		}
		if l.next(); l.kind != ',' {
			break
		}
		l.next()
	}
	return names
}

// receiverType returns the name of the type in the receiver that starts at the current token.
func receiverType(l *lexer) string {
	var name string
	for ; l.kind != end && l.kind != ')' && l.kind != '['; l.next() {
		if l.kind == word {
			name = l.text()
		}
	}
	return name
}
