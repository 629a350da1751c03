package markers

import (
	"encoding/json"
	"testing"
)

// values gives each argument as JSON, or "" if controller-gen can't read it.
var values = map[string]string{
	`3`: `3`, `-1.5`: `-1.5`, `08`: `"08"`, `1.2.3`: `"1.2.3"`, `true`: `true`, `True`: `"True"`,
	`"3"`: `"3"`, "`a,b`": `"a,b"`, `'a'`: `"'a'"`, `http://host/a b`: `"http://host/a b"`,
	`a;1`: `["a","1"]`, `{1, 2}`: `[1,2]`, `{}`: `{}`, `{a: {b: x;y}, "c:d": 1}`: `{"a":{"b":["x","y"]},"c:d":1}`,
	``: ``, `a,b`: ``, `"open`: ``, `{a`: ``, `{a: }`: ``, `a}`: ``,
}

func TestValue(t *testing.T) {
	for text, want := range values {
		var got []byte
		if value, ok := Value(text); ok {
			got, _ = json.Marshal(value)
		}
		if string(got) != want {
			t.Errorf("%s is read as %s, want %s", text, got, want)
		}
	}
}

func FuzzValue(f *testing.F) {
	for text := range values {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, _ := Value(text)
		items, _ := List(text)
		named, _ := Named(text)
		if _, err := json.Marshal([]any{value, items, named}); err != nil {
			t.Errorf("%q is read as no JSON: %v", text, err)
		}
	})
}
