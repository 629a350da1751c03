package jsonpatch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/kube/query/patches"
)

func judgeSyntax(s *finding.Set, p patches.Patch, i int) fault {
	o := p.Ops[i]
	badName := o.Name != patches.Hole && !o.HasKnownName()
	badPath := o.Path.Text != "" && !strings.HasPrefix(o.Path.Text, "/") && !strings.HasPrefix(o.Path.Text, patches.Hole)
	switch {
	// Logs of file operations have an op and a path too.
	case !p.Certain && !slices.ContainsFunc(p.Ops, isWellFormed) && (!o.HasValue || badName && badPath):
	case badName && o.Owes(s.Func, func(text string) bool { return text == o.Name }):
		return fault{message: fmt.Sprintf("%q is no JSON patch operation, so the patch is rejected; use add, remove, replace, move, copy or test", o.Name)}
	case badPath && o.Owes(s.Func, func(text string) bool { return text == o.Path.Text }):
		return fault{message: fmt.Sprintf("the path %s does not start with /, so its first segment is dropped; add the slash", o.Path)}
	}
	return fault{}
}

// Both match a path into a map whose keys may have a slash, and capture the map's path and the key.
var (
	inMetadata = regexp.MustCompile(`^(.*?/metadata/(?:labels|annotations))/(.+)$`)
	// Other types use these names for structs, so the key must start as a domain does.
	inOtherMap = regexp.MustCompile(`^(.*/(?:matchLabels|nodeSelector|limits|requests|capacity|allocatable))/(` + patches.Hole + `|[^/]*\..*)$`)
)

// splitKey returns the path of a map and the key in it, or two empty strings.
func splitKey(path patches.Template) (parent, key string) {
	for _, pattern := range []*regexp.Regexp{inMetadata, inOtherMap} {
		if match := pattern.FindStringSubmatch(path.Text); match != nil {
			return match[1], match[2]
		}
	}
	return "", ""
}

func judgeEscape(s *finding.Set, p patches.Patch, i int) fault {
	o := p.Ops[i]
	switch _, key := splitKey(o.Path); {
	case patches.Unescaped.MatchString(key) && o.Owes(s.Func, patches.Unescaped.MatchString):
		return fault{message: fmt.Sprintf("the key in %s is not escaped, so the path names something else; write ~0 for ~ and ~1 for /", o.Path)}
	case key == patches.Hole && patches.IsOpenKey(s.Func, o.Path.LastValue(), o.Cond):
		return fault{message: fmt.Sprintf("the map's key goes into %s unescaped, which fails for a key such as example.com/name; write ~0 for ~ and ~1 for /", o.Path)}
	}
	return fault{}
}

func isWellFormed(o patches.Op) bool {
	return o.HasKnownName() && strings.HasPrefix(o.Path.Text, "/")
}
