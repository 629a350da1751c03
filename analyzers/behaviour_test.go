package analyzers_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// program is the fixture that runs scenarios with bugs, and prints "name: outcome" for each.
const program = "behaviour"

// misbehaviour is how the outcome of each scenario starts before the fixes.
var misbehaviour = map[string]string{
	"loopaddr":         "picked [sage sage]",
	"maporder":         "two runs differ",
	"nilmap":           "panic: assignment to entry in nil map",
	"notfound/delete":  "retried",
	"notfound/get":     "retried",
	"notfound/write":   "retried",
	"notfound/wrapped": "retried",
	"notfound/helper":  "retried",
	"ptrcompare":       "equal specs differ",
	"rangecopy":        "rows are 1",
	"tombstone":        "panic: interface conversion",
}

// unfixed is the same for the scenarios that have no fix, and for their silent counterparts.
var unfixed = map[string]string{
	"jsonpatch/shift":      "plants are [sage]",
	"jsonpatch/descending": "ok",
	"jsonpatch/escape":     "rejected",
	"jsonpatch/escaped":    "ok",
	"jsonpatch/missing":    "rejected",
	"jsonpatch/op":         "rejected",
	"jsonpatch/slash":      "plants are [mint sage thyme]",
}

func checkBehaviour(t *testing.T, f fixed) {
	if *only != "" && *only != program {
		t.Skip("it needs the fixture " + program)
	}
	// An overlay leaves the paths as they are, so that the build cache serves both runs.
	fixedFiles := map[string]string{}
	for _, change := range f.changes {
		fixedFiles[change.File] = filepath.Join(f.after.dir, f.before.relative(change.File))
	}
	before, after := outcomes(t, f.before.dir, nil), outcomes(t, f.before.dir, fixedFiles)
	for name, want := range unfixed {
		if !strings.HasPrefix(before[name], want) {
			t.Errorf("%s: got %q, want %q", name, before[name], want)
		}
	}
	kept := 0
	for name, want := range before {
		if strings.HasPrefix(name, "kept/") {
			if kept++; after[name] != want {
				t.Errorf("the fixes change %s from %q to %q", name, want, after[name])
			}
		}
	}
	if kept == 0 {
		t.Error("no scenario pins what the fixes must keep")
	}
	for name, want := range misbehaviour {
		if !strings.HasPrefix(before[name], want) {
			t.Errorf("%s before its fix: got %q, want %q", name, before[name], want)
		}
		if after[name] != "ok" {
			t.Errorf("%s after its fix: got %q, want ok", name, after[name])
		}
	}
}

// outcomes runs the program with some files replaced by others.
func outcomes(t *testing.T, dir string, replace map[string]string) map[string]string {
	t.Helper()
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	content, err := json.Marshal(map[string]any{"Replace": replace})
	if err == nil {
		err = os.WriteFile(overlay, content, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", "-overlay", overlay, "./"+program)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, outcome, _ := strings.Cut(strings.TrimSpace(line), ": ")
		byName[name] = outcome
	}
	return byName
}
