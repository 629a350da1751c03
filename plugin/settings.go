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
)

// decodeSettings reads the YAML values that golangci-lint hands over, with keys in lower case.
func decodeSettings(inline any) (settings.Settings, error) {
	var s settings.Settings
	err := decodeMapping(&s, "settings", "", inline)
	return s, err
}

func decodeMapping(s *settings.Settings, name, prefix string, value any) error {
	mapping, ok := value.(map[string]any)
	if !ok && value != nil {
		return fmt.Errorf("%s: want keys with values, not %v", name, value)
	}
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		if err := decodeOption(s, prefix+key, mapping[key]); err != nil {
			return err
		}
	}
	return nil
}

func decodeOption(s *settings.Settings, key string, value any) error {
	switch key {
	case modelKey:
		return decodeMapping(s, key, key+".", value)
	case minSeverityKey:
		if err := s.MinSeverity.Set(fmt.Sprint(value)); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		return nil
	case testKey:
		var ok bool
		if s.Tests, ok = value.(bool); !ok {
			return fmt.Errorf("%s: want true or false, not %q", key, fmt.Sprint(value))
		}
		return nil
	}
	known := []string{testKey, modelKey, minSeverityKey}
	for _, list := range s.Lists() {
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
