package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// Find returns the configuration file nearest above the root of dir's module, or "" if there is none.
func Find(dir string) (string, error) {
	if root := above(dir, "go.mod", "go.work"); len(root) > 0 {
		dir = filepath.Dir(root[0])
	}
	switch files := above(dir, ".ctrlvet.yml", ".ctrlvet.yaml"); len(files) {
	case 0:
		return "", nil
	case 1:
		return files[0], nil
	default:
		return "", fmt.Errorf("both %s and %s exist; keep one", files[0], files[1])
	}
}

// above returns those of the files that are in the nearest directory with any.
func above(dir string, names ...string) []string {
	for {
		var found []string
		for _, name := range names {
			// Lstat, so that a broken link is an error later and not a missing file.
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				found = append(found, filepath.Join(dir, name))
			}
		}
		if len(found) > 0 || dir == filepath.Dir(dir) {
			return found
		}
		dir = filepath.Dir(dir)
	}
}
