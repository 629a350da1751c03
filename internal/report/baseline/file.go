package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

// version changes when an older ctrlvet would misread the file.
const version = 1

// CheckTarget returns an error if Write would replace something other than a baseline, whole or damaged.
func CheckTarget(name string) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil // a new file, or one that Write will complain about
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name the baseline's file", name)
	}
	if filepath.Ext(name) == ".json" {
		return nil
	}
	if data, err := textfile.Read(name); err == nil && len(bytes.TrimSpace(data)) == 0 || bytes.Contains(data, []byte(`"findings"`)) {
		return nil
	}
	return fmt.Errorf("%s exists and is not a baseline; name another file, or delete it first", name)
}

// Write stores the entries, sorted and one on a line, so that diffs are small.
func Write(name string, entries []Entry) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	fmt.Fprintf(&text, "{\n  \"version\": %d,\n  \"findings\": [", version)
	for i, entry := range slices.SortedFunc(slices.Values(entries), compareEntries) {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n    ")
		if err := encoder.Encode(entry); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n"))
	}
	text.WriteString("\n  ]\n}\n")
	return textfile.Write(name, text.Bytes())
}

var (
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7})`)
	// Deleting the last entry by hand leaves this comma.
	trailingComma = regexp.MustCompile(`,(\s*\]\s*\}\s*)$`)
)

// Read returns the entries of a baseline.
func Read(name string) ([]Entry, error) {
	data, err := textfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; make one with -write-baseline", err)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the baseline: %w", err)
	}
	data = trailingComma.ReplaceAll(data, []byte("$1"))
	invalid := func(place string, cause any) error {
		return fmt.Errorf("%s: not a valid baseline: %v; restore it, or make a new one with -write-baseline", place, cause)
	}
	at := func(offset int) string { return fmt.Sprintf("%s:%d", name, 1+bytes.Count(data[:offset], []byte("\n"))) }
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, invalid(name, "it is empty")
	}
	if marker := conflictMarker.FindIndex(data); marker != nil {
		return nil, invalid(at(marker[0]), "it has a merge conflict")
	}

	var file struct {
		Version  *int
		Findings *[]Entry
	}
	err = json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, invalid(at(int(syntax.Offset)), syntax)
	}
	if file.Version != nil && *file.Version > version {
		return nil, fmt.Errorf("%s: baseline has format version %d, and this ctrlvet reads version %d; update ctrlvet", name, *file.Version, version)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, invalid(at(int(mismatch.Offset)), cmp.Or(strings.ToLower(mismatch.Field), "it")+" cannot be a JSON "+mismatch.Value)
	}
	if err != nil || file.Version == nil || *file.Version != version || file.Findings == nil {
		return nil, invalid(name, fmt.Sprintf(`want "version": %d and a list of "findings"`, version))
	}
	for i, entry := range *file.Findings {
		if entry.Package == "" || entry.Analyzer == "" {
			return nil, invalid(name, fmt.Sprintf(`finding %d has no "package" or no "analyzer"`, i+1))
		}
	}
	return *file.Findings, nil
}
