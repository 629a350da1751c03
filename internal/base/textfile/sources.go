package textfile

import (
	"os"
	"strings"
)

// Sources holds source files by name, byte for byte, each read once.
type Sources map[string][]string

// Lines returns the lines of a file with their ends, or none if it cannot be read:
// a //line directive can name any file.
func (s Sources) Lines(name string) []string {
	lines, ok := s[name]
	if !ok {
		if data, err := os.ReadFile(name); err == nil {
			lines = strings.SplitAfter(string(data), "\n")
		}
		s[name] = lines
	}
	return lines
}

// Line returns one line without its end, counting from 1.
func (s Sources) Line(name string, line int) string {
	lines := s.Lines(name)
	if line < 1 || line > len(lines) {
		return ""
	}
	return strings.TrimRight(lines[line-1], "\r\n")
}
