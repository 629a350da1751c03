// Package config reads .ctrlvet.yml.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

const (
	testKey        = "tests"
	modelKey       = "model"
	rbacKey        = "rbac"
	minSeverityKey = "min-severity"
	severityKey    = "severity"
	overridesKey   = "overrides"
	failOnKey      = "fail-on"
	baselineKey    = "baseline"
	tagsKey        = "tags"
)

const maxMegabytes = 16

// A File has the settings, and the options that only the command has.
type File struct {
	settings.Settings
	FailOn settings.Severity
	// Baseline is a path from the current directory. In the file it starts at the file's own.
	Baseline string
	Tags     []string
}

// Load reads a configuration file and checks it against the analyzers on offer.
func Load(name string, analyzers []*analysis.Analyzer) (File, error) {
	data, err := textfile.ReadAtMost(name, maxMegabytes)
	if err != nil {
		return File{}, fmt.Errorf("reading the configuration: %w", err)
	}
	// YAML allows only UTF-8, but an older encoding in a comment is harmless.
	data = bytes.ToValidUTF8(data, []byte(invalidText))
	// Text copied from a web page has no-break spaces, which YAML takes for letters.
	data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" "))
	r := &reader{name: name, lines: strings.Split(string(data), "\n"), analyzers: analyzers, seen: map[string]int{}}
	if r.file.ConfigDir, err = filepath.Abs(filepath.Dir(name)); err != nil {
		return File{}, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return r.file, nil
		} else if err != nil {
			return File{}, r.syntaxError(err, data)
		}
		if err := r.mapping(document.Content[0], ""); err != nil {
			return File{}, err
		}
	}
}

const invalidText = "\uFFFD"

type reader struct {
	name      string
	lines     []string
	analyzers []*analysis.Analyzer
	file      File
	// seen has the line of each key so far.
	seen map[string]int
}

func (r *reader) errorf(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, at.Line, fmt.Errorf(format, args...))
}

var (
	yamlPrefix = regexp.MustCompile(`^yaml: (line (\d+): )?`)
	// pitfalls are what makes a hand-written list invalid YAML, for which the parser has only general words.
	pitfalls = []struct {
		pattern *regexp.Regexp
		remedy  string
	}{
		{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
		{regexp.MustCompile(`(?m)^ *\t+ *[^\s#]`), "indent with spaces, not tabs"},
		{regexp.MustCompile(`(?m)^[^#"'\n]*([-:] +|[\[,] *)\*`), `put a path that starts with * in quotes, as in "*_mock.go"`},
	}
)

func (r *reader) syntaxError(err error, data []byte) error {
	for _, pitfall := range pitfalls {
		if at := pitfall.pattern.FindIndex(data); at != nil {
			return fmt.Errorf("%s:%d: not valid YAML: %s", r.name, 1+bytes.Count(data[:at[0]], []byte("\n")), pitfall.remedy)
		}
	}
	place, message := r.name, err.Error()
	if match := yamlPrefix.FindStringSubmatch(message); match != nil {
		message = message[len(match[0]):]
		if match[2] != "" {
			place += ":" + match[2]
		}
	}
	return fmt.Errorf("%s: not valid YAML: %s", place, message)
}

// mapping reads keys, whose full names start with prefix.
func (r *reader) mapping(node *yaml.Node, prefix string) error {
	return r.pairs(node, prefix, r.keys(prefix)[0]+": [...]", func(key, value *yaml.Node) error { return r.entry(prefix, key, value) })
}

func (r *reader) pairs(node *yaml.Node, prefix, example string, read func(key, value *yaml.Node) error) error {
	if node = resolve(node); isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return r.errorf(node, "want keys with values, such as %q", example)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], resolve(pair[1])
		if line, ok := r.seen[prefix+key.Value]; ok {
			return r.errorf(key, "key %q is already set on line %d; merge the two", key.Value, line)
		}
		r.seen[prefix+key.Value] = key.Line
		if err := read(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) entry(prefix string, key, value *yaml.Node) error {
	switch prefix + key.Value {
	case modelKey, rbacKey:
		return r.mapping(value, key.Value+".")
	case minSeverityKey:
		return r.severity(&r.file.MinSeverity, key, value)
	case failOnKey:
		return r.severity(&r.file.FailOn, key, value)
	case severityKey:
		return r.severities(value)
	case overridesKey:
		return r.overrides(value)
	case tagsKey:
		return r.list(settings.List{Key: tagsKey, Values: &r.file.Tags, Check: checkTags}, value)
	case baselineKey:
		if value.ShortTag() != "!!str" || value.Value == "" {
			return r.errorf(value, "%s: want the name of a file", baselineKey)
		}
		if r.file.Baseline = filepath.FromSlash(value.Value); !filepath.IsAbs(r.file.Baseline) {
			r.file.Baseline = filepath.Join(filepath.Dir(r.name), r.file.Baseline)
		}
		return nil
	case testKey:
		if value.Decode(&r.file.Tests) != nil {
			return r.errorf(value, "%s: want true or false", testKey)
		}
		return nil
	}
	for _, list := range r.file.Lists() {
		if list.Key == prefix+key.Value {
			return r.list(list, value)
		}
	}
	if slices.Contains(r.keys(modelKey+"."), key.Value) {
		return r.errorf(key, "unknown key %q; it belongs under %q", key.Value, modelKey)
	}
	if slices.Contains(r.keys(""), key.Value) {
		return r.errorf(key, "unknown key %q under %q; it belongs at the top level", key.Value, strings.TrimSuffix(prefix, "."))
	}
	return r.errorf(key, "%w", suggest.Unknown("key", key.Value, r.keys(prefix)))
}

var buildTags = regexp.MustCompile(`^[\pL\d_][\pL\d_. ]*$`)

func checkTags(tags string) error {
	if !buildTags.MatchString(tags) {
		return fmt.Errorf("%q is no build tag", tags)
	}
	return nil
}

// keys returns those that may stand in the mapping with the prefix.
func (r *reader) keys(prefix string) []string {
	var keys []string
	for _, list := range r.file.Lists() {
		if key, ok := strings.CutPrefix(list.Key, prefix); ok && !strings.Contains(key, ".") {
			keys = append(keys, key)
		}
	}
	if prefix == "" {
		keys = append(keys, testKey, modelKey, rbacKey, minSeverityKey, severityKey, overridesKey, failOnKey, baselineKey, tagsKey)
	}
	return keys
}

// list takes a sequence, or comma-separated text as the flag does.
func (r *reader) list(list settings.List, node *yaml.Node) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		switch item = resolve(item); {
		case isNull(item):
			continue
		case item.Kind != yaml.ScalarNode || r.spansLines(item):
			return r.errorf(item, "%s: want a list of strings", list.Key)
		case strings.Contains(item.Value, invalidText):
			return r.errorf(item, "%s: %q is not UTF-8; save the file as UTF-8", list.Key, item.Value)
		}
		for _, value := range settings.Split(item.Value) {
			if err := rule.CheckValue(list, value, r.analyzers); err != nil {
				return r.errorf(item, "%s: %w", list.Key, err)
			}
			*list.Values = append(*list.Values, value)
		}
	}
	return nil
}

// spansLines detects a list that lacks its dashes or is misaligned, which YAML folds into one string.
func (r *reader) spansLines(scalar *yaml.Node) bool {
	if scalar.Style == 0 && scalar.Line <= len(r.lines) {
		return !strings.Contains(r.lines[scalar.Line-1], scalar.Value)
	}
	return strings.Contains(strings.TrimSpace(scalar.Value), "\n")
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
