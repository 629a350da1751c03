package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// touchInterval is how far an entry's modification time may lag behind its last use.
	touchInterval = time.Hour
	trimInterval  = 24 * time.Hour
	maxAge        = 5 * 24 * time.Hour
	maxSize       = 1 << 30
)

// Trim removes the entries that have not been used for five days, and the least recently used
// ones beyond 1 GiB. It looks at most once a day.
func (c *Cache) Trim() {
	if c == nil {
		return
	}
	stamp := filepath.Join(c.dir, "trimmed")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < trimInterval {
		return
	}
	// A cache that cannot take the stamp cannot be trimmed either.
	if os.WriteFile(stamp, []byte(time.Now().Format(time.RFC3339)), 0o666) == nil {
		c.trim(time.Now().Add(-maxAge), maxSize)
	}
}

func (c *Cache) trim(usedSince time.Time, sizeLimit int64) {
	type entry struct {
		name string
		fs.FileInfo
	}
	var entries []entry
	_ = filepath.WalkDir(c.dir, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				entries = append(entries, entry{name, info})
			}
		}
		return nil // another process may be trimming too
	})
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, e := range entries {
		if size += e.Size(); size > sizeLimit || e.ModTime().Before(usedSince) {
			os.Remove(e.name)
		}
	}
}
