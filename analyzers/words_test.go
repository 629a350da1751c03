package analyzers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

// TestWords pins the severity, the message and the trace of each finding, in a file findings.golden for each directory of fixtures.
func TestWords(t *testing.T) {
	for _, m := range fixtures(t) {
		words := map[string]string{}
		for _, f := range m.Findings {
			dir, file, _ := strings.Cut(m.relative(f.Pos.Filename), "/")
			words[dir] += fmt.Sprintf("%s:%d:%d: %s: %s: %s\n", file, f.Pos.Line, f.Pos.Column, label(f), f.Severity, f.Message)
			for _, step := range f.Related {
				place := strings.TrimPrefix(m.relative(step.Pos.Filename), dir+"/")
				words[dir] += fmt.Sprintf("\t%s:%d:%d: %s\n", place, step.Pos.Line, step.Pos.Column, step.Message)
			}
		}
		for dir, got := range words {
			golden := filepath.Join(m.dir, dir, "findings.golden")
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(golden); err != nil || string(want) != got {
				t.Errorf("the findings differ from %s; run with -update if they are right:\n%s", golden, udiff.Unified("want", "got", string(want), got))
			}
		}
	}
}
