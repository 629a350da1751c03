package analyzers_test

import (
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

// TestMapOrderSeverity ties the severity to the messages that TestWords pins: only a warning asks for a sort.
func TestMapOrderSeverity(t *testing.T) {
	for _, m := range fixtures(t) {
		for _, f := range m.Findings {
			want := rule.Note
			if strings.HasSuffix(f.Message, "; sort it") {
				want = rule.Warning
			}
			if label(f) == "maporder" && f.Severity != want {
				t.Errorf("%s: severity %s, want %s: %s", f.Pos, f.Severity, want, f.Message)
			}
		}
	}
}
