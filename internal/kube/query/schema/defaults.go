package schema

import (
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

func (r *reader) checkDefault(field *types.Var, list []markers.Marker) {
	marker, value := defaultIn(list)
	n := r.fieldNode(field)
	// controller-gen reads {} as an empty array too.
	if members, isObject := value.(map[string]any); isObject && len(members) == 0 && n.kind == array {
		return
	}
	if reason := r.refuses(n, value); reason != "" {
		r.faults = append(r.faults, Fault{marker.Comment, Default, field.Name(), reason, field.Pos()})
	}
}

// defaultIn returns the default that goes into the CRD, or nil if there is none that can be read.
func defaultIn(list []markers.Marker) (marker markers.Marker, value any) {
	for _, marker := range slices.Backward(list) {
		if arguments, ok := markers.Arguments(marker.Text, "kubebuilder:default"); ok {
			if value, ok := markers.Value(arguments); ok {
				return marker, value
			}
			return marker, nil
		}
	}
	for _, marker := range slices.Backward(list) {
		if arguments, ok := markers.Arguments(marker.Text, "default"); ok && json.Unmarshal([]byte(arguments), &value) == nil {
			return marker, value
		}
	}
	return marker, nil
}

// refuses returns why a value fails a schema, or "".
func (r *reader) refuses(n node, value any) (reason string) {
	if value == nil {
		return ""
	}
	if kind := kindOfValue(value); !accepts(n.kind, kind) {
		return fmt.Sprintf("%s is %s, where the schema has %s", spell(value), withArticle(kind), withArticle(n.kind))
	}
	// controller-gen drops the enum of a field whose type has one.
	if enums := n.all(validation + "Enum"); enums != nil {
		if enum, ok := markers.List(enums[0]); ok && len(enum) > 0 && !slices.ContainsFunc(enum, func(member any) bool { return reflect.DeepEqual(member, value) }) {
			return fmt.Sprintf("%s is not in the enum %s", spell(value), spell(enum))
		}
	}
	switch value := value.(type) {
	case float64:
		return n.refusesNumber(value)
	case string:
		return n.refusesText(value)
	case []any:
		for _, item := range value {
			if reason := r.refuses(r.element(n), item); reason != "" {
				return reason
			}
		}
	case map[string]any:
		return r.refusesObject(n, value)
	}
	return ""
}

func (n node) refusesNumber(value float64) string {
	if limit, ok := n.limit("Minimum", slices.Max); ok && value < limit {
		return fmt.Sprintf("%s is below the minimum %s", spell(value), spell(limit))
	} else if ok && value == limit && n.has(validation+"ExclusiveMinimum") {
		return spell(value) + " is the exclusive minimum"
	}
	if limit, ok := n.limit("Maximum", slices.Min); ok && value > limit {
		return fmt.Sprintf("%s is above the maximum %s", spell(value), spell(limit))
	} else if ok && value == limit && n.has(validation+"ExclusiveMaximum") {
		return spell(value) + " is the exclusive maximum"
	}
	return ""
}

func (n node) refusesText(value string) string {
	length := float64(utf8.RuneCountInString(value))
	if limit, ok := n.limit("MinLength", slices.Max); ok && length < limit {
		return fmt.Sprintf("%s is below the minimum length %s", spell(value), spell(limit))
	}
	if limit, ok := n.limit("MaxLength", slices.Min); ok && length > limit {
		return fmt.Sprintf("%s is above the maximum length %s", spell(value), spell(limit))
	}
	for _, arguments := range n.all(validation + "Pattern") {
		read, ok := markers.Value(arguments)
		pattern, _ := read.(string)
		if matches, err := regexp.MatchString(pattern, value); ok && err == nil && !matches {
			return fmt.Sprintf("%s does not match the pattern %s", spell(value), spell(pattern))
		}
	}
	return ""
}

func (r *reader) refusesObject(n node, value map[string]any) string {
	members, all := r.members(n)
	for _, name := range slices.Sorted(maps.Keys(value)) {
		member := r.element(n)
		if members[name] != nil {
			member = r.fieldNode(members[name])
		} else if all {
			return fmt.Sprintf("%s has no JSON field %q%s", n.declared.Name(), name, hint(members, name))
		}
		if reason := r.refuses(member, value[name]); reason != "" {
			return reason
		}
	}
	return ""
}

func kindOfValue(value any) string {
	switch value := value.(type) {
	case bool:
		return boolean
	case string:
		return text
	case float64:
		if value == math.Trunc(value) {
			return integer
		}
		return number
	case []any:
		return array
	}
	return object
}

func accepts(schema, value string) bool {
	return schema == "" || schema == value || schema == number && value == integer || schema == kube.IntOrString && (value == integer || value == text)
}

// spell returns a value as JSON, shortened if need be.
func spell(value any) string {
	const longest = 80
	encoded, _ := json.Marshal(value) // it is made of JSON's own types
	if runes := []rune(string(encoded)); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(encoded)
}
