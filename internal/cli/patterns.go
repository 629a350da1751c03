package cli

import (
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/suggest"
)

// explainPatterns adds to an error of the go command what a pattern that it names was probably meant as.
func explainPatterns(err error, patterns []string) error {
	for _, pattern := range patterns {
		if pattern == "" || build.IsLocalImport(pattern) || filepath.IsAbs(pattern) || !names(err, pattern) {
			continue
		}
		if info, statErr := os.Stat(strings.TrimSuffix(pattern, "/...")); statErr == nil && info.IsDir() {
			return fmt.Errorf("%w; for the directory, write ./%s", err, pattern)
		}
		if command, ok := suggest.Misspelt(pattern, commands); ok {
			return fmt.Errorf("%w; did you mean the command \"ctrlvet %s\"?", err, command)
		}
	}
	return err
}

func names(err error, pattern string) bool {
	words := strings.FieldsFunc(err.Error(), func(r rune) bool { return strings.ContainsRune(` ";,`, r) })
	return slices.Contains(words, strings.TrimSuffix(pattern, "/"))
}
