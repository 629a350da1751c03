package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// describe reads an archive, and prints each install as its resources, problems and doubts.
func describe(t *testing.T, archive string, change func(string) string) string {
	t.Helper()
	dir := t.TempDir()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		name := filepath.Join(dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(change(string(file.Data))), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := Scan(dir, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, install := range Read(tree).Installs {
		var words []string
		for _, role := range install.Roles {
			for _, rule := range role.Rules {
				words = append(words, rule.Resources...)
			}
		}
		slices.Sort(words)
		words = slices.Compact(words)
		for _, problem := range install.Problems {
			words = append(words, fmt.Sprintf("%s:%d: %s", tree.Short(problem.At.File), problem.At.Line, problem.Err))
		}
		lines = append(lines, tree.Short(install.Path)+": "+strings.Join(append(words, install.Doubts...), " "))
	}
	return strings.Join(lines, "\n")
}

const (
	workload = "kind: Pod\nspec: {}\n"
	role     = "kind: ClusterRole\nmetadata: {name: a}\nrules:\n"
	chart    = "-- c/Chart.yaml --\nname: c\n-- c/templates/role.yaml --\n" + role
)

func TestInstalls(t *testing.T) {
	bomb := "x0: &x0 [a, a, a, a, a, a, a, a]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("x%d: &x%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*x%d, ", i-1), 8))
	}
	for _, test := range []struct{ name, archive, want string }{
		{"files side by side", "-- d/a.yaml --\n" + workload + "-- d/b.yml --\n# roles\n---\n" + role + "- resources: [pods] # all\n", "d/a.yaml: pods"},
		{"bundles apart", "-- a.yaml --\n" + workload + "---\n" + role + "- resources: [pods]\n-- b.yaml --\n" + workload, "a.yaml: pods\nb.yaml: "},
		{"tests and other modules", "-- test/a.yaml --\n" + workload + "-- m/go.mod --\n-- m/a.yaml --\n" + workload, ""},
		{"a syntax error", "-- a.yaml --\n" + workload + "---\n" + role + "- resources: [pods]\n\tverbs: [get]\n", "a.yaml: a.yaml:8: not valid YAML"},
		{"an alias bomb", "-- a.yaml --\n" + workload + "---\n" + bomb + role + "- resources: *x11\n", "a.yaml: a.yaml:19: not valid YAML: document contains excessive aliasing"},
		{
			"an overlay with a patch",
			"-- base/kustomization.yaml --\nresources: [r.yaml, ../top]\n-- base/r.yaml --\n" + role + "- resources: [pods]\n-- base/unlisted.yaml --\n" + role + "- resources: [secrets]\n" +
				"-- top/kustomization.yaml --\n-- prod/kustomization.yaml --\nresources: [../base]\npatches:\n- target: {kind: ClusterRole, name: a}\n" +
				"  patch: |\n    - {op: add, path: /rules/-, value: {resources: [nodes]}}\n",
			"prod: nodes pods",
		},
		{"a remote base", "-- kustomization.yaml --\nresources: [https://example.com/base]\n", ".: kustomization.yaml:1: https://example.com/base is not in sight"},
		{
			"every branch of a chart",
			chart + "{{- if .Values.a.b }}\n{{- if .Values.c }}\n- resources: [a]\n{{- else }}\n- resources: [b]\n{{- end }}\n{{- else if .Values.d }}\n- resources: [c]\n" +
				"{{- else }}\n- resources: [d]\n{{- end }}\n{{- with .Values.none }}\n{{ toYaml . }}\n{{- end }}\n{{/*\n- resources: [e]\n*/}}\n",
			"c: a b c d",
		},
		{
			"values and helpers",
			chart + "{{- range $i, $r := .Values.list }}\n{{ include \"rule\" (dict \"r\" $r) | indent 0 }}\n{{- end }}\n{{ tpl .Values.more . }}\n" +
				"-- c/values.yaml --\nlist: [a, b]\nmore: '- resources: [{{ .Chart.Name }}]'\n-- c/templates/_h.tpl --\n{{ define \"rule\" }}- resources: [{{ .r }}]{{ end }}\n",
			"c: a b c",
		},
		{"a template that does not parse", chart + "{{ if }}\n", "c: c/templates/role.yaml:4: missing value for if"},
		{"a recursive template", chart + `{{ define "a" }}{{ include "a" . }}{{ include "a" . }}{{ end }}{{ include "a" . }}` + "\n", "c: c/templates/role.yaml:4: the template cannot be rendered"},
		{"a map that holds itself", chart + `{{ $d := dict }}{{ set $d "d" $d }}` + "\n", "c: c/templates/role.yaml:4: the template cannot be rendered"},
		{"rules of another chart", chart + `{{ include "common.rules" . }}` + "\n", `c: c/templates/role.yaml: the template "common.rules" is defined outside the chart`},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := describe(t, test.archive, func(text string) string { return text })
			if got != test.want && !(strings.Contains(test.want, ".yaml:") && strings.HasPrefix(got, test.want)) {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
			if onWindows := describe(t, test.archive, func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }); onWindows != got {
				t.Errorf("with a byte order mark and CRLF, got\n%s\nwant\n%s", onWindows, got)
			}
		})
	}
}
