package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// Bounds on one rendering.
const (
	maxSteps   = 200_000
	maxNesting = 100
	maxOutput  = 16 << 20
)

type renderer struct {
	*Chart
	// forces says to take the branches that have not been taken, whatever their conditions.
	forces bool
	taken  map[*parse.ListNode]bool
	// choices keeps a helper that is used twice from giving two answers.
	choices map[parse.Node]*parse.ListNode

	source                string
	line                  int
	steps, depth, written int
	doubt                 string
	lacksDefinition       bool
}

type output struct {
	strings.Builder
	tracksLines bool
	lines       []int
}

// A scope holds the variables of one template.
type scope struct {
	dot       any
	variables []variable
	out       *output
}

type variable struct {
	name  string
	value any
}

var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

func (r *renderer) run(tree *parse.Tree, dot any, out *output) error {
	if r.depth++; r.depth > maxNesting {
		return errTooLong
	}
	defer func() { r.depth-- }()
	return r.list(&scope{dot, []variable{{"$", dot}}, out}, tree.Root)
}

func (r *renderer) list(s *scope, list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		if err := r.node(s, node); err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) node(s *scope, node parse.Node) error {
	if r.steps++; r.steps > maxSteps || r.written > maxOutput {
		return errTooLong
	}
	if s.out.tracksLines {
		r.line = 1 + strings.Count(r.source[:min(int(node.Position()), len(r.source))], "\n")
	}
	switch node := node.(type) {
	case *parse.TextNode:
		r.write(s.out, string(node.Text), 1)
	case *parse.ActionNode:
		value, err := r.pipeline(s, node.Pipe)
		if value != nil && len(node.Pipe.Decl) == 0 {
			r.write(s.out, fmt.Sprint(value), 0)
		}
		return err
	case *parse.TemplateNode:
		dot, err := r.pipeline(s, node.Pipe)
		if err != nil {
			return err
		}
		text, err := r.include(node.Name, dot)
		r.write(s.out, text, 0)
		return err
	case *parse.IfNode:
		return r.branch(s, &node.BranchNode)
	case *parse.WithNode:
		return r.branch(s, &node.BranchNode)
	case *parse.RangeNode:
		return r.loop(s, node)
	case *parse.BreakNode:
		return errBreak
	case *parse.ContinueNode:
		return errContinue
	}
	return nil
}

// write adds text, each line of which comes from step lines further down the template.
func (r *renderer) write(out *output, text string, step int) {
	out.WriteString(text)
	if r.written += len(text); out.tracksLines {
		if len(out.lines) == 0 {
			out.lines = []int{r.line}
		}
		for i := range strings.Count(text, "\n") {
			out.lines = append(out.lines, r.line+step*(i+1))
		}
	}
}

func truth(value any) bool {
	isTrue, _ := template.IsTrue(value)
	return isTrue
}

func (r *renderer) branch(s *scope, node *parse.BranchNode) error {
	inner := &scope{s.dot, s.variables, s.out}
	value, err := r.pipeline(inner, node.Pipe)
	if err != nil {
		return err
	}
	arm := node.ElseList
	if truth(value) {
		arm = node.List
	}
	// A with that shows its value has nothing to show without one.
	if r.forces && (node.NodeType == parse.NodeIf || truth(value) || grants.MatchString(node.List.String())) {
		arm = r.choose(node, arm)
	}
	if arm == node.List && node.NodeType == parse.NodeWith {
		inner.dot = value
	}
	if r.forces {
		r.taken[arm] = true
	}
	return r.list(inner, arm)
}

func (r *renderer) choose(node *parse.BranchNode, natural *parse.ListNode) *parse.ListNode {
	arms := slices.DeleteFunc([]*parse.ListNode{natural, node.List, node.ElseList}, func(arm *parse.ListNode) bool { return !r.writesYAML(arm) })
	if len(arms) == 0 {
		return natural
	}
	if r.choices[node] == nil {
		r.choices[node] = arms[max(0, slices.IndexFunc(arms, r.hasUntaken))]
	}
	return r.choices[node]
}

func branchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	}
	return nil
}

func (r *renderer) hasUntaken(arm *parse.ListNode) bool {
	return r.writesYAML(arm) && (!r.taken[arm] || slices.ContainsFunc(arm.Nodes, func(node parse.Node) bool {
		inner, ok := node.(*parse.IfNode)
		return ok && (r.hasUntaken(inner.List) || r.hasUntaken(inner.ElseList))
	}))
}

var (
	// yamlLine matches a key, an item of a list, or the kind of a role on its own.
	yamlLine = regexp.MustCompile(`(?m)^\s*(- |-$|[\w."/-]+:(\s|$))|^\s*(Cluster|Role)\w*\s*$|, *"?\w+"?\s*$`)
	grants   = regexp.MustCompile(`\b(verbs|roleRef|rules):`)
	includes = regexp.MustCompile(`\b(?:include|template) "([^"]+)"`)
	inserts  = regexp.MustCompile(`\btoYaml\b|\.Files\.`)
)

// writesYAML tells a branch that adds to a manifest from one that only chooses a name or a value.
func (c *Chart) writesYAML(list *parse.ListNode) bool {
	if list == nil {
		return false
	}
	holds, ok := c.holdsYAML[list]
	if !ok {
		c.holdsYAML[list] = false // a template may include itself
		holds = slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
			if text, ok := node.(*parse.TextNode); ok {
				return yamlLine.Match(text.Text)
			}
			if inner := branchOf(node); inner != nil {
				return c.writesYAML(inner.List) || c.writesYAML(inner.ElseList)
			}
			text := node.String()
			return inserts.MatchString(text) || slices.ContainsFunc(includes.FindAllStringSubmatch(text, -1), func(match []string) bool {
				return c.trees[match[1]] != nil && c.writesYAML(c.trees[match[1]].Root)
			})
		})
		c.holdsYAML[list] = holds
	}
	return holds
}

func (r *renderer) loop(s *scope, node *parse.RangeNode) error {
	pipe := *node.Pipe
	pipe.Decl = nil
	value, err := r.pipeline(s, &pipe)
	if err != nil {
		return err
	}
	var keys, items []any
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			keys, items = append(keys, i), append(items, v.Index(i).Interface())
		}
	case reflect.Map:
		byName := map[string]any{}
		for key, item := range v.Seq2() {
			byName[fmt.Sprint(key)] = item.Interface()
		}
		for _, key := range slices.Sorted(maps.Keys(byName)) {
			keys, items = append(keys, key), append(items, byName[key])
		}
	}
	if len(items) == 0 {
		// Roles for each of the user's namespaces count like a branch.
		if !r.forces || !strings.Contains(node.List.String(), "roleRef:") {
			return r.list(s, node.ElseList)
		}
		keys, items = []any{0}, []any{"chosen"}
	}
	for i, item := range items {
		inner := &scope{item, slices.Clip(s.variables), s.out}
		for j, declared := range slices.Backward(node.Pipe.Decl) {
			inner.variables = append(inner.variables, variable{declared.Ident[0], []any{item, keys[i]}[len(node.Pipe.Decl)-1-j]})
		}
		if r.steps++; r.steps > maxSteps {
			return errTooLong
		}
		if err := r.list(inner, node.List); errors.Is(err, errBreak) {
			break
		} else if err != nil && !errors.Is(err, errContinue) {
			return err
		}
		copy(s.variables, inner.variables)
	}
	return nil
}

var cosmetic = regexp.MustCompile(`(?i)label|annotation`)

func (r *renderer) include(name string, dot any) (string, error) {
	tree := r.trees[name]
	if tree == nil {
		if r.lacksDefinition = true; !cosmetic.MatchString(name) {
			r.doubt = cmp.Or(r.doubt, fmt.Sprintf("the template %q is defined outside the chart", name))
		}
		return "", nil
	}
	out := new(output)
	err := r.run(tree, dot, out)
	return out.String(), err
}
