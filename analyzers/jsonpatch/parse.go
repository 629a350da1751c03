package jsonpatch

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

var opensPatch = regexp.MustCompile(`^\s*\[\s*\{\s*"op"\s*:`)

// parse returns the ops of a patch in text, and reports it if it is no JSON. The text is a patch if it
// is declared one, by the patch type beside it, or if it looks like a whole one.
func parse(s *finding.Set, c flow.Case, e *flow.Event, declared bool) (ops []op) {
	if c.Value.Kind != summary.Derived || c.Value.Tag != flow.Mixed && c.Value.Tag != model.Formatted {
		return nil
	}
	t := templateOf(s.Func, c.Value, c.Cond)
	if !declared && (!opensPatch.MatchString(t.text) || !strings.HasSuffix(strings.TrimSpace(t.text), "]")) {
		return nil
	}
	text, values, ok := numberHoles(t)
	if !ok {
		return nil
	}
	var parsed []map[string]any
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		fault := strings.TrimPrefix(err.Error(), "json: ")
		if json.Valid([]byte(text)) {
			fault = "it is no array of operations"
		}
		s.Add(finding.Finding{Pos: locate(s, c.Value, e, -1), Category: syntax, Message: fmt.Sprintf("this is no valid JSON patch, so it is rejected: %s", fault)})
		return nil
	}
	for i, members := range parsed {
		name, _ := members["op"].(string)
		path, isText := members["path"].(string)
		if _, isHole := members["op"].(float64); isHole || strings.Contains(name, hole) {
			name = hole
		}
		if isText {
			o := op{name: name, pos: locate(s, c.Value, e, i), cond: c.Cond}
			o.path.text = numberedHole.ReplaceAllStringFunc(path, func(numbered string) string {
				n, _ := strconv.Atoi(strings.Trim(numbered, hole))
				o.path.values = append(o.path.values, values[n])
				return hole
			})
			ops = append(ops, o)
		}
	}
	return ops
}

var numberedHole = regexp.MustCompile(hole + `\d+` + hole)

// numberHoles makes JSON of a template: a hole in a string gets its number, and one for a value becomes 0.
// It fails if a hole stands anywhere else, where it may be any piece of syntax.
func numberHoles(t template) (text string, values []*flow.Value, ok bool) {
	var out strings.Builder
	var previous rune
	inString, escaped, n := false, false, 0
	for _, r := range t.text {
		switch {
		case string(r) == hole && inString:
			fmt.Fprintf(&out, "%s%d%[1]s", hole, n)
			n++
			continue
		case string(r) == hole && previous == ':':
			r = '0'
			n++
		case string(r) == hole:
			return "", nil, false
		case r == '"' && !escaped:
			inString = !inString
		}
		if escaped = r == '\\' && !escaped; !unicode.IsSpace(r) {
			previous = r
		}
		out.WriteRune(r)
	}
	return out.String(), t.values, n == len(t.values)
}

var opKey = regexp.MustCompile(`"op\\?"`)

// locate returns the place of the index-th op in the source of a text, or else that of the text.
func locate(s *finding.Set, text *flow.Value, e *flow.Event, index int) token.Pos {
	for text.Trail == nil && text.Kind == summary.Derived {
		text = text.Args[0]
	}
	pos := e.Stand
	if text.Tag == model.Formatted {
		pos, text = text.Trail.Site.Pos, text.Args[0]
	}
	if text.Kind != summary.Const {
		return pos
	}
	// A constant has no position, so look for its literal, in the function first.
	scopes := []ast.Node{s.NodeAt(pos), s.Func.SSA.Syntax()}
	for _, scope := range slices.DeleteFunc(scopes, func(node ast.Node) bool { return node == nil }) {
		for node := range ast.Preorder(scope) {
			literal, ok := node.(*ast.BasicLit)
			if !ok || literal.Kind != token.STRING {
				continue
			}
			if value, _ := strconv.Unquote(literal.Value); value == text.Text {
				if keys := opKey.FindAllStringIndex(literal.Value, -1); index >= 0 && index < len(keys) {
					return literal.Pos() + token.Pos(keys[index][0])
				}
				return literal.Pos()
			}
		}
	}
	return pos
}
