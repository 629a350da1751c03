package settings

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Excludes reports whether a pattern of s.Exclude matches the file or a directory above it.
//
// A pattern starts at the root of the file's module, or at s.ConfigDir. As in .gitignore,
// one without an inner slash matches at any depth, and "**" stands for any number of directories.
func (s Settings) Excludes(file string) bool { return s.matches(s.Exclude, file) }

func (s Settings) matches(patterns []string, file string) bool {
	if len(patterns) == 0 {
		return false
	}
	for _, root := range []string{moduleRoot(file), s.ConfigDir} {
		relative, err := filepath.Rel(root, file)
		if root == "" || err != nil || !filepath.IsLocal(relative) {
			continue
		}
		names := strings.Split(filepath.ToSlash(relative), "/")
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matchesPrefix(elements(pattern), names) }) {
			return true
		}
	}
	return false
}

func moduleRoot(file string) string {
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// elements splits a pattern. It also takes the spellings "dir/..." and `dir\file`.
func elements(pattern string) []string {
	pattern = strings.TrimSuffix(strings.ReplaceAll(pattern, `\`, "/"), "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	var result []string
	for element := range strings.SplitSeq(pattern, "/") {
		switch element {
		case "", ".":
		case "...":
			result = append(result, "**")
		default:
			result = append(result, element)
		}
	}
	return result
}

func matchesPrefix(pattern, names []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case len(names) == 0:
		return false
	case pattern[0] == "**":
		return matchesPrefix(pattern[1:], names) || matchesPrefix(pattern, names[1:])
	}
	matched, _ := path.Match(pattern[0], names[0]) // checkPattern has vetted the syntax
	return matched && matchesPrefix(pattern[1:], names[1:])
}

// otherDialect finds the syntax of other tools' patterns, which would silently match nothing.
var otherDialect = regexp.MustCompile(`^[!^]|\$$|[{}|]|\\\.go$|/\.\*$`)

func checkExcluded(pattern string) error {
	if !slices.ContainsFunc(elements(pattern), func(element string) bool { return element != "**" && element != "*" }) {
		return fmt.Errorf("path %q excludes every file", pattern)
	}
	return checkPattern(pattern)
}

func checkPattern(pattern string) error {
	for _, element := range elements(pattern) {
		if _, err := path.Match(element, ""); err != nil {
			return fmt.Errorf("path %q: %w", pattern, err)
		}
		if element == ".." {
			return fmt.Errorf("path %q leads out of the module; write it from the module's root", pattern)
		}
	}
	if otherDialect.MatchString(pattern) {
		return fmt.Errorf("path %q: only *, ** and ? are special; regular expressions, {a,b} and ! are not supported", pattern)
	}
	return nil
}
