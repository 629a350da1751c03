// Package cache keeps the results of earlier runs on disk.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns the cache's directory: $CTRLVET_CACHE, or ctrlvet in the user's cache directory.
func Dir() (string, error) {
	if dir := os.Getenv("CTRLVET_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache directory: %w; set CTRLVET_CACHE", err)
	}
	return filepath.Join(dir, "ctrlvet"), nil
}

// Clean removes every entry, and leaves other files in the directory alone.
func Clean() error {
	dir, err := Dir()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(dir, "entries-v1")); err != nil {
		return fmt.Errorf("cleaning the cache: %w", err)
	}
	return nil
}
