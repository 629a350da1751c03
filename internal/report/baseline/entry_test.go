package baseline

import "testing"

func TestCode(t *testing.T) {
	for line, want := range map[string]string{
		"\tm[k] =   1 // why":           "m[k] = 1",
		`m["http://x"] = /* one */ 1`:   `m["http://x"] = 1`,
		"m[k] = `unfinished // text":    "m[k] = `unfinished // text",
		"m[k] = 1 /* unfinished":        "m[k] = 1",
		"\t//ctrlvet:ignore nilmap why": "//ctrlvet:ignore nilmap why",
	} {
		if got := code(line); got != want {
			t.Errorf("code(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestCopiesHaveTheirOwnFingerprints(t *testing.T) {
	entry := Entry{Package: "p", File: "a.go", Function: "F", Analyzer: "nilmap", Code: "m[k] = 1"}
	moved := entry
	moved.File = "b.go"
	both, alone := Fingerprints([]Entry{entry, entry}), Fingerprints([]Entry{moved})
	if both[0] == both[1] || both[0] != alone[0] {
		t.Errorf("two copies have %q, and the first in another file %q", both, alone)
	}
}
