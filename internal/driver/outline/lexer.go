package outline

import (
	"go/token"
	"strings"
)

// A kind is a class of tokens. Any other kind is a punctuation character that stands for itself.
type kind byte

const (
	end       kind = 0
	word      kind = 'a' // an identifier or a keyword
	literal   kind = '0'
	semicolon kind = ';' // written, or implied by the end of a line
)

// A lexer splits Go source into just enough tokens to find declarations and the names in them.
// Unlike go/scanner it allocates nothing, and can skip a block without tokenising it.
// It accepts any input: errors are for the parser to find.
type lexer struct {
	src string
	// The current token is src[start:pos].
	kind       kind
	start, pos int
}

func newLexer(src string) lexer {
	l := lexer{src: src, kind: semicolon}
	l.next()
	return l
}

func (l *lexer) text() string { return l.src[l.start:l.pos] }

func (l *lexer) next() {
	src, i := l.src, l.pos
	for i < len(src) {
		c, after := src[i], i+1
		if c == '/' {
			if after = skipComment(src, i); after == i {
				break
			}
		} else if c > ' ' {
			break
		}
		if (c == '\n' || c == '/' && countLines(src[i:after]) > 0) && l.endsStatement() {
			l.kind, l.start, l.pos = semicolon, i, i
			return
		}
		i = after
	}
	l.start = i
	if i == len(src) {
		l.kind, l.pos = end, i
		return
	}
	switch c := src[i]; {
	case '0' <= c && c <= '9':
		for i < len(src) && (inWord[src[i]] || src[i] == '.') {
			i++
		}
		l.kind, l.pos = literal, i
	case inWord[c]:
		for i < len(src) && inWord[src[i]] {
			i++
		}
		l.kind, l.pos = word, i
	case c == '"' || c == '\'' || c == '`':
		l.kind, l.pos = literal, skipQuoted(src, i)
	default:
		l.kind, l.pos = kind(c), i+1
	}
}

// endsStatement reports whether a line end after the current token implies a semicolon.
// It need not be right within function bodies.
func (l *lexer) endsStatement() bool {
	switch l.kind {
	case word:
		return !token.IsKeyword(l.text())
	case literal, ')', ']', '}':
		return true
	}
	return false
}

// skipBlock moves from an opening brace to the one that closes it.
func (l *lexer) skipBlock() {
	src, depth := l.src, 1
	for i := l.pos; i < len(src); {
		if !inBlockSyntax[src[i]] {
			i++
			continue
		}
		switch src[i] {
		case '{':
			depth++
			i++
		case '}':
			if depth--; depth == 0 {
				l.kind, l.start, l.pos = '}', i, i+1
				return
			}
			i++
		case '/':
			i = max(skipComment(src, i), i+1)
		default:
			i = skipQuoted(src, i)
		}
	}
	l.kind, l.start, l.pos = end, len(src), len(src)
}

// skipComment returns the end of the comment that starts at the slash at i, or i if none does.
func skipComment(src string, i int) int {
	switch {
	case strings.HasPrefix(src[i:], "//"):
		if n := strings.IndexByte(src[i:], '\n'); n >= 0 {
			return i + n
		}
	case strings.HasPrefix(src[i:], "/*"):
		if n := strings.Index(src[i+2:], "*/"); n >= 0 {
			return i + n + 4
		}
	default:
		return i
	}
	return len(src)
}

// skipQuoted returns the end of the string or rune literal that starts at i.
func skipQuoted(src string, i int) int {
	quote := src[i]
	if quote == '`' {
		if n := strings.IndexByte(src[i+1:], '`'); n >= 0 {
			return i + n + 2
		}
		return len(src)
	}
	for i++; i < len(src) && src[i] != '\n'; i++ {
		switch src[i] {
		case quote:
			return i + 1
		case '\\':
			i++
		}
	}
	return min(i, len(src))
}

func countLines(s string) int { return strings.Count(s, "\n") }

var inBlockSyntax = [256]bool{'{': true, '}': true, '/': true, '"': true, '\'': true, '`': true}

var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80
	}
	return table
}()
