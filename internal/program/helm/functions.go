package helm

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"
)

type (
	chartFiles  map[string]string
	apiVersions struct{}
)

// maxCount bounds a number that sizes a function's result.
const maxCount = 10_000

// functions has no access to the environment, the clock or the network, and makes no keys.
var functions = sync.OnceValue(func() map[string]any {
	all := sprig.HermeticTxtFuncMap()
	for name := range all {
		if strings.HasPrefix(name, "gen") || strings.HasPrefix(name, "rand") || slices.Contains([]string{"bcrypt", "htpasswd", "derivePassword", "seq", "untilStep"}, name) {
			delete(all, name)
		}
	}
	all["print"], all["printf"], all["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	all["not"] = func(v any) bool { return !truth(v) }
	all["len"] = func(v any) int { return reflect.ValueOf(v).Len() }
	all["eq"] = func(v any, others ...any) bool {
		return slices.ContainsFunc(others, func(other any) bool { return reflect.DeepEqual(v, other) })
	}
	all["ne"] = func(a, b any) bool { return !reflect.DeepEqual(a, b) }
	all["lt"] = func(a, b float64) bool { return a < b }
	all["le"] = func(a, b float64) bool { return a <= b }
	all["gt"] = func(a, b float64) bool { return a > b }
	all["ge"] = func(a, b float64) bool { return a >= b }
	all["index"] = index
	all["required"] = func(_ string, v any) any { return cmp.Or[any](v, "required") }
	all["toYaml"], all["toYamlPretty"], all["mustToYaml"] = toYAML, toYAML, toYAML
	all["fromYaml"], all["fromYamlArray"], all["fromJsonArray"] = fromYAML, fromYAML, fromYAML
	return all
})

func (r *renderer) call(name string, args []any) (any, error) {
	if r.steps++; r.steps > maxSteps || r.written > maxOutput || !isSmall(args, new(0)) {
		return nil, errTooLong
	}
	switch {
	case (name == "and" || name == "or") && len(args) > 0:
		if i := slices.IndexFunc(args, func(v any) bool { return truth(v) == (name == "or") }); i >= 0 {
			return args[i], nil
		}
		return args[len(args)-1], nil
	case name == "include" && len(args) == 2:
		return r.include(fmt.Sprint(args[0]), args[1])
	case name == "tpl" && len(args) == 2:
		text, _ := args[0].(string)
		if err := r.parse("(tpl)", text); err != nil {
			r.doubt = cmp.Or(r.doubt, "the argument of tpl is no template")
			return text, nil
		}
		return r.include("(tpl)", args[1])
	case name == "until" || name == "repeat" || strings.HasSuffix(name, "indent"):
		if count, ok := cmp.Or[any](append(args, nil)[0], 0).(int); !ok || count > maxCount {
			return nil, errTooLong
		}
	}
	function := functions()[name]
	if function == nil {
		return nil, nil
	}
	result := apply(function, args)
	if text, ok := result.(string); ok {
		r.written += len(text) / 8
	}
	// set can put a map into itself, which nothing could then print.
	if !isSmall([]any{result}, new(0)) {
		return nil, errTooLong
	}
	return result, nil
}

// isSmall reports whether the values have few enough parts to be printed.
func isSmall(values []any, parts *int) bool {
	for _, value := range values {
		if *parts++; *parts > 50_000 {
			return false
		}
		switch value := value.(type) {
		case []any:
			isSmall(value, parts)
		case map[string]any:
			for _, inner := range value {
				if !isSmall([]any{inner}, parts) {
					return false
				}
			}
		}
	}
	return *parts <= 50_000
}

var manifestName = regexp.MustCompile(`(?i)\.ya?ml$|role|rbac`)

func (r *renderer) readFiles(files chartFiles, method string, args []any) any {
	name := fmt.Sprint(args...)
	switch method {
	case "Get", "GetBytes":
		text, ok := files[path.Clean(name)]
		if !ok && manifestName.MatchString(name) {
			r.doubt = cmp.Or(r.doubt, fmt.Sprintf("the file %s is not among the chart's YAML", name))
		}
		return text
	case "Glob":
		matching := chartFiles{}
		for file, text := range files {
			if ok, _ := path.Match(name, file); ok {
				matching[file] = text
			}
		}
		if !strings.Contains(name, "**") {
			return matching
		}
	case "AsConfig", "AsSecrets":
		return nil
	}
	r.doubt = cmp.Or(r.doubt, "it reads files with "+method)
	return nil
}

func index(value any, keys ...any) any {
	for _, key := range keys {
		if v := reflect.ValueOf(value); v.Kind() == reflect.Slice {
			value = v.Index(key.(int)).Interface()
		} else {
			value = v.MapIndex(reflect.ValueOf(key)).Interface()
		}
	}
	return value
}

// toYAML gives nothing for an empty value, whose branch is only taken by force.
func toYAML(value any) string {
	if kind := reflect.ValueOf(value).Kind(); !truth(value) && kind != reflect.Bool && kind != reflect.Int {
		return ""
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(value) // as in Helm, a failure gives no text
	return strings.TrimSuffix(text.String(), "\n")
}

func fromYAML(text string) (value any) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return nil
	}
	return value
}
