package patches

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

var (
	opensOp    = regexp.MustCompile(`^\s*\{\s*("op"\s*:|"path"\s*:.*"op"\s*:)`)
	wholePatch = regexp.MustCompile(`(?s)^\s*\[\s*\{\s*("op"\s*:|"path"\s*:.*"op"\s*:).*\]\s*$`)
)

// written returns the patches that a string or bytes may be.
// A text is a patch if the patch type beside it says so, or if it looks like a whole one.
func written(s query.Scope, v *flow.Value, e *flow.Event) (found []Patch) {
	isString := v.Type.Is(summary.String)
	// A library may take a string for a format or a template.
	if e.Kind == flow.Write || isString && e.Kind == flow.Called && e.Call.Summary == nil || !isText(v) {
		return nil
	}
	declared := !isString && declaresPatch(e)
	if v.Kind == summary.Derived && v.Tag == flow.Mixed && v.Text == "" {
		v = v.Args[0] // a conversion
	}
	for _, c := range s.Func.Cases(v, e.Cond) {
		t := templateOf(s.Func, c.Value, c.Cond)
		if text, ok := initialText(s, c.Value); ok {
			t = Template{Text: text, constants: []string{text}}
		}
		if !declared && (!wholePatch.MatchString(t.Text) || model.FormatVerb.MatchString(t.Text) || strings.Contains(t.Text, "{{")) {
			continue
		}
		places := locate(s, t, e)
		ops, err := parse(t, places, c.Cond, e.Time)
		found = append(found, Patch{Ops: ops, use: e, Certain: true, Invalid: err, Pos: places.text})
	}
	return found
}

// isText keeps the many values that nothing is known about from being looked at.
func isText(v *flow.Value) bool {
	return v.Kind == summary.Const || v.Kind == summary.Derived || v.Kind == summary.Choice || v.Root().Kind == summary.Global
}

// fragment returns the op that a string is, for patches that are joined from a list.
func fragment(s query.Scope, c flow.Case, e *flow.Event) []Op {
	t := templateOf(s.Func, c.Value, c.Cond)
	if !opensOp.MatchString(t.Text) {
		return nil
	}
	t.Text = "[" + t.Text + "]"
	ops, _ := parse(t, locate(s, t, e), c.Cond, e.Time) // the rest may be in another piece
	return ops
}

// parse returns no ops and no error for a text whose holes leave its syntax open.
func parse(t Template, places places, cond flow.Cond, time int) (ops []Op, err error) {
	text, ok := numberHoles(t)
	if !ok {
		return nil, nil
	}
	var parsed []map[string]any
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		if json.Valid([]byte(text)) {
			return nil, errors.New("it is no array of operations")
		}
		return nil, err
	}
	for i, members := range parsed {
		member := func(name string) Template {
			switch text := members[name].(type) {
			case string:
				return t.restore(text)
			case float64:
				return holeFor(new(flow.Value))
			}
			return Template{}
		}
		ops = append(ops, Op{Name: opName(member("op").Text), Path: member("path"), From: member("from"), Pos: places.op(i), Cond: cond, time: time})
	}
	return ops, nil
}

// numberHoles makes JSON of a template: a hole in a string gets its number, and one for a value becomes 0.
// It fails if a hole stands anywhere else, where it may be any piece of syntax.
func numberHoles(t Template) (string, bool) {
	var out strings.Builder
	var previous, beforeThat rune
	inString, escaped, n := false, false, 0
	for _, r := range t.Text {
		switch {
		case string(r) == Hole && inString:
			fmt.Fprintf(&out, "%s%d%[1]s", Hole, n)
			n++
			continue
		case string(r) == Hole && (previous == ':' || previous == '[' && beforeThat == ':'):
			r = '0'
			n++
		case string(r) == Hole:
			return "", false
		case r == '"' && !escaped:
			inString = !inString
		}
		if escaped = r == '\\' && !escaped; !unicode.IsSpace(r) {
			previous, beforeThat = r, previous
		}
		out.WriteRune(r)
	}
	return out.String(), n == len(t.values)
}

var numberedHole = regexp.MustCompile(Hole + `\d+` + Hole)

// restore returns the template of a string from the JSON that numberHoles has made of t.
func (t Template) restore(text string) (part Template) {
	part.Text = numberedHole.ReplaceAllStringFunc(text, func(numbered string) string {
		n, _ := strconv.Atoi(strings.Trim(numbered, Hole))
		part.values = append(part.values, t.values[n])
		return Hole
	})
	return part
}
