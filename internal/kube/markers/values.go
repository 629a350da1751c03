package markers

import (
	"regexp"
	"strconv"
	"strings"
)

// Value reads an argument of any type as controller-gen does, and returns it as encoding/json would.
func Value(text string) (value any, ok bool) {
	p := parser{rest: text}
	value = p.value(true)
	return value, p.done()
}

// List reads a list whose items each have their own type, as those of an enum do.
func List(text string) (items []any, ok bool) {
	p := parser{rest: text}
	items = p.list(false)
	return items, p.done()
}

// Named reads arguments of the form name=text,name=text.
func Named(text string) (arguments map[string]string, ok bool) {
	p, arguments := parser{rest: text}, map[string]string{}
	for more := true; more && !p.failed; more = p.takes(',') {
		name := p.text("=")
		p.expect('=')
		arguments[name] = p.text(delimiters)
	}
	return arguments, p.done()
}

const delimiters = ",;}"

// number leaves out what Go's scanner takes for a faulty octal number.
var number = regexp.MustCompile(`^-?(0[0-7]*|[1-9]\d*|(\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+)$`)

type parser struct {
	rest   string
	failed bool
}

func (p *parser) peek() byte {
	if p.rest = strings.TrimSpace(p.rest); p.rest == "" {
		return 0
	}
	return p.rest[0]
}

func (p *parser) done() bool { return p.peek() == 0 && !p.failed }

func (p *parser) takes(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) expect(c byte) { p.failed = !p.takes(c) || p.failed }

func (p *parser) atQuote() bool { return p.peek() == '"' || p.peek() == '`' }

// text reads a quoted string, or a bare one up to a delimiter outside quotes.
func (p *parser) text(ends string) string {
	if p.atQuote() {
		quoted, err := strconv.QuotedPrefix(p.rest)
		text, _ := strconv.Unquote(quoted)
		p.rest, p.failed = p.rest[len(quoted):], p.failed || err != nil
		return text
	}
	end := 0
	for end < len(p.rest) && strings.IndexByte(ends, p.rest[end]) < 0 {
		quoted, _ := strconv.QuotedPrefix(p.rest[end:])
		end += max(len(quoted), 1)
	}
	text := strings.TrimSpace(p.rest[:end])
	p.rest, p.failed = p.rest[end:], p.failed || text == ""
	return text
}

func (p *parser) value(mayBeList bool) any {
	ahead := *p
	if ahead.takes('{') {
		if ahead.peek() == '}' {
			return p.object()
		}
		if ahead.peek() != '{' {
			if ahead.text(delimiters + ":"); ahead.peek() == ':' {
				return p.object()
			}
		}
		return p.list(true)
	}
	if ahead.text(delimiters); mayBeList && ahead.peek() == ';' {
		return p.list(true)
	}
	quoted := p.atQuote()
	switch text := p.text(delimiters); {
	case !quoted && (text == "true" || text == "false"):
		return text == "true"
	case !quoted && number.MatchString(text):
		n, err := strconv.ParseFloat(text, 64)
		p.failed = p.failed || err != nil
		return n
	default:
		return text
	}
}

// list reads {a,b} or a;b. In a uniform one, a first string makes the rest strings too.
func (p *parser) list(uniform bool) []any {
	braced, separator := p.takes('{'), byte(';')
	if braced {
		separator = ','
	}
	items, allText := []any{}, false
	for more := true; more && !p.failed && p.peek() != '}' && p.peek() != 0; more = p.takes(separator) {
		if allText {
			items = append(items, p.text(delimiters))
			continue
		}
		items = append(items, p.value(false))
		_, isText := items[0].(string)
		allText = uniform && isText
	}
	if braced {
		p.expect('}')
	}
	return items
}

func (p *parser) object() map[string]any {
	members := map[string]any{}
	p.expect('{')
	for more := true; more && !p.failed && p.peek() != '}'; more = p.takes(',') {
		key := p.text(delimiters + ":")
		p.expect(':')
		members[key] = p.value(true)
	}
	p.expect('}')
	return members
}
