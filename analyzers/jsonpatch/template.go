package jsonpatch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// hole stands in a template for what is not constant. It is valid inside a JSON string.
const hole = "\uE000"

// A template is a string with holes.
type template struct {
	text   string
	values []*flow.Value // one for each hole
}

// String spells the holes for a message.
func (t template) String() string { return strings.ReplaceAll(t.text, hole, "…") }

// templateOf returns what is known of the string or bytes v.
func templateOf(f *flow.Func, v *flow.Value, under flow.Cond) (t template) {
	if only := f.Only(v, under); only != nil {
		v = only
	}
	add := func(v *flow.Value) {
		piece := templateOf(f, v, under)
		t.text, t.values = t.text+piece.text, append(t.values, piece.values...)
	}
	switch {
	case v.Kind == summary.Const && v.Type.Is(summary.Int):
		t.text = strconv.FormatInt(v.Int, 10)
	case v.Kind == summary.Const:
		t.text = v.Text
	case v.Kind != summary.Derived:
		return template{hole, []*flow.Value{v}}
	case v.Tag == flow.Concat, v.Tag == flow.Mixed && v.Text == "" && len(v.Args) == 1:
		for _, piece := range v.Args {
			add(piece)
		}
	case v.Tag == model.Formatted && v.Args[0].Kind == summary.Const && len(model.Verbs(v.Args[0].Text)) == len(v.Args)-1:
		args := v.Args[1:]
		t.text = model.FormatVerb.ReplaceAllStringFunc(v.Args[0].Text, func(verb string) string {
			if verb == "%%" {
				return "%"
			}
			piece := template{hole, args[:1]}
			if strings.Contains("%s %d %v %q", verb) {
				piece = templateOf(f, args[0], under)
			}
			if args, t.values = args[1:], append(t.values, piece.values...); verb == "%q" {
				return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(piece.text) + `"`
			}
			return piece.text
		})
	default:
		return template{hole, []*flow.Value{v}}
	}
	return t
}

// hasPrefix reports whether t starts with the first n bytes of other, with the same values in their holes.
func (t template) hasPrefix(other template, n int) bool {
	holes := strings.Count(other.text[:n], hole)
	return strings.HasPrefix(t.text, other.text[:n]) && slices.Equal(t.values[:holes], other.values[:holes])
}

// index returns the array index in the segment that starts at offset, or nil.
func (t template) index(f *flow.Func, offset int) *flow.Value {
	segment, _, _ := strings.Cut(t.text[offset:], "/")
	if n, err := strconv.ParseUint(segment, 10, 31); err == nil {
		return f.Int(int64(n))
	}
	if segment == hole {
		if v := t.values[strings.Count(t.text[:offset], hole)]; v.Type.Is(summary.Int) {
			return v
		}
	}
	return nil
}
