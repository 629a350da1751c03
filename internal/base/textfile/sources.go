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
		lines = sourceLines(name)
		s[name] = lines
	}
	return lines
}

// maxSourceMegabytes is more than any Go file with findings has.
const maxSourceMegabytes = 16

func sourceLines(name string) []string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := readBytes(name, maxSourceMegabytes)
	if err != nil {
		return nil
	}
	return strings.SplitAfter(string(data), "\n")
}

// Line returns one line without its end, counting from 1.
func (s Sources) Line(name string, line int) string {
	lines := s.Lines(name)
	if line < 1 || line > len(lines) {
		return ""
	}
	return strings.TrimRight(lines[line-1], "\r\n")
}
