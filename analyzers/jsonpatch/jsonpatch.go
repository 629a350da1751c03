// Package jsonpatch reports RFC 6902 patches that cannot apply as meant.
package jsonpatch

import (
	_ "embed" // for the doc
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the jsonpatch analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:       "jsonpatch",
	Doc:        doc,
	Severity:   rule.Error,
	Categories: []rule.Category{{Name: shift}, {Name: escape}, {Name: missing}, {Name: syntax}},
	Requires:   engine.Requires,
	Run:        func(pass *analysis.Pass) { finding.Check(pass, check) },
})

const (
	shift   = "shift"
	escape  = "escape"
	missing = "missing"
	syntax  = "syntax"
)

// An op is one operation of a patch.
type op struct {
	name string
	path template
	pos  token.Pos
	cond flow.Cond
}

func check(s *finding.Set, f *flow.Func) {
	for _, patch := range patches(s, f) {
		for i, o := range patch {
			for _, judge := range []func(*flow.Func, op, []op) (string, string, finding.Trace){checkSyntax, checkEscape, checkMissing, checkShift} {
				if category, message, trace := judge(f, o, patch[:i]); message != "" {
					s.Add(finding.Finding{Pos: o.pos, Category: category, Message: message, Trace: trace})
					break
				}
			}
		}
	}
}

func checkSyntax(_ *flow.Func, o op, _ []op) (string, string, finding.Trace) {
	switch {
	case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test", hole}, o.name):
		return syntax, fmt.Sprintf("%q is no JSON patch operation, so the patch is rejected; use add, remove, replace, move, copy or test", o.name), nil
	case o.path.text != "" && !strings.HasPrefix(o.path.text, "/") && !strings.HasPrefix(o.path.text, hole):
		return syntax, fmt.Sprintf("the path %s does not start with /, so its first segment is dropped; add the slash", o.path), nil
	}
	return "", "", nil
}

// keyed matches a path into labels or annotations, and captures the map's path and the key.
var keyed = regexp.MustCompile(`^(.*?/(?:metadata/labels|metadata/annotations|matchLabels|nodeSelector))/(.+)$`)

var badTilde = regexp.MustCompile(`~([^01]|$)`)

func checkEscape(f *flow.Func, o op, _ []op) (string, string, finding.Trace) {
	match := keyed.FindStringSubmatch(o.path.text)
	switch {
	case match == nil:
	case strings.Contains(match[2], "/") || badTilde.MatchString(match[2]):
		return escape, fmt.Sprintf("the key in %s is not escaped, so the path names something else; write ~0 for ~ and ~1 for /", o.path), nil
	case match[2] == hole && isOpenKey(f, o.path.values[len(o.path.values)-1], o.cond):
		return escape, fmt.Sprintf("the map's key goes into %s unescaped, which fails for a key such as example.com/name; write ~0 for ~ and ~1 for /", o.path), nil
	}
	return "", "", nil
}

// isOpenKey reports whether v is a key from a range over a map that may hold any.
func isOpenKey(f *flow.Func, v *flow.Value, under flow.Cond) bool {
	if !v.Marked(flow.MapKey) {
		return false
	}
	m := f.Only(v.Args[0], under)
	if m == nil || m.Kind != summary.Fresh {
		return true
	}
	return slices.ContainsFunc(m.Written(), func(entry *flow.Value) bool {
		return entry.Field() == nil && (entry.Args[1].Kind != summary.Const || strings.ContainsAny(entry.Args[1].Text, "/~"))
	})
}

func checkMissing(f *flow.Func, o op, earlier []op) (string, string, finding.Trace) {
	parent := o.path.text
	if match := keyed.FindStringSubmatch(parent); match != nil {
		parent = match[1]
	} else if o.name == "add" {
		parent = parent[:max(strings.LastIndexByte(parent, '/'), 0)]
	}
	if o.name != "add" && o.name != "replace" && o.name != "remove" || parent == "" {
		return "", "", nil
	}
	// The path is safe where an earlier operation adds it.
	under := o.cond
	for _, before := range earlier {
		if before.name != "remove" && (strings.HasPrefix(parent+"/", before.path.text+"/") || strings.Contains(before.path.text, hole)) {
			under = f.And(under, before.cond.Not())
		}
	}
	for _, test := range f.Events {
		if under == bdd.False || test.Kind != flow.Compared {
			continue
		}
		tested := test.Args[0]
		for _, c := range f.Cases(tested, under) {
			if c.Value.Kind == summary.Derived && c.Value.Tag == flow.Length {
				tested = c.Value.Args[0]
			}
		}
		if tested.Kind == summary.Choice && tested.Args[1].Tag == flow.Length {
			tested = tested.Args[1].Args[0]
		}
		if field := f.Only(tested, under); field != nil && wirePath(field) == parent && field.Field().Traits&model.Optional != 0 && f.Implies(under, absent(f, field, test.Time)) {
			return missing, fmt.Sprintf("%s of %s fails, since %s is absent on this branch; add it whole instead", o.name, o.path, parent),
				finding.Trace(nil).At(test.Stand, "this test finds it absent")
		}
	}
	return "", "", nil
}

func absent(f *flow.Func, field *flow.Value, time int) flow.Cond {
	if field.Type.Is(summary.Pointer) {
		return f.Nil(field)
	}
	return f.Empty(field, time)
}

// wirePath returns the JSON pointer of a field within its object, or "" if v is none.
func wirePath(v *flow.Value) string {
	path := v.Path()
	start := slices.IndexFunc(path, func(field *flow.Field) bool { return field.Owner.Has(model.Object) })
	if start < 0 || !model.OfAPI(v.Field()) {
		return ""
	}
	var pointer strings.Builder
	for _, field := range path[start:] {
		if field.JSON != "" {
			pointer.WriteString("/" + field.JSON)
		}
	}
	return pointer.String()
}

func checkShift(f *flow.Func, o op, earlier []op) (string, string, finding.Trace) {
	for i, removal := range slices.Backward(earlier) {
		cut := strings.LastIndexByte(removal.path.text, '/') + 1
		removed := removal.path.index(f, cut)
		if removal.name != "remove" || removed == nil || !o.path.hasPrefix(removal.path, cut) || !f.Overlap(o.cond, removal.cond) {
			continue
		}
		// An insertion between the two puts the indices back, and a test pins them.
		if slices.ContainsFunc(earlier[i+1:], func(between op) bool {
			return between.name != "remove" && between.name != "replace" && between.path.hasPrefix(removal.path, cut)
		}) {
			continue
		}
		used := o.path.index(f, cut)
		if used != nil && o.name != "test" && f.Implies(f.And(o.cond, removal.cond), f.Less(removed, used)) {
			return shift, fmt.Sprintf("%s of %s misses its element, since an earlier remove has shifted the array; go from the highest index down", o.name, o.path),
				finding.Trace(nil).At(removal.pos, "this remove moves each later element down by one")
		}
	}
	return "", "", nil
}
