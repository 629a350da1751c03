// This program applies JSON patches with the API server's library and with its successor.
package main

import (
	"encoding/json"
	"log"
	"os"

	v5 "github.com/evanphx/json-patch/v5"
	v4 "gopkg.in/evanphx/json-patch.v4"
)

func main() {
	var cases []struct{ Patch, Before string }
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	var results []map[string]json.RawMessage
	for _, c := range cases {
		results = append(results, map[string]json.RawMessage{
			"v4": apply(v4.DecodePatch, c.Patch, c.Before),
			"v5": apply(v5.DecodePatch, c.Patch, c.Before),
		})
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}

// apply returns nil if the patch is rejected.
func apply[P interface{ Apply([]byte) ([]byte, error) }](decode func([]byte) (P, error), text, before string) []byte {
	patch, err := decode([]byte(text))
	if err != nil {
		return nil
	}
	after, err := patch.Apply([]byte(before))
	if err != nil {
		return nil
	}
	return after
}
