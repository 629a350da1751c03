package jsonpatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

var (
	opensOp    = regexp.MustCompile(`^\s*\{\s*("op"\s*:|"path"\s*:.*"op"\s*:)`)
	wholePatch = regexp.MustCompile(`(?s)^\s*\[\s*\{\s*("op"\s*:|"path"\s*:.*"op"\s*:).*\]\s*$`)
)

// written returns the patches that a string or bytes may be, and reports those that are no JSON.
// A text is a patch if the patch type beside it says so, or if it looks like a whole one.
func written(s *finding.Set, v *flow.Value, e *flow.Event) (found []patch) {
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
			t = template{text: text, constants: []string{text}}
		}
		if !declared && (!wholePatch.MatchString(t.text) || model.FormatVerb.MatchString(t.text) || strings.Contains(t.text, "{{")) {
			continue
		}
		places := locate(s, t, e)
		ops, err := parse(t, places, c.Cond, e.Time)
		if err != nil {
			s.Add(finding.Finding{Pos: places.text, Category: syntax, Message: fmt.Sprintf("this is no valid JSON patch, so it is rejected: %v", err)})
		}
		found = append(found, patch{ops: ops, use: e, certain: true})
	}
	return found
}

// isText keeps the many values that nothing is known about from being looked at.
func isText(v *flow.Value) bool {
	return v.Kind == summary.Const || v.Kind == summary.Derived || v.Kind == summary.Choice || v.Root().Kind == summary.Global
}

// fragment returns the op that a string is, for patches that are joined from a list.
func fragment(s *finding.Set, c flow.Case, e *flow.Event) []op {
	t := templateOf(s.Func, c.Value, c.Cond)
	if !opensOp.MatchString(t.text) {
		return nil
	}
	t.text = "[" + t.text + "]"
	ops, _ := parse(t, locate(s, t, e), c.Cond, e.Time) // the rest may be in another piece
	return ops
}

// parse returns no ops and no error for a text whose holes leave its syntax open.
func parse(t template, places places, cond flow.Cond, time int) (ops []op, err error) {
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
		member := func(name string) template {
			switch text := members[name].(type) {
			case string:
				return t.restore(text)
			case float64:
				return holeFor(new(flow.Value))
			}
			return template{}
		}
		ops = append(ops, op{name: opName(member("op").text), path: member("path"), from: member("from"), pos: places.op(i), cond: cond, time: time})
	}
	return ops, nil
}

// numberHoles makes JSON of a template: a hole in a string gets its number, and one for a value becomes 0.
// It fails if a hole stands anywhere else, where it may be any piece of syntax.
func numberHoles(t template) (string, bool) {
	var out strings.Builder
	var previous, beforeThat rune
	inString, escaped, n := false, false, 0
	for _, r := range t.text {
		switch {
		case string(r) == hole && inString:
			fmt.Fprintf(&out, "%s%d%[1]s", hole, n)
			n++
			continue
		case string(r) == hole && (previous == ':' || previous == '[' && beforeThat == ':'):
			r = '0'
			n++
		case string(r) == hole:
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

var numberedHole = regexp.MustCompile(hole + `\d+` + hole)

// restore returns the template of a string from the JSON that numberHoles has made of t.
func (t template) restore(text string) (part template) {
	part.text = numberedHole.ReplaceAllStringFunc(text, func(numbered string) string {
		n, _ := strconv.Atoi(strings.Trim(numbered, hole))
		part.values = append(part.values, t.values[n])
		return hole
	})
	return part
}
