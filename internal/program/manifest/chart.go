package manifest

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/program/helm"
)

// dynamicKind matches a template whose kinds do not all stand in it.
var dynamicKind = regexp.MustCompile(`(?m)^kind: *"?(\w*\{\{|$)|^\{\{.*\b(include|template|tpl|Files)\b`)

func (r *Repository) readChart(dir string) {
	install := &Install{Path: dir, IsChart: true}
	r.Installs = append(r.Installs, install)
	files := map[string]string{}
	for _, file := range r.Files {
		if Within(file, dir) && isYAML(file) {
			text, err := readText(file)
			if err != nil {
				install.Problems = append(install.Problems, Problem{Position{file, 1}, err.Error()})
			}
			r.used[file], files[filepath.ToSlash(file[len(dir)+1:])] = true, text
			if strings.Contains(text, "CustomResourceDefinition") {
				r.parsed[file] = Objects{crds: parseObjects(text, func(int) Position { return Position{} }).crds}
			}
		}
	}
	fail := func(err error) {
		if fault, ok := errors.AsType[*helm.Error](err); ok {
			install.Problems = append(install.Problems, Problem{Position{filepath.Join(dir, fault.File), fault.Line}, fault.Err})
		}
	}
	chart, err := helm.Load(files)
	if err != nil {
		fail(err)
		return
	}
	for _, name := range chart.Templates() {
		text := files[name]
		mayGrant := accessKind.MatchString(text) || strings.Contains(text, "rbac.authorization")
		if !mayGrant && !workloadKind.MatchString(text) && (!dynamicKind.MatchString(text) || strings.Contains(text, "\nkind: CustomResourceDefinition")) {
			continue
		}
		renderings, err := chart.Render(name)
		if err != nil && (mayGrant || !strings.Contains(text, "kind:") || workloadKind.MatchString(text)) {
			fail(err)
		}
		r.addRenderings(install, filepath.Join(dir, name), renderings, mayGrant)
	}
}

func (r *Repository) addRenderings(install *Install, file string, renderings []helm.Rendering, mayGrant bool) {
	seen := map[[2]string]bool{}
	for i, rendering := range renderings {
		o := parseObjects(rendering.Text, func(line int) Position {
			return Position{file, rendering.Lines[max(0, min(line, len(rendering.Lines))-1)]}
		})
		if rendering.Doubt != "" && (mayGrant || len(o.Workloads) == 0 && strings.TrimSpace(rendering.Text) == "") {
			o.Problems, o.Doubts = nil, []string{fmt.Sprintf("%s: %s", r.Short(file), rendering.Doubt)}
		}
		// Only the first rendering is one that Helm is sure to give.
		if i > 0 && len(o.Problems) > 0 {
			o.Problems, o.Doubts = nil, []string{fmt.Sprintf("%s:%d: its branches together give no valid YAML", r.Short(file), o.Problems[0].At.Line)}
		}
		for j := 0; i > 0 && j < len(o.Roles); j++ {
			o.Roles[j].Rules = optional(o.Roles[j].Rules)
		}
		workloads := o.Workloads
		o.Workloads = nil
		for _, w := range workloads {
			if key := [2]string{w.Name, w.Account}; !seen[key] {
				seen[key], o.Workloads = true, append(o.Workloads, w)
			}
		}
		install.add(o)
	}
}
