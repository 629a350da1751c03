package driver

import (
	"bytes"
	"encoding/json"

	"github.com/ctrlvet/ctrlvet/internal/base/portable"
)

// A checkout is a repository's directory. The stage's cache entries leave it out, so that they serve at any path.
type checkout string

func (c checkout) name(file string) string { return portable.Roots{"": string(c)}.Name(file) }

// anyCheckout starts a JSON string in place of the directory. No path has that character.
const anyCheckout = `"\u0000`

// opening returns how a JSON string starts that is a path in the checkout.
func (c checkout) opening() []byte {
	quoted, _ := json.Marshal(string(c)) // a string always encodes
	return quoted[:len(quoted)-1]
}

func (c checkout) encode(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	return bytes.ReplaceAll(data, c.opening(), []byte(anyCheckout)), err
}

func (c checkout) decode(data []byte, v any) error {
	return json.Unmarshal(bytes.ReplaceAll(data, []byte(anyCheckout), c.opening()), v)
}
