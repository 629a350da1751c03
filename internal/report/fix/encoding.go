package fix

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

// restoreEncoding gives formatted source the byte order mark and line ends of the original, which
// gofmt drops. In a file with mixed line ends, lines that did not change keep theirs.
func restoreEncoding(original, formatted string) ([]byte, error) {
	if strings.HasPrefix(original, textfile.BOM) {
		formatted = textfile.BOM + formatted
	}
	crlf := strings.Count(original, "\r\n")
	if crlf == 0 {
		return []byte(formatted), nil
	}
	usualEnd := "\n"
	if 2*crlf >= strings.Count(original, "\n") {
		usualEnd = "\r\n"
	}

	// offsets maps the start of each line from the plain text to the original.
	plain := strings.ReplaceAll(original, "\r\n", "\n")
	offsets := map[int]int{0: 0}
	plainOffset, offset := 0, 0
	for line := range strings.Lines(original) {
		offset += len(line)
		plainOffset += len(line) - strings.Count(line, "\r\n")
		offsets[plainOffset] = offset
	}
	edits := udiff.Lines(plain, formatted)
	for i, edit := range edits {
		edits[i] = udiff.Edit{Start: offsets[edit.Start], End: offsets[edit.End], New: strings.ReplaceAll(edit.New, "\n", usualEnd)}
	}
	return udiff.ApplyBytes([]byte(original), edits)
}
