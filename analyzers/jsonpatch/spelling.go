package jsonpatch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

var opNames = []string{"add", "remove", "replace", "move", "copy", "test"}

func judgeSyntax(s *finding.Set, p patch, i int) fault {
	o := p.ops[i]
	badName := o.name != hole && !slices.Contains(opNames, o.name)
	badPath := o.path.text != "" && !strings.HasPrefix(o.path.text, "/") && !strings.HasPrefix(o.path.text, hole)
	switch {
	// Logs of file operations have an op and a path too.
	case !p.certain && !slices.ContainsFunc(p.ops, op.isWellFormed) && (!o.hasValue || badName && badPath):
	case badName && o.owes(s.Func, func(text string) bool { return text == o.name }):
		return fault{message: fmt.Sprintf("%q is no JSON patch operation, so the patch is rejected; use add, remove, replace, move, copy or test", o.name)}
	case badPath && o.owes(s.Func, func(text string) bool { return text == o.path.text }):
		return fault{message: fmt.Sprintf("the path %s does not start with /, so its first segment is dropped; add the slash", o.path)}
	}
	return fault{}
}

func (o op) isWellFormed() bool {
	return slices.Contains(opNames, o.name) && strings.HasPrefix(o.path.text, "/")
}

// owes reports whether a fault is this function's, and not that of the helper that built the op.
func (o op) owes(f *flow.Func, isFaulty func(argument string) bool) bool {
	return o.builder == nil || slices.ContainsFunc(o.builder.Args, func(arg *flow.Value) bool {
		return arg.Type.Is(summary.String) && isFaulty(templateOf(f, arg, o.cond).text)
	})
}

// Both match a path into a map whose keys may have a slash, and capture the map's path and the key.
var (
	inMetadata = regexp.MustCompile(`^(.*?/metadata/(?:labels|annotations))/(.+)$`)
	// Other types use these names for structs, so the key must start as a domain does.
	inOtherMap = regexp.MustCompile(`^(.*/(?:matchLabels|nodeSelector|limits|requests|capacity|allocatable))/(` + hole + `|[^/]*\..*)$`)
)

// splitKey returns the path of a map and the key in it, or two empty strings.
func splitKey(path template) (parent, key string) {
	for _, pattern := range []*regexp.Regexp{inMetadata, inOtherMap} {
		if match := pattern.FindStringSubmatch(path.text); match != nil {
			return match[1], match[2]
		}
	}
	return "", ""
}

var unescaped = regexp.MustCompile(`/|~([^01` + hole + `]|$)`)

func judgeEscape(s *finding.Set, p patch, i int) fault {
	o := p.ops[i]
	switch _, key := splitKey(o.path); {
	case unescaped.MatchString(key) && o.owes(s.Func, unescaped.MatchString):
		return fault{message: fmt.Sprintf("the key in %s is not escaped, so the path names something else; write ~0 for ~ and ~1 for /", o.path)}
	case key == hole && isOpenKey(s.Func, o.path.lastValue(), o.cond):
		return fault{message: fmt.Sprintf("the map's key goes into %s unescaped, which fails for a key such as example.com/name; write ~0 for ~ and ~1 for /", o.path)}
	}
	return fault{}
}

// isOpenKey reports whether v is a key from a range over a map that may hold any.
func isOpenKey(f *flow.Func, v *flow.Value, under flow.Cond) bool {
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
	return key.Marked(flow.MapKey) || key.Kind == summary.Const && unescaped.MatchString(key.Text)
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
