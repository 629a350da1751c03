package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/ctrlvet/ctrlvet/internal/program/api"
)

// A Position is a line of a file.
type Position struct {
	File string
	Line int
}

// A Rule is one rule of a role.
type Rule struct {
	rbacv1.PolicyRule
	At Position
	// Optional says that a patch, or a branch that the default values do not take, gives it.
	Optional bool
}

// A Role is a Role or a ClusterRole.
type Role struct {
	Kind, Name string
	At         Position
	Labels     map[string]string
	Rules      []Rule
	Aggregates *rbacv1.AggregationRule
}

// A Binding is a RoleBinding or a ClusterRoleBinding.
type Binding struct {
	Name        string
	ClusterWide bool
	Role        rbacv1.RoleRef
	Subjects    []rbacv1.Subject
}

// A Workload runs pods.
type Workload struct {
	Kind, Name, Account string
	At                  Position
	Containers          []Container
}

// A Container has what tells which program it runs.
type Container struct {
	Name, Image   string
	Command, Args []string
}

// Words returns its command line, that of a shell's script too.
func (c Container) Words() []string {
	return strings.Fields(strings.Join(slices.Concat(c.Command, c.Args), " "))
}

// A Problem is a role source that cannot be read.
type Problem struct {
	At  Position
	Err string
}

// Objects are the manifests that matter to permissions.
type Objects struct {
	Roles     []Role
	Bindings  []Binding
	Workloads []Workload
	Problems  []Problem
	// Doubts say why there may be grants that are not in sight, through no fault of the user's.
	Doubts []string
	// BrokenWorkloads are no error, since they may be anybody's.
	BrokenWorkloads []Problem
	crds            []api.Resource
}

func (o *Objects) add(other Objects) {
	o.Roles, o.Bindings = append(o.Roles, other.Roles...), append(o.Bindings, other.Bindings...)
	o.Workloads, o.crds = append(o.Workloads, other.Workloads...), append(o.crds, other.crds...)
	o.Problems, o.Doubts = append(o.Problems, other.Problems...), append(o.Doubts, other.Doubts...)
	o.BrokenWorkloads = append(o.BrokenWorkloads, other.BrokenWorkloads...)
}

// optional returns the rules as ones that the user must ask for.
func optional(rules []Rule) []Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Optional = true
	}
	return rules
}

var (
	accessKind   = regexp.MustCompile(`kind"?:\s*["']?(Cluster)?Role(Binding)?(List)?\b`)
	workloadKind = regexp.MustCompile(`kind"?:\s*["']?(Deployment|StatefulSet|DaemonSet|Job|CronJob|Pod)\b`)
	topKind      = regexp.MustCompile(`^kind:\s*["']?(\w+)`)
	yamlError    = regexp.MustCompile(`(?s)^yaml: (?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)
)

// documents yields each document of a file with its first line. Parsing them apart skips the large ones that do not matter.
func documents(text string, yield func(document, kind string, line int)) {
	start, offset, first, line, kind := 0, 0, 1, 0, ""
	for l := range strings.Lines(text) {
		line++
		if rest, ok := strings.CutPrefix(l, "---"); ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\n")) {
			yield(text[start:offset], kind, first)
			start, first, kind = offset, line, ""
		} else if strings.HasPrefix(l, "kind:") && topKind.MatchString(l) {
			kind = topKind.FindStringSubmatch(l)[1]
		}
		offset += len(l)
	}
	yield(text[start:], kind, first)
}

// parseObjects reads YAML. at gives the position of each of its lines.
func parseObjects(text string, at func(line int) Position) (o Objects) {
	documents(text, func(document, kind string, first int) {
		if kind == "CustomResourceDefinition" {
			o.crds = append(o.crds, parseCRD(document)...)
			return
		}
		head := "kind: " + kind
		if kind == "" || strings.HasSuffix(kind, "List") {
			head = document
		}
		isAccess := accessKind.MatchString(head)
		if !isAccess && !workloadKind.MatchString(head) {
			return
		}
		d := decoder{&o, func(line int) Position { return at(first + line - 1) }}
		var root yaml.Node
		switch err := yaml.Unmarshal([]byte(document), &root); {
		case err != nil && isAccess:
			d.fail(1, err)
		case err != nil:
			o.BrokenWorkloads = append(o.BrokenWorkloads, d.problem(1, err))
		case len(root.Content) > 0:
			d.object(root.Content[0], 0)
		}
	})
	return o
}

type decoder struct {
	*Objects
	at func(line int) Position
}

func (d decoder) fail(line int, err error) { d.Problems = append(d.Problems, d.problem(line, err)) }

func (d decoder) problem(line int, err error) Problem {
	message := err.Error()
	if match := yamlError.FindStringSubmatch(message); match != nil {
		named, _ := strconv.Atoi(match[1])
		line, message = cmp.Or(named, line), "not valid YAML: "+match[2]
	}
	return Problem{d.at(line), message}
}

// all returns the values of a key. Branches of a chart that are taken together may repeat it.
func all(mapping *yaml.Node, key string) (found []*yaml.Node) {
	if mapping = resolve(mapping); mapping != nil && mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if pair[0].Value == key {
				found = append(found, resolve(pair[1]))
			}
		}
	}
	return found
}

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// get follows keys, and returns an empty node where one is missing.
func get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		found := all(node, key)
		if len(found) == 0 {
			return new(yaml.Node)
		}
		node = found[0]
	}
	return node
}

func scalars(list *yaml.Node) (texts []string) {
	for _, item := range list.Content {
		texts = append(texts, resolve(item).Value)
	}
	return texts
}

// decode fills in an API type as the server would, by way of JSON.
func decode(node *yaml.Node, into any) error {
	var plain any
	// Decode refuses aliases that expand without bound.
	if err := withoutRepeats(node).Decode(&plain); err != nil {
		return err
	}
	text, err := yaml.Marshal(plain)
	if err != nil {
		return err
	}
	if err := sigsyaml.Unmarshal(text, into); err != nil {
		_, cause, _ := strings.Cut(err.Error(), "json: ")
		return fmt.Errorf("%s", cmp.Or(cause, err.Error()))
	}
	return nil
}

// withoutRepeats joins the lists under a repeated key.
func withoutRepeats(node *yaml.Node) *yaml.Node {
	if node.Kind != yaml.MappingNode {
		return node
	}
	joined := *node
	joined.Content = nil
	for pair := range slices.Chunk(node.Content, 2) {
		if earlier := all(&joined, pair[0].Value); len(earlier) == 0 {
			joined.Content = append(joined.Content, pair[0], new(*resolve(pair[1])))
		} else if earlier[0].Kind == yaml.SequenceNode {
			earlier[0].Content = slices.Concat(earlier[0].Content, resolve(pair[1]).Content)
		}
	}
	return &joined
}

func (d decoder) object(node *yaml.Node, depth int) {
	for _, kind := range all(node, "kind") {
		switch kind := kind.Value; {
		case strings.HasSuffix(kind, "List") && depth == 0:
			for _, item := range get(node, "items").Content {
				d.object(item, 1)
			}
		case workloadKind.MatchString("kind: " + kind):
			d.workload(node, kind)
		case !strings.HasPrefix(cmp.Or(get(node, "apiVersion").Value, rbacv1.GroupName), rbacv1.GroupName):
		case kind == "Role" || kind == "ClusterRole":
			d.role(node, kind)
		case kind == "RoleBinding" || kind == "ClusterRoleBinding":
			d.binding(node, kind)
		}
	}
}

func (d decoder) role(node *yaml.Node, kind string) {
	role := Role{Kind: kind, Name: get(node, "metadata", "name").Value, At: d.at(node.Line), Labels: map[string]string{}}
	if labels := get(node, "metadata", "labels"); labels.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(labels.Content, 2) {
			role.Labels[pair[0].Value] = pair[1].Value
		}
	}
	for _, aggregation := range all(node, "aggregationRule") {
		if err := decode(aggregation, &role.Aggregates); err != nil {
			d.fail(aggregation.Line, err)
		}
	}
	for _, rules := range all(node, "rules") {
		if rules.Kind != yaml.SequenceNode && rules.Tag != "!!null" {
			d.fail(rules.Line, fmt.Errorf("the rules of %s are no list", role.Name))
			continue
		}
		role.Rules = append(role.Rules, d.rules(rules.Content)...)
	}
	d.Roles = append(d.Roles, role)
}

func (d decoder) rules(nodes []*yaml.Node) (rules []Rule) {
	for _, node := range nodes {
		rule := Rule{At: d.at(node.Line)}
		if err := decode(node, &rule.PolicyRule); err != nil {
			d.fail(node.Line, err)
			break
		}
		rules = append(rules, rule)
	}
	return rules
}

func (d decoder) binding(node *yaml.Node, kind string) {
	binding := Binding{Name: get(node, "metadata", "name").Value, ClusterWide: kind == "ClusterRoleBinding"}
	for _, subjects := range all(node, "subjects") {
		var some []rbacv1.Subject
		if err := decode(subjects, &some); err != nil {
			d.fail(subjects.Line, err)
		}
		binding.Subjects = append(binding.Subjects, some...)
	}
	for _, ref := range all(node, "roleRef") {
		for _, name := range all(ref, "name") {
			binding.Role = rbacv1.RoleRef{Kind: get(ref, "kind").Value, Name: name.Value}
			d.Bindings = append(d.Bindings, binding)
		}
	}
}

func (d decoder) workload(node *yaml.Node, kind string) {
	pod := get(node, "spec", "template", "spec")
	switch kind {
	case "CronJob":
		pod = get(node, "spec", "jobTemplate", "spec", "template", "spec")
	case "Pod":
		pod = get(node, "spec")
	}
	w := Workload{
		Kind: kind, Name: get(node, "metadata", "name").Value, At: d.at(node.Line),
		Account: cmp.Or(get(pod, "serviceAccountName").Value, get(pod, "serviceAccount").Value),
	}
	for _, c := range get(pod, "containers").Content {
		w.Containers = append(w.Containers, Container{get(c, "name").Value, get(c, "image").Value, scalars(get(c, "command")), scalars(get(c, "args"))})
	}
	if pod.Kind == yaml.MappingNode {
		d.Workloads = append(d.Workloads, w)
	}
}

// parseCRD leaves out the versions, whose schemas are nearly all of a CRD.
func parseCRD(document string) []api.Resource {
	var head strings.Builder
	skipping := false
	for line := range strings.Lines(document) {
		if len(line) > 2 && line[2] != ' ' && line[2] != '-' && line[2] != '#' {
			skipping = strings.HasPrefix(line, "  versions:") || strings.HasPrefix(line, "  validation:")
		}
		if !skipping && !strings.Contains(line, "{{") {
			head.WriteString(line)
		}
	}
	var root yaml.Node
	if yaml.Unmarshal([]byte(head.String()), &root) != nil || len(root.Content) == 0 {
		return nil
	}
	spec := get(root.Content[0], "spec")
	r := api.Resource{
		Group: get(spec, "group").Value, Plural: get(spec, "names", "plural").Value, Kind: get(spec, "names", "kind").Value,
		ClusterWide: get(spec, "scope").Value == "Cluster",
	}
	if r.Group == "" || r.Plural == "" || r.Kind == "" {
		return nil
	}
	return []api.Resource{r}
}
