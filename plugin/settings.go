package plugin

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
)

const (
	testKey        = "tests"
	modelKey       = "model"
	minSeverityKey = "min-severity"
	severityKey    = "severity"
	overridesKey   = "overrides"
)

// decodeSettings reads the YAML values that golangci-lint hands over, with keys in lower case.
func decodeSettings(inline any) (settings.Settings, error) {
	var s settings.Settings
	err := decodeMapping(&s, "settings", "", inline)
	return s, err
}

func decodeMapping(s *settings.Settings, name, prefix string, value any) error {
	return eachPair(name, value, func(key string, value any) error { return decodeOption(s, prefix+key, value) })
}

func eachPair(name string, value any, decode func(key string, value any) error) error {
	mapping, ok := value.(map[string]any)
	if !ok && value != nil {
		return fmt.Errorf("%s: want keys with values, not %v", name, value)
	}
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		if err := decode(key, mapping[key]); err != nil {
			return err
		}
	}
	return nil
}

func decodeOption(s *settings.Settings, key string, value any) error {
	switch key {
	case modelKey, "rbac": // the latter only so that one file serves the command too
		return decodeMapping(s, key, key+".", value)
	case minSeverityKey:
		return decodeSeverity(&s.MinSeverity, key, value)
	case severityKey:
		s.Severities = map[string]settings.Severity{}
		return eachPair(key, value, func(name string, value any) error {
			var severity settings.Severity
			err := decodeSeverity(&severity, name, value)
			s.Severities[name] = severity
			return err
		})
	case overridesKey:
		return decodeOverrides(s, value)
	case testKey:
		var ok bool
		if s.Tests, ok = value.(bool); !ok {
			return fmt.Errorf("%s: want true or false, not %q", key, fmt.Sprint(value))
		}
		return nil
	}
	return decodeAmong(s.Lists(), key, value, testKey, modelKey, minSeverityKey, severityKey, overridesKey)
}

func decodeSeverity(severity *settings.Severity, key string, value any) error {
	if err := severity.Set(fmt.Sprint(value)); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func decodeOverrides(s *settings.Settings, value any) error {
	items, ok := value.([]any)
	if !ok && value != nil {
		return fmt.Errorf("%s: want a list, not %v", overridesKey, value)
	}
	s.Overrides = make([]settings.Override, len(items))
	for i, item := range items {
		if err := eachPair(overridesKey, item, func(key string, value any) error { return decodeAmong(s.Overrides[i].Lists(), key, value) }); err != nil {
			return err
		}
	}
	return nil
}

// decodeAmong decodes the list that has the key. known are the other keys that could be meant.
func decodeAmong(lists []settings.List, key string, value any, known ...string) error {
	for _, list := range lists {
		if list.Key == key {
			return decodeList(list, value)
		}
		known = append(known, list.Key)
	}
	return suggest.Unknown("setting", key, known)
}

func decodeList(list settings.List, value any) error {
	items, ok := value.([]any)
	if !ok && value != nil {
		items = []any{value}
	}
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			return fmt.Errorf("%s: want a list of strings, not %v", list.Key, value)
		}
		*list.Values = append(*list.Values, settings.Split(text)...)
	}
	return nil
}
