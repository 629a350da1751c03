package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
)

// A kustomization is read for what it includes, and for the patches that may grant or change an account.
// Names keep the form that the files give them, since kustomize changes all references alike.
type kustomization struct {
	file string
	root *yaml.Node
	err  error
}

func (k kustomization) entries(keys ...string) (nodes []*yaml.Node) {
	for _, key := range keys {
		nodes = append(nodes, get(k.root, key).Content...)
	}
	return nodes
}

func (k kustomization) path(entry *yaml.Node) string {
	return filepath.Join(filepath.Dir(k.file), entry.Value)
}

var inclusions = []string{"resources", "bases", "components"}

func (r *Repository) readKustomizations() {
	byDir, included := map[string]kustomization{}, map[string]bool{}
	for _, file := range r.Files {
		if base := strings.ToLower(filepath.Base(file)); strings.TrimSuffix(base, filepath.Ext(base)) != "kustomization" {
			continue
		}
		k := kustomization{file: file}
		var document yaml.Node
		text, err := readText(file)
		if k.err = cmp.Or(err, yaml.Unmarshal([]byte(text), &document)); len(document.Content) > 0 {
			k.root = document.Content[0]
		}
		byDir[filepath.Dir(file)], r.used[file] = k, true
		for _, entry := range k.entries(inclusions...) {
			included[k.path(entry)] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		install := &Install{Path: dir, IsKustomization: true}
		r.include(install, byDir, dir, map[string]bool{})
		if !included[dir] && get(byDir[dir].root, "kind").Value != "Component" || slices.Contains(r.named, dir) || isOwnInstall(install) && filepath.Base(dir) == "default" {
			r.Installs = append(r.Installs, install)
		}
	}
}

func isOwnInstall(i *Install) bool { return len(i.Workloads) > 0 && len(i.Bindings) > 0 }

func (r *Repository) include(install *Install, byDir map[string]kustomization, dir string, seen map[string]bool) {
	k := byDir[dir]
	if seen[dir] {
		return
	}
	seen[dir] = true
	if k.err != nil {
		decoder{&install.Objects, func(line int) Position { return Position{k.file, line} }}.fail(1, k.err)
	}
	for _, entry := range k.entries(inclusions...) {
		path := k.path(entry)
		_, isDir := byDir[path]
		_, statErr := os.Stat(path)
		switch {
		case isDir:
			r.include(install, byDir, path, seen)
		case r.has(path):
			r.used[path] = true
			install.add(r.objectsOf(path))
		case strings.Contains(strings.ToLower(entry.Value), "crd"):
		case statErr == nil || mayGrant(entry.Value):
			install.Doubts = append(install.Doubts, fmt.Sprintf("%s:%d: %s is not in sight", r.Short(k.file), entry.Line, entry.Value))
		}
	}
	if len(k.entries("helmCharts")) > 0 {
		install.Doubts = append(install.Doubts, r.Short(k.file)+" includes a chart")
	}
	for _, patch := range k.entries("patches", "patchesStrategicMerge", "patchesJson6902") {
		r.patch(install, k, patch)
	}
	for _, image := range k.entries("images") {
		renameImage(install, get(image, "name").Value, get(image, "newName").Value)
	}
}

// mayGrant is false for a missing file whose name says that it is something else, which a build makes.
func mayGrant(entry string) bool {
	return strings.Contains(entry, "://") || strings.Contains(entry, ".com/") || strings.Contains(entry, "role") || strings.Contains(entry, "rbac")
}

func renameImage(install *Install, name, newName string) {
	for i, w := range install.Workloads {
		install.Workloads[i].Containers = slices.Clone(w.Containers)
		for j, c := range w.Containers {
			if image, _, _ := strings.Cut(c.Image, ":"); image == name && newName != "" {
				install.Workloads[i].Containers[j].Image = newName
			}
		}
	}
}

func (r *Repository) patch(install *Install, k kustomization, entry *yaml.Node) {
	text, at := get(entry, "patch").Value, func(int) Position { return Position{k.file, entry.Line} }
	path := get(entry, "path")
	if entry.Kind == yaml.ScalarNode {
		path, text = entry, entry.Value
	}
	if file := k.path(path); r.has(file) {
		text, _ = readText(file) // kustomize reports what it cannot read
		r.used[file], at = true, func(line int) Position { return Position{file, line} }
	}
	merged := parseObjects(text, at)
	install.Bindings = append(install.Bindings, merged.Bindings...)
	target := get(entry, "target")
	for _, role := range merged.Roles {
		r.addRules(install, cmp.Or(get(target, "name").Value, role.Name), role.Rules)
	}
	for _, w := range merged.Workloads {
		for i, old := range install.Workloads {
			if old.Name == w.Name {
				install.Workloads[i].Account = cmp.Or(w.Account, old.Account)
			}
		}
	}
	documents(text, func(document, kind string, _ int) {
		var patched yaml.Node
		if strings.HasSuffix(kind, "RoleBinding") && yaml.Unmarshal([]byte(document), &patched) == nil && len(patched.Content) > 0 {
			root := patched.Content[0]
			addSubjects(install, cmp.Or(get(target, "name").Value, get(root, "metadata", "name").Value), get(root, "subjects"))
		}
	})
	var operations []yaml.Node
	if yaml.Unmarshal([]byte(text), &operations) != nil {
		return
	}
	for _, operation := range operations {
		path, value := get(&operation, "path").Value, get(&operation, "value")
		switch d := (decoder{&install.Objects, at}); {
		case get(&operation, "op").Value == "remove":
		case strings.HasSuffix(path, "/serviceAccountName"):
			for i, w := range install.Workloads {
				if sameName(w.Name, cmp.Or(get(target, "name").Value, w.Name)) {
					install.Workloads[i].Account = value.Value
				}
			}
		case strings.HasPrefix(path, "/subjects") && !strings.HasSuffix(path, "/namespace"):
			addSubjects(install, get(target, "name").Value, value)
		case !strings.Contains(get(target, "kind").Value, "Role") || strings.HasPrefix(path, "/metadata/") && path != "/metadata/name":
		case path == "/rules":
			r.addRules(install, get(target, "name").Value, d.rules(value.Content))
		case strings.HasPrefix(path, "/rules/") && strings.Count(path, "/") == 2:
			r.addRules(install, get(target, "name").Value, d.rules([]*yaml.Node{value}))
		case !strings.HasSuffix(path, "/namespace"):
			install.Doubts = append(install.Doubts, fmt.Sprintf("%s:%d: a patch changes %s of a role or binding", r.Short(k.file), entry.Line, path))
		}
	}
}

// addSubjects binds the accounts that a patch names, as a list, as one subject or by the name alone.
func addSubjects(install *Install, binding string, value *yaml.Node) {
	subjects := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		subjects = value.Content
	}
	for i, b := range install.Bindings {
		for _, subject := range subjects {
			if binding == "" || sameName(b.Name, binding) {
				b.Subjects = append(slices.Clip(b.Subjects), rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: cmp.Or(get(subject, "name").Value, subject.Value)})
			}
		}
		install.Bindings[i] = b
	}
}

// addRules gives rules to the named role, or to all if none has the name, which may be a pattern.
func (r *Repository) addRules(install *Install, name string, rules []Rule) {
	rules = optional(rules)
	r.Patched = append(r.Patched, rules...)
	anyNamed := slices.ContainsFunc(install.Roles, func(role Role) bool { return sameName(role.Name, name) })
	for i, role := range install.Roles {
		if !anyNamed || sameName(role.Name, name) {
			install.Roles[i].Rules = slices.Concat(role.Rules, rules)
		}
	}
}

// sameName allows for a prefix that a lower layer has added.
func sameName(written, referred string) bool {
	return written == referred || strings.HasSuffix(referred, "-"+written)
}
