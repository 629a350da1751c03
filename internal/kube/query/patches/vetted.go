package patches

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// IsOpenKey reports whether v is a key from a range over a map that may hold any.
func IsOpenKey(f *flow.Func, v *flow.Value, under flow.Cond) bool {
	if !v.Marked(flow.MapKey) || isVetted(f, v, under) {
		return false
	}
	m := f.Only(v.Args[0], under)
	switch {
	case m == nil:
		return true
	case m.Kind != summary.Fresh:
		return m.Root().Kind != summary.Global
	}
	return len(m.Written()) == 0 || slices.ContainsFunc(m.Written(), func(entry *flow.Value) bool {
		return entry.Field() == nil && mayNeedEscaping(entry.Args[1])
	})
}

func mayNeedEscaping(key *flow.Value) bool {
	return key.Marked(flow.MapKey) || key.Kind == summary.Const && Unescaped.MatchString(key.Text)
}

// isVetted reports whether the path to an op has found the key to be a plain one.
func isVetted(f *flow.Func, key *flow.Value, under flow.Cond) bool {
	return slices.ContainsFunc(f.Events, func(e *flow.Event) bool {
		if len(e.Args) != 2 || e.Args[0] != key || e.Args[1].Kind != summary.Const {
			return false
		}
		slash := strings.Contains(e.Args[1].Text, "/")
		if e.Kind == flow.Compared {
			return !slash && f.Implies(under, f.Equal(key, e.Args[1]))
		}
		return e.Kind == flow.Called && slash && strings.HasPrefix(e.Call.Name(), "Contains") && !f.Overlap(under, f.Holds(e.Call.Result))
	})
}

// Unescaped matches what a key must not have in a path.
var Unescaped = regexp.MustCompile(`/|~([^01` + Hole + `]|$)`)

// Owes reports whether a fault is this function's, and not that of the helper that built the op.
func (o Op) Owes(f *flow.Func, isFaulty func(argument string) bool) bool {
	return o.builder == nil || slices.ContainsFunc(o.builder.Args, func(arg *flow.Value) bool {
		return arg.Type.Is(summary.String) && isFaulty(templateOf(f, arg, o.Cond).Text)
	})
}
