// Package baseline remembers findings by what they are, not where, so that only new ones fail a run.
package baseline

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/scanner"
	"go/token"
	"path"
	"path/filepath"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// An Entry is one known finding. It has no message, which a later release may reword.
type Entry struct {
	// Package is an import path, which is the same in every checkout.
	Package string `json:"package"`
	// File is a name without a directory.
	File     string `json:"file"`
	Function string `json:"function,omitempty"`
	Analyzer string `json:"analyzer"`
	Category string `json:"category,omitempty"`
	// Code is the line of the finding, without comments and surplus space.
	Code string `json:"code"`
}

// Entries returns the entry for each finding.
func Entries(findings []driver.Finding) []Entry {
	sources := textfile.Sources{}
	entries := make([]Entry, len(findings))
	for i, f := range findings {
		entries[i] = Entry{
			Package:  importPath(f),
			File:     filepath.Base(f.Pos.Filename),
			Function: f.Func,
			Analyzer: f.Analyzer,
			Category: f.Category,
			Code:     code(sources.Line(f.Pos.Filename, f.Pos.Line)),
		}
	}
	return entries
}

// importPath is the same for a test variant, and whether the user named the package or its files.
func importPath(f driver.Finding) string {
	id, _, _ := strings.Cut(f.Package, " ")
	if suffix, ok := strings.CutPrefix(id, "command-line-arguments"); ok && (suffix == "" || suffix == "_test") {
		dir := filepath.Dir(f.Pos.Filename)
		if module, root := moduleOf(dir); module != "" {
			return path.Join(module, filepath.ToSlash(strings.TrimPrefix(dir, root))) + suffix
		}
	}
	return id
}

// code drops the comments of a line, unless it has nothing else.
func code(line string) string {
	file := token.NewFileSet().AddFile("", -1, len(line))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(line), nil, scanner.ScanComments)
	kept := line
	for pos, tok, text := tokens.Scan(); tok != token.EOF; pos, tok, text = tokens.Scan() {
		if start := file.Offset(pos); tok == token.COMMENT {
			kept = kept[:start] + strings.Repeat(" ", len(text)) + kept[start+len(text):]
		}
	}
	return strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(kept), line)), " ")
}

// Fingerprints returns a distinct name for each entry that survives what a baseline survives within a package.
func Fingerprints(entries []Entry) []string {
	copies := map[Entry]int{}
	fingerprints := make([]string, len(entries))
	for i, entry := range entries {
		e := inFunction(entry)
		copies[e]++
		hash := sha256.Sum256([]byte(strings.Join([]string{e.Package, e.Function, e.Analyzer, e.Category, e.Code}, "\x00")))
		fingerprints[i] = fmt.Sprintf("%x:%d", hash[:16], copies[e])
	}
	return fingerprints
}

func compareEntries(a, b Entry) int {
	return cmp.Or(
		cmp.Compare(a.Package, b.Package),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Function, b.Function),
		cmp.Compare(a.Analyzer, b.Analyzer),
		cmp.Compare(a.Category, b.Category),
		cmp.Compare(a.Code, b.Code),
	)
}
