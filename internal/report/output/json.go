package output

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// uncheckedKey stands in an analyzer's place for the error of a package that could not be checked.
const uncheckedKey = "unchecked"

type jsonDiagnostic struct {
	Category string        `json:"category,omitempty"`
	Severity rule.Severity `json:"severity"`
	Posn     string        `json:"posn"`
	End      string        `json:"end"`
	Message  string        `json:"message"`
	Fixes    []jsonFix     `json:"suggested_fixes,omitempty"`
	Related  []jsonRelated `json:"related,omitempty"`
}

type jsonFix struct {
	Message string     `json:"message"`
	Edits   []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	File  string `json:"filename"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	New   string `json:"new"`
}

type jsonRelated struct {
	Posn    string `json:"posn"`
	End     string `json:"end"`
	Message string `json:"message"`
}

type jsonError struct {
	Err string `json:"error"`
}

// JSON prints the tree of go vet -json, with its absolute paths, and a severity added to each finding.
func JSON(w io.Writer, r Report) error {
	tree := map[string]map[string]any{}
	branch := func(pkg string) map[string]any {
		if tree[pkg] == nil {
			tree[pkg] = map[string]any{}
		}
		return tree[pkg]
	}
	for _, f := range r.Findings {
		diagnostics, _ := branch(f.Package)[f.Analyzer].([]jsonDiagnostic)
		tree[f.Package][f.Analyzer] = append(diagnostics, toJSON(f))
	}
	for _, problem := range r.Problems {
		if earlier, ok := branch(problem.Package)[uncheckedKey].(jsonError); ok {
			problem.Err = earlier.Err + "\n" + problem.Err
		}
		tree[problem.Package][uncheckedKey] = jsonError{problem.Err}
	}
	return encode(w, tree)
}

func toJSON(f Finding) jsonDiagnostic {
	d := jsonDiagnostic{Category: f.Category, Severity: f.Severity, Posn: f.Pos.String(), End: f.End.String(), Message: f.Message}
	for _, fix := range f.Fixes {
		converted := jsonFix{Message: fix.Message}
		for _, edit := range fix.Edits {
			converted.Edits = append(converted.Edits, jsonEdit{edit.File, edit.Start, edit.End, edit.New})
		}
		d.Fixes = append(d.Fixes, converted)
	}
	for _, step := range f.Related {
		d.Related = append(d.Related, jsonRelated{step.Pos.String(), step.End.String(), step.Message})
	}
	return d
}

func encode(w io.Writer, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// This is the same string to a reader of JSON, and no command to GitHub Actions.
	_, err := w.Write(bytes.ReplaceAll(text.Bytes(), []byte("##["), []byte(`##\u005b`)))
	return err
}
