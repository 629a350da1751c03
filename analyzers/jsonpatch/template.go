package jsonpatch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// hole stands in a template for what is not constant. It is valid inside a JSON string.
const hole = "\uE000"

// A template is a string with holes.
type template struct {
	text   string
	values []*flow.Value // one for each hole
	// constants are the pieces that the source spells out.
	constants []string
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
		t.text, t.values, t.constants = t.text+piece.text, append(t.values, piece.values...), append(t.constants, piece.constants...)
	}
	switch {
	case v.Kind == summary.Const && v.Type.Is(summary.Int):
		t.text = strconv.FormatInt(v.Int, 10)
	case v.Kind == summary.Const && !strings.Contains(v.Text, hole):
		t.text, t.constants = v.Text, []string{v.Text}
	case v.Kind != summary.Derived:
		return holeFor(v)
	case v.Tag == flow.Concat, v.IsConversion():
		for _, piece := range v.Args {
			add(piece)
		}
	case v.Tag == flow.Formatted && fitsFormat(v.Args):
		return formatted(f, v.Args[0].Text, v.Args[1:], under)
	case v.Tag == flow.Mixed && v.Text == "Appendf" && v.Args[0].Kind == summary.Zero && fitsFormat(v.Args[1:]):
		return formatted(f, v.Args[1].Text, v.Args[2:], under)
	default:
		return holeFor(v)
	}
	return t
}

// fitsFormat reports whether the first argument is a constant format with a verb for each of the others.
func fitsFormat(args []*flow.Value) bool {
	return len(args) > 0 && args[0].Kind == summary.Const && len(model.Verbs(args[0].Text)) == len(args)-1
}

func holeFor(v *flow.Value) template { return template{text: hole, values: []*flow.Value{v}} }

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func formatted(f *flow.Func, format string, args []*flow.Value, under flow.Cond) (t template) {
	t.constants = []string{format}
	t.text = model.FormatVerb.ReplaceAllStringFunc(format, func(verb string) string {
		if verb == "%%" {
			return "%"
		}
		piece := holeFor(args[0])
		if slices.Contains([]string{"%s", "%d", "%v", "%q"}, verb) {
			piece = templateOf(f, args[0], under)
		}
		if args, t.values = args[1:], append(t.values, piece.values...); strings.HasSuffix(verb, "q") {
			return `"` + quoter.Replace(piece.text) + `"`
		}
		return piece.text
	})
	return t
}

func (t template) lastValue() *flow.Value { return t.values[len(t.values)-1] }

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
