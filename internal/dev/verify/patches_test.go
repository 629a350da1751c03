package verify

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers/jsonpatch"
	"github.com/ctrlvet/ctrlvet/internal/dev/docexample"
)

// A patchCase is a constant patch for a pod, with the pod before it and as its author meant it.
type patchCase struct {
	Patch, Before string
	meant         string
	// guard is the branch on which the patch is made, if any.
	guard string
	// category is the one that must report the patch if it goes wrong. Without one, a miss is no failure.
	category string
}

func TestReportedPatchesGoWrong(t *testing.T) {
	t.Parallel()
	cases := slices.Concat(shiftCases(nil), escapeCases(), missingCases(), syntaxCases())
	var decls strings.Builder
	for i, c := range cases {
		body := "return []byte(`" + c.Patch + "`)"
		if c.guard != "" {
			body = "if " + c.guard + " { " + body + " }; return nil"
		}
		fmt.Fprintf(&decls, "func Patch%d(pod *corev1.Pod) []byte { %s }\n", i, body)
	}
	m := newModule(t)
	m.write(t, "patches/patches.go", docexample.File("patches", decls.String()))
	reported := map[string]string{}
	for _, f := range m.analyse(t, jsonpatch.Analyzer) {
		reported[f.Func] = f.Category
	}

	var results []map[string]any
	m.run(t, "patches", cases, &results)
	for i, c := range cases {
		var meant any
		if err := json.Unmarshal([]byte(c.meant), &meant); err != nil {
			t.Fatal(err)
		}
		category := reported[fmt.Sprint("Patch", i)]
		for version, after := range results[i] {
			switch works := reflect.DeepEqual(after, meant); {
			case works && category != "":
				t.Errorf("%s is reported as %s, but does what is meant under %s", c.Patch, category, version)
			case !works && c.category != "" && category != c.category:
				t.Errorf("%s gives %v under %s, but is reported as %q and not as %s", c.Patch, after, version, category, c.category)
			}
		}
	}
}

func operation(op, path, value string) string {
	return fmt.Sprintf(`{"op": %q, "path": %q, "value": %s}`, op, path, value)
}

func patchOf(operations ...string) string { return "[" + strings.Join(operations, ", ") + "]" }

func podWith(field, value string) string { return fmt.Sprintf(`{"metadata": {%q: %s}}`, field, value) }

type arrayOp struct {
	op    string
	index int
}

// shiftCases returns every way to go on to at most three operations on different elements.
func shiftCases(ops []arrayOp) (cases []patchCase) {
	const elements, longest = 4, 3
	for index := range elements {
		if len(ops) == longest || slices.ContainsFunc(ops, func(o arrayOp) bool { return o.index == index }) {
			continue
		}
		for _, op := range []string{"add", "remove", "replace"} {
			longer := append(slices.Clone(ops), arrayOp{op, index})
			cases = append(append(cases, shiftCase(longer, elements)), shiftCases(longer)...)
		}
	}
	return cases
}

// shiftCase takes each index to mean the element that is there before the patch.
func shiftCase(ops []arrayOp, elements int) patchCase {
	var operations, before []string
	var meant [][]string
	for i := range elements {
		before = append(before, fmt.Sprintf(`"old%d"`, i))
		meant = append(meant, []string{before[i]})
	}
	c := patchCase{category: "shift"}
	for i, o := range ops {
		value := fmt.Sprintf(`"new%d"`, o.index)
		operations = append(operations, operation(o.op, fmt.Sprint("/metadata/finalizers/", o.index), value))
		meant[o.index] = map[string][]string{"add": {value, before[o.index]}, "replace": {value}}[o.op]
		if o.op == "add" && i < len(ops)-1 {
			c.category = "" // the shift from an insertion is not checked
		}
	}
	c.Patch = patchOf(operations...)
	c.Before = podWith("finalizers", "["+strings.Join(before, ",")+"]")
	c.meant = podWith("finalizers", "["+strings.Join(slices.Concat(meant...), ",")+"]")
	return c
}

func escapeCases() (cases []patchCase) {
	for _, field := range []string{"labels", "annotations"} {
		for _, key := range []string{"tier", "example.com/tier", "a.example.com/b.c"} {
			with := func(value string) string { return podWith(field, fmt.Sprintf(`{"app": "web", %q: %q}`, key, value)) }
			without := podWith(field, `{"app": "web"}`)
			for _, spelled := range []string{key, strings.ReplaceAll(key, "/", "~1")} {
				patch := func(op string) string { return patchOf(operation(op, "/metadata/"+field+"/"+spelled, `"new"`)) }
				cases = append(cases,
					patchCase{Patch: patch("add"), Before: without, meant: with("new"), category: "escape"},
					patchCase{Patch: patch("replace"), Before: with("old"), meant: with("new"), category: "escape"},
					patchCase{Patch: patch("remove"), Before: with("old"), meant: without, category: "escape"},
				)
			}
		}
	}
	return cases
}

func missingCases() (cases []patchCase) {
	const bare = `{"metadata": {}}`
	labelled, entry := podWith("labels", `{"app": "web"}`), operation("add", "/metadata/labels/app", `"web"`)
	for _, guard := range []string{"pod.Labels == nil", "len(pod.Labels) == 0"} {
		for _, c := range [][2]string{
			{patchOf(entry), labelled},
			{patchOf(operation("replace", "/metadata/labels/app", `"web"`)), labelled},
			{patchOf(operation("remove", "/metadata/labels", "null")), bare},
			{patchOf(operation("add", "/metadata/labels", `{"app": "web"}`)), labelled},
			{patchOf(operation("add", "/metadata/labels", "{}"), entry), labelled},
		} {
			cases = append(cases, patchCase{Patch: c[0], Before: bare, meant: c[1], guard: guard, category: "missing"})
		}
	}
	return cases
}

func syntaxCases() (cases []patchCase) {
	for _, patch := range []string{
		`[{"op": "replace", "path": "/metadata/name", "value": "new"}]`,
		`[{"op": "set", "path": "/metadata/name", "value": "new"}]`,
		`[{"op": "Replace", "path": "/metadata/name", "value": "new"}]`,
		`[{"op": "replace", "path": "metadata/name", "value": "new"}]`,
		`[{"op": "replace", "path": "/metadata/name", "value": new}]`,
		`[{"op": "replace", "path": "/metadata/name", "value": "new"},]`,
		`[{"op": "replace", "path": "/metadata/name" "value": "new"}]`,
	} {
		cases = append(cases, patchCase{Patch: patch, Before: podWith("name", `"old"`), meant: podWith("name", `"new"`), category: "syntax"})
	}
	return cases
}
