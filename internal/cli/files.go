package cli

import (
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

// namedFiles has, for each package that was named only by files, those files.
type namedFiles map[string][]string

func (n namedFiles) reports(file string) bool {
	named, ok := n[filepath.Dir(file)]
	return !ok || slices.Contains(named, file)
}

// replaceFiles puts the package of each Go file in its place among the patterns, since a file seldom
// compiles alone. Files that are in no package of a module stay, and the go command makes one of them.
func (c *checker) replaceFiles() {
	var patterns, others []string
	files := namedFiles{}
	for _, pattern := range c.patterns {
		if info, err := os.Stat(pattern); err != nil || info.IsDir() || filepath.Ext(pattern) != ".go" {
			others = append(others, pattern)
			continue
		}
		file, err := filepath.Abs(pattern)
		if err != nil || moduleOf(filepath.Dir(file)) == "" || !c.builds(file) {
			return
		}
		dir := filepath.Dir(file)
		if files[dir] = append(files[dir], file); len(files[dir]) == 1 {
			patterns = append(patterns, dir)
		}
		if strings.HasSuffix(file, "_test.go") && !c.given["test"] {
			c.settings.Tests = true
		}
	}
	for _, dir := range patterns {
		if load.Covers(c.dir, others, dir) {
			delete(files, dir)
		}
	}
	c.patterns, c.files = slices.Concat(others, patterns), files
}

func (c *checker) builds(file string) bool {
	context := build.Default
	context.BuildTags = buildTags(c.tags)
	matches, err := context.MatchFile(filepath.Split(file))
	return matches || err != nil
}

// buildTags splits lists as the go command does, at commas or spaces.
func buildTags(lists ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, ","), ",", " "))
}
