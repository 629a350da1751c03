package output

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"m[\"é\"]\t\\n":     "m[\"é\"]\t\\n",
		"\x1b]0;x\a":        `\x1b]0;x\a`,
		"a\r\nb\x7f":        `a\r\nb\x7f`,
		"\u009b2J":          `\u009b2J`,
		"\x9b2J":            `\x9b2J`,
		" \u00a0::error::x": " \u00a0\\x3a:error::x",
		"a::b ##[error]":    `a::b ##\x5berror]`,
		"a\u202eb":          `a\u202eb`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}
