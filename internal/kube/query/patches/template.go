package patches

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// Hole stands in a template for what is not constant. It is valid inside a JSON string.
const Hole = "\uE000"

// A Template is a string with holes.
type Template struct {
	Text   string
	values []*flow.Value // one for each hole
	// constants are the pieces that the source spells out.
	constants []string
}

// String spells the holes for a message.
func (t Template) String() string { return strings.ReplaceAll(t.Text, Hole, "…") }

// templateOf returns what is known of the string or bytes v.
func templateOf(f *flow.Func, v *flow.Value, under flow.Cond) (t Template) {
	if only := f.Only(v, under); only != nil {
		v = only
	}
	add := func(v *flow.Value) {
		piece := templateOf(f, v, under)
		t.Text, t.values, t.constants = t.Text+piece.Text, append(t.values, piece.values...), append(t.constants, piece.constants...)
	}
	switch {
	case v.Kind == summary.Const && v.Type.Is(summary.Int):
		t.Text = strconv.FormatInt(v.Int, 10)
	case v.Kind == summary.Const && !strings.Contains(v.Text, Hole):
		t.Text, t.constants = v.Text, []string{v.Text}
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

func holeFor(v *flow.Value) Template { return Template{Text: Hole, values: []*flow.Value{v}} }

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func formatted(f *flow.Func, format string, args []*flow.Value, under flow.Cond) (t Template) {
	t.constants = []string{format}
	t.Text = model.FormatVerb.ReplaceAllStringFunc(format, func(verb string) string {
		if verb == "%%" {
			return "%"
		}
		piece := holeFor(args[0])
		if slices.Contains([]string{"%s", "%d", "%v", "%q"}, verb) {
			piece = templateOf(f, args[0], under)
		}
		if args, t.values = args[1:], append(t.values, piece.values...); strings.HasSuffix(verb, "q") {
			return `"` + quoter.Replace(piece.Text) + `"`
		}
		return piece.Text
	})
	return t
}

// LastValue returns the value in the last hole.
func (t Template) LastValue() *flow.Value { return t.values[len(t.values)-1] }

// HasPrefix reports whether t starts with the first n bytes of other, with the same values in their holes.
func (t Template) HasPrefix(other Template, n int) bool {
	holes := strings.Count(other.Text[:n], Hole)
	return strings.HasPrefix(t.Text, other.Text[:n]) && slices.Equal(t.values[:holes], other.values[:holes])
}

// Index returns the array index in the segment that starts at offset, or nil.
func (t Template) Index(f *flow.Func, offset int) *flow.Value {
	segment, _, _ := strings.Cut(t.Text[offset:], "/")
	if n, err := strconv.ParseUint(segment, 10, 31); err == nil {
		return f.Int(int64(n))
	}
	if segment == Hole {
		if v := t.values[strings.Count(t.Text[:offset], Hole)]; v.Type.Is(summary.Int) {
			return v
		}
	}
	return nil
}
