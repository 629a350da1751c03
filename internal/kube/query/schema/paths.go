package schema

import (
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

var pathArguments = []struct {
	marker, argument string
	use              Use
}{
	{"kubebuilder:printcolumn", "JSONPath", Column},
	{"kubebuilder:selectablefield", "JSONPath", Selectable},
	{"kubebuilder:subresource:scale", "specpath", ScaleSpec},
	{"kubebuilder:subresource:scale", "statuspath", ScaleStatus},
	{"kubebuilder:subresource:scale", "selectorpath", ScaleStatus},
}

func (r *reader) checkPaths(resource types.Object, list []markers.Marker) {
	for _, marker := range list {
		for _, p := range pathArguments {
			rest, isMarker := markers.Arguments(marker.Text, p.marker)
			if !isMarker {
				continue
			}
			arguments, ok := markers.Named(rest)
			path := arguments[p.argument]
			if !ok || path == "" {
				continue
			}
			if reason, at := r.follow(r.node(resource.Type(), resource, nil), path); reason != "" {
				r.faults = append(r.faults, Fault{marker.Comment, p.use, path, reason, at.Pos()})
				break
			}
		}
	}
}

// The steps of a JSONPath. After any other, such as a wildcard, nothing is known.
var (
	fieldStep  = regexp.MustCompile(`^(?:\.([\w-]+)|\['([\w-]+)'\])([.\[]|$)`)
	indexStep  = regexp.MustCompile(`^\[(?:\*|[-\d:, ]+)\]`)
	filterStep = regexp.MustCompile(`^\[\?\(\s*@([\w.-]*)(?:"[^"]*"|'[^']*'|[^)"'])*\)\]`)
)

// follow returns why a path leads nowhere from n, and the declaration at which it ends.
func (r *reader) follow(n node, path string) (reason string, at types.Object) {
	for rest := path; rest != "" && n.shape != nil; {
		passed := path[:len(path)-len(rest)]
		if step := fieldStep.FindStringSubmatch(rest); step != nil {
			name := step[1] + step[2]
			if n.kind != object {
				return fmt.Sprintf("%s is %s, which has no field %q", lastOf(passed), withArticle(n.kind), name), n.declared
			}
			members, all := r.members(n)
			if members[name] == nil {
				if !all {
					break
				}
				return fmt.Sprintf("%s has no JSON field %q%s", n.declared.Name(), name, hint(members, name)), n.declared
			}
			n, rest = r.fieldNode(members[name]), rest[len(step[0])-len(step[3]):]
			continue
		}
		step, filter := indexStep.FindString(rest), ""
		if match := filterStep.FindStringSubmatch(rest); match != nil {
			step, filter = match[0], match[1]
		}
		if _, isMap := n.shape.(*types.Map); step == "" || isMap {
			break
		}
		if n.kind != array {
			return fmt.Sprintf("%s is %s, and no array", lastOf(passed), withArticle(n.kind)), n.declared
		}
		n, rest = r.element(n), rest[len(step):]
		if reason, at := r.follow(n, filter); reason != "" {
			return reason, at
		}
	}
	return "", nil
}

func lastOf(path string) string {
	if path == "" {
		return "the item"
	}
	return path
}

// hint names the JSON field that differs from name only in case, or is called so in Go.
func hint(members map[string]*types.Var, name string) string {
	for _, other := range slices.Sorted(maps.Keys(members)) {
		if strings.EqualFold(other, name) || strings.EqualFold(members[other].Name(), name) {
			return fmt.Sprintf(", but has %q", other)
		}
	}
	return ""
}
