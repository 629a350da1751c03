package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const chartCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    {{- include "labels" . | nindent 4 }}
  name: shops.example.com
spec:
  conversion:
    namespace: {{ .Release.Namespace }}
  group: example.com
  names:
    kind: Shop
    plural: shops
  versions:
  - schema:
      openAPIV3Schema:
        properties:
          spec: &spec
            x-kubernetes-validations:
            - rule: has(self.owner)
            properties:
              branch: *spec
              loop: &loop {items: *loop}
              owner: {type: string}
              shelves:
                items:
                  required: [name]
                  properties:
                    name: {type: string}
                    size: {default: 1}
`

func TestPromises(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"crd.yaml":   chartCRD,
		"patch.yaml": "- op: add\n  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/theme/default\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := Scan(dir, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	schemas := ReadSchemas([]*Tree{tree})
	for _, test := range []struct{ kind, path, want string }{
		{"Shop", "spec.owner", "20 has(self.owner)"},
		{"Shop", "spec.shelves.size", "30 default; 20 has(self.owner)"},
		{"Shop", "spec.shelves.name", "27 ; 20 has(self.owner)"},
		{"Shop", "spec.loop.name", ""},
		{"Shop", "spec.theme", "2 default"},
		{"Shop", "size", ""},
		{"Stall", "spec.owner", ""},
		{"", "size", "30 default; 20 has(self.owner)"},
	} {
		var got []string
		for _, p := range schemas.Promises(test.kind, strings.Split(test.path, ".")) {
			if p.Default {
				p.Rule = "default"
			}
			got = append(got, fmt.Sprint(p.At.Line, " ", p.Rule))
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%s %s: got %q, want %q", test.kind, test.path, got, test.want)
		}
	}
}
