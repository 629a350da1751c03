package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// A Promise is something in a CRD that may keep a field from being absent.
type Promise struct {
	At Position
	// Default says that the server fills the field in. Otherwise it refuses objects by Rule, which is CEL,
	// or refuses all that lack the field if that is empty.
	Default bool
	Rule    string
	// Unreadable stands for whatever a CRD that does not parse may say.
	Unreadable bool
}

// Schemas reads the schemas of a tree's CRDs. They are large, so it parses only those that are asked about.
type Schemas struct {
	crds []*crd
	// patches are the files that may edit a schema by JSON pointers.
	patches map[string]string
}

type crd struct {
	at    Position
	kind  string
	text  string
	roots []*yaml.Node
	// parsed is set after the first attempt, and broken if that failed.
	parsed, broken bool
}

// ReadSchemas finds the CRDs of the trees.
func ReadSchemas(trees []*Tree) *Schemas {
	s := &Schemas{patches: map[string]string{}}
	for _, tree := range trees {
		for _, file := range tree.Files {
			if !isYAML(file) {
				continue
			}
			text, _ := readText(file) // the checks of permissions report a file that cannot be read
			if strings.Contains(text, "/openAPIV3Schema/") {
				s.patches[file] = text
			}
			if strings.Contains(text, "openAPIV3Schema:") {
				documents(text, func(document, kind string, line int) {
					if kind == "CustomResourceDefinition" {
						s.add(document, Position{file, line})
					}
				})
			}
		}
	}
	return s
}

func (s *Schemas) add(document string, at Position) {
	c := &crd{at: at, text: document}
	if resources := parseCRD(specOf(document)); len(resources) > 0 {
		c.kind = resources[0].Kind
	} else if match := definedKind.FindStringSubmatch(document); match != nil {
		c.kind = match[1]
	}
	if !slices.ContainsFunc(s.crds, func(known *crd) bool { return known.text == document }) {
		s.crds = append(s.crds, c)
	}
}

// Promises lists those for the field at a path of JSON names, in any version of a kind. If the kind is empty,
// the path may start anywhere in any CRD. A patch has no kind, and so counts for all.
func (s *Schemas) Promises(kind string, path []string) (promises []Promise) {
	name := path[len(path)-1]
	for _, c := range s.crds {
		if kind != "" && c.kind != "" && c.kind != kind || !strings.Contains(c.text, name) {
			continue
		}
		if c.parse(); c.broken {
			promises = append(promises, Promise{At: c.at, Unreadable: true})
		}
		var searched map[*yaml.Node]bool
		if kind == "" {
			searched = map[*yaml.Node]bool{}
		}
		for _, root := range c.roots {
			promises = append(promises, c.search(root, path, searched, nil)...)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.patches)) {
		if before, _, ok := strings.Cut(s.patches[file], "/properties/"+name+"/default"); ok {
			promises = append(promises, Promise{At: Position{file, 1 + strings.Count(before, "\n")}, Default: true})
		}
	}
	return promises
}

func (c *crd) parse() {
	if c.parsed {
		return
	}
	c.parsed = true
	var document yaml.Node
	if yaml.Unmarshal([]byte(specOf(c.text)), &document) != nil || len(document.Content) == 0 {
		c.broken = true
		return
	}
	spec := get(document.Content[0], "spec")
	c.roots = []*yaml.Node{get(spec, "validation", "openAPIV3Schema")}
	for _, version := range get(spec, "versions").Content {
		c.roots = append(c.roots, get(version, "schema", "openAPIV3Schema"))
	}
}

var (
	definedKind = regexp.MustCompile(`(?m)^    kind: (\w+)$`)
	actionLine  = regexp.MustCompile(`(?m)^[ \t]*\{\{.*\}\}[ \t]*$`)
	action      = regexp.MustCompile(`\{\{.*\}\}`)
)

// specOf makes YAML of the spec in a chart's template, with all its branches and on the same lines.
func specOf(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	if start := strings.Index(text, "\nspec:"); start >= 0 {
		text = strings.Repeat("\n", strings.Count(text[:start], "\n")) + text[start:]
	}
	return action.ReplaceAllString(actionLine.ReplaceAllString(text, ""), "x")
}

// maxNesting bounds the lists and maps that lie directly within each other.
const maxNesting = 8

// search follows the path from a schema, and unless searched is nil from any below it. outer are the rules of the schemas above.
func (c *crd) search(schema *yaml.Node, path []string, searched map[*yaml.Node]bool, outer []Promise) (promises []Promise) {
	outer = slices.Clone(outer)
	for range maxNesting {
		for _, rule := range get(schema, "x-kubernetes-validations").Content {
			outer = append(outer, Promise{At: c.position(rule), Rule: get(rule, "rule").Value})
		}
		element := get(schema, "items")
		if element.Kind != yaml.MappingNode {
			element = get(schema, "additionalProperties")
		}
		if element.Kind != yaml.MappingNode {
			break
		}
		schema = element
	}
	properties := get(schema, "properties")
	if searched != nil && properties.Kind == yaml.MappingNode && !searched[properties] {
		searched[properties] = true // an alias may lead back here
		for pair := range slices.Chunk(properties.Content, 2) {
			promises = append(promises, c.search(pair[1], path, searched, outer)...)
		}
	}
	field := get(properties, path[0])
	switch {
	case field.Kind != yaml.MappingNode:
		return promises
	case len(path) > 1:
		return append(promises, c.search(field, path[1:], nil, outer)...)
	}
	if value := get(field, "default"); value.Kind != 0 {
		promises = append(promises, Promise{At: c.position(value), Default: true})
	}
	if required := get(schema, "required"); slices.Contains(scalars(required), path[0]) {
		promises = append(promises, Promise{At: c.position(required)})
	}
	if count := get(schema, "minProperties"); count.Kind != 0 {
		promises = append(promises, Promise{At: c.position(count), Rule: markers.AnyMember})
	}
	for _, key := range []string{"oneOf", "anyOf", "allOf"} {
		var members []string
		for _, alternative := range get(schema, key).Content {
			members = append(members, scalars(get(alternative, "required"))...)
		}
		if slices.Contains(members, path[0]) {
			promises = append(promises, Promise{At: c.position(get(schema, key)), Rule: markers.OneOf(members)})
		}
	}
	return append(promises, outer...)
}

func (c *crd) position(node *yaml.Node) Position {
	return Position{c.at.File, c.at.Line + node.Line - 1}
}
