package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, text string) (File, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "c.yml")
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(name, nil)
}

func TestSpellings(t *testing.T) {
	for _, text := range []string{
		"exclude: [a, b]",
		"exclude:\n- a\n- 'b'\n",
		"exclude: a, b\n",
		"---\nenable:\nmodel:\nexclude: [a, b]\n...\n",
		"tests: no\n---\nexclude: [a, b]\n---\n",
		"exclude:\r  - a\r  - b\r",
		"# caf\xe9\nexclude: [a, b]\n",
		"exclude:\n\u00a0\u00a0-\u00a0a\n  - b\n",
		`{"exclude": ["a", "b"]}`,
	} {
		if s, err := load(t, text); err != nil || !slices.Equal(s.Exclude, []string{"a", "b"}) {
			t.Errorf("%q: got %q, %v", text, s.Exclude, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"model:\n  fatals: []":         `c.yml:2: unknown key "fatals"; did you mean "fatal"?`,
		"fatal: []":                    `c.yml:1: unknown key "fatal"; it belongs under "model"`,
		"model:\n  exclude: [a]":       `c.yml:2: unknown key "exclude" under "model"; it belongs at the top level`,
		"exclude: [a]\nexclude: [b]":   `c.yml:2: key "exclude" is already set on line 1`,
		"enable:\n  - all\n  - al":     `c.yml:3: enable: unknown analyzer "al"; did you mean "all"?`,
		"model:\n  fatal: [Die]":       `c.yml:2: model.fatal: "Die" names no function`,
		"enable:\n  nilmap: true":      `c.yml:2: enable: want a list of strings`,
		"exclude:\n  a\n  b":           `c.yml:2: exclude: want a list of strings`,
		"exclude:\n  - a\n    - b":     `c.yml:2: exclude: want a list of strings`,
		"fail-on: eror":                `c.yml:1: fail-on: unknown severity "eror"; want error, warning or note`,
		"min-severity: [note]":         `c.yml:1: min-severity: unknown severity`,
		"severity: error":              `c.yml:1: want keys with values`,
		"severity:\n  nosuch: note":    `c.yml:2: severity: unknown analyzer "nosuch"`,
		"overrides:\n  paths: [a]":     `c.yml:2: overrides: want a list`,
		"overrides:\n- enable: all":    `c.yml:2: an override needs "paths"`,
		"overrides:\n- path: [a]":      `c.yml:2: unknown key "path"; did you mean "paths"?`,
		"overrides:\n- tests: true":    `c.yml:2: unknown key "tests" in an override`,
		"baseline: [a]":                `c.yml:1: baseline: want the name of a file`,
		"tags: [-race]":                `c.yml:1: tags: "-race" is no build tag`,
		strings.Repeat("#", 16<<20+1):  `c.yml is larger than the limit of 16 MB`,
		"tests: perhaps":               `c.yml:1: tests: want true or false`,
		"- nilmap":                     `c.yml:1: want keys with values`,
		"exclude:\n\t- a":              `c.yml:2: not valid YAML: indent with spaces`,
		"exclude:\n  - a\n  - **/fake": `c.yml:3: not valid YAML: put a path that starts with * in quotes`,
		"tests: true\nexclude: a: b":   `c.yml:2: not valid YAML: mapping values`,
		"exclude: [caf\xe9]":           `save the file as UTF-8`,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}
