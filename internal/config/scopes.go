package config

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// severities reads a severity for each name.
func (r *reader) severities(node *yaml.Node) error {
	r.file.Severities = map[string]settings.Severity{}
	return r.pairs(node, severityKey+".", "nilmap: warning", func(key, value *yaml.Node) error {
		if err := rule.CheckGraded(key.Value, r.analyzers); err != nil {
			return r.errorf(key, "%s: %w", severityKey, err)
		}
		var severity settings.Severity
		err := r.severity(&severity, key, value)
		r.file.Severities[key.Value] = severity
		return err
	})
}

func (r *reader) severity(severity *settings.Severity, key, value *yaml.Node) error {
	if err := severity.Set(value.Value); err != nil {
		return r.errorf(value, "%s: %w", key.Value, err)
	}
	return nil
}

func (r *reader) overrides(node *yaml.Node) error {
	if !isNull(node) && node.Kind != yaml.SequenceNode {
		return r.errorf(node, `%s: want a list, with entries such as "- {paths: [hack], disable: [nilmap]}"`, overridesKey)
	}
	for i, item := range node.Content {
		var override settings.Override
		err := r.pairs(item, fmt.Sprintf("%s.%d.", overridesKey, i), "paths: [...]", func(key, value *yaml.Node) error {
			var known []string
			for _, list := range override.Lists() {
				if known = append(known, list.Key); list.Key == key.Value {
					return r.list(list, value)
				}
			}
			if slices.Contains(r.keys(""), key.Value) {
				return r.errorf(key, "unknown key %q in an override; it belongs at the top level", key.Value)
			}
			return r.errorf(key, "%w", suggest.Unknown("key", key.Value, known))
		})
		if err != nil {
			return err
		}
		if err := override.Check(); err != nil {
			return r.errorf(item, "%w", err)
		}
		r.file.Overrides = append(r.file.Overrides, override)
	}
	return nil
}
