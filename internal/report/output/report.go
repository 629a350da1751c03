// Package output prints findings, with one renderer for each format.
package output

import (
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// A Report is all that a format may show.
type Report struct {
	Findings []Finding
	Problems []driver.Problem
	// Notices tell what the run did not cover.
	Notices []string
	// Complete is false if some package or function could not be checked.
	Complete bool
	// Analyzers are those that ran.
	Analyzers []*analysis.Analyzer
	// Packages is the number of checked packages.
	Packages int
	// Alone is the number of functions that were checked with their callees unknown.
	Alone int
	// Dir is what paths are relative to.
	Dir     string
	Version string
}

// A Finding is one to show.
type Finding struct {
	driver.Finding
	Fingerprint string
}

// name is what switches off the finding's kind.
func (f Finding) name() string {
	if f.Category == "" {
		return f.Analyzer
	}
	return f.Analyzer + "/" + f.Category
}

// Relative returns the path of file from dir, if there is one.
func Relative(dir, file string) string {
	if relative, err := filepath.Rel(dir, file); err == nil {
		return relative
	}
	return file
}

// Place spells a position with its path from dir.
func Place(dir string, pos token.Position) string {
	pos.Filename = Relative(dir, pos.Filename)
	return pos.String()
}

// Escape makes text safe as part of one line on a terminal: control characters other than tab,
// those that reorder text, and invalid bytes are spelled as in Go. So is what would start a
// command in the log of GitHub Actions.
func Escape(text string) string {
	text = strings.ReplaceAll(escapeControls(text), "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, ":", `\x3a`, 1)
	}
	return text
}

func escapeControls(text string) string {
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if r == utf8.RuneError && size == 1 || r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			character = strings.Trim(strconv.QuoteToASCII(character), `"`)
		}
		escaped.WriteString(character)
		text = text[size:]
	}
	return escaped.String()
}

// Count returns a number with its noun, such as "1 finding" or "2 findings".
func Count(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return strconv.Itoa(n) + " " + plural
}

// AloneNotice tells of the functions that were checked with their callees unknown.
func AloneNotice(functions int) string {
	return Count(functions, "large function was checked with its", "large functions were checked with their") + " callees unknown"
}
