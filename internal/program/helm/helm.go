// Package helm renders the templates of a chart so that every branch that holds YAML counts.
//
// text/template can only run the branch that the values choose, and stops at the first missing one.
// So its parser is used with an evaluator that can take any branch, and takes what is missing for nil.
package helm

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"
)

// maxRenderings bounds the ways in which one template is rendered.
const maxRenderings = 12

// A Chart is a chart's files, parsed.
type Chart struct {
	files  map[string]string
	trees  map[string]*parse.Tree
	top    map[string]any
	broken map[string]error
	// holdsYAML caches whether a branch or template writes lines of YAML.
	holdsYAML map[parse.Node]bool
}

// An Error is a fault that Helm would report too.
type Error struct {
	File string
	Line int
	Err  string
}

func (e *Error) Error() string { return e.Err }

// Load parses a chart. The files are named with slashes, from the chart's directory.
func Load(files map[string]string) (*Chart, error) {
	c := &Chart{files: files, trees: map[string]*parse.Tree{}, broken: map[string]error{}, holdsYAML: map[parse.Node]bool{}}
	var values, meta map[string]any
	for name, into := range map[string]*map[string]any{"values.yaml": &values, "Chart.yaml": &meta} {
		if err := yaml.Unmarshal([]byte(files[name]), into); err != nil {
			return nil, errorIn(name, err)
		}
	}
	chart := map[string]any{}
	for key, value := range meta {
		if key != "" {
			chart[strings.ToUpper(key[:1])+key[1:]] = value
		}
	}
	if values == nil {
		values = map[string]any{}
	}
	c.top = map[string]any{
		"Values": values, "Chart": chart, "Files": chartFiles(files),
		"Release":      map[string]any{"Name": "release", "Namespace": "release-namespace", "Service": "Helm", "IsInstall": true},
		"Template":     map[string]any{"BasePath": "templates"},
		"Capabilities": map[string]any{"APIVersions": apiVersions{}, "KubeVersion": map[string]any{"Version": "v1.34.0", "GitVersion": "v1.34.0", "Major": "1", "Minor": "34"}},
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, "templates/") || strings.Contains(name, "/templates/_") {
			if err := c.parse(name, files[name]); err != nil {
				c.broken[name] = errorIn(name, err)
			}
		}
	}
	return c, nil
}

var lineInError = regexp.MustCompile(`(?s)^(?:yaml: (?:unmarshal errors:\s*)?line |template: [^:]*:)(\d+): (.*)`)

func errorIn(file string, err error) *Error {
	e := &Error{File: file, Line: 1, Err: err.Error()}
	if match := lineInError.FindStringSubmatch(e.Err); match != nil {
		_, _ = fmt.Sscan(match[1], &e.Line) // the pattern has checked it
		e.Err = match[2]
	}
	return e
}

func (c *Chart) parse(name, text string) error {
	tree, defined := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", defined); err != nil {
		return err
	}
	maps.Copy(c.trees, defined)
	return nil
}

// Templates returns the names of the files that give manifests.
func (c *Chart) Templates() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(name string) bool {
		return !strings.HasPrefix(name, "templates/") || strings.HasPrefix(path.Base(name), "_") || strings.HasPrefix(name, "templates/tests/")
	})
}

// A Rendering is one way in which a template comes out.
type Rendering struct {
	Text string
	// Lines has the template's line for each line of Text.
	Lines []int
	// Doubt says why Helm may well give something else. It is empty for most.
	Doubt string
}

var errTooLong = errors.New("it takes too many steps, or calls itself without end")

// Render returns what the default values give, and then renderings that between them take every branch with YAML in it.
func (c *Chart) Render(name string) ([]Rendering, error) {
	if err := c.broken[name]; err != nil {
		return nil, err
	}
	tree := c.trees[name]
	if tree == nil {
		return nil, nil
	}
	var renderings []Rendering
	taken := map[*parse.ListNode]bool{}
	for i := range maxRenderings {
		before := len(taken)
		r := &renderer{Chart: c, taken: taken, forces: i > 0, choices: map[parse.Node]*parse.ListNode{}, source: c.files[name]}
		top := maps.Clone(c.top)
		top["Values"] = copyValue(top["Values"])
		out := &output{tracksLines: true}
		if err := r.run(tree, top, out); err != nil {
			return nil, &Error{File: name, Line: r.line, Err: "the template cannot be rendered: " + err.Error()}
		}
		if r.lacksDefinition {
			for _, file := range slices.Sorted(maps.Keys(c.broken)) {
				return nil, c.broken[file]
			}
		}
		if text := out.String(); i == 0 || text != renderings[len(renderings)-1].Text {
			renderings = append(renderings, Rendering{text, out.lines, r.doubt})
		}
		if i > 0 && len(taken) == before {
			break
		}
	}
	return renderings, nil
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, v := range value {
			copied[key] = copyValue(v)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, v := range value {
			copied[i] = copyValue(v)
		}
		return copied
	}
	return value
}
