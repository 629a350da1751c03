// Package cache keeps the results of earlier runs on disk.
//
// Any number of processes may use it at once, without locks: an entry appears by a rename, and
// carries a checksum. Whatever goes wrong with an entry makes it a miss, never an error.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// A Cache maps keys to data. The nil Cache holds nothing.
type Cache struct {
	dir string
	// program keeps the entries of different builds of ctrlvet apart.
	program Key
}

// Open returns the cache in $CTRLVET_CACHE, or else in the user's cache directory.
// It returns nil if there is no such place, or if CTRLVET_CACHE is "off".
func Open() *Cache {
	dir, err := entriesDir()
	if err != nil || dir == "" {
		return nil
	}
	program, err := hashProgram()
	if err != nil {
		return nil
	}
	return &Cache{dir: dir, program: program}
}

// Clean removes every entry, and leaves other files in the cache's directory alone.
func Clean() error {
	dir, err := entriesDir()
	if err != nil || dir == "" {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return fmt.Errorf("cleaning the cache: %w", err)
	}
	return nil
}

// entriesDir returns a directory of our own, since CTRLVET_CACHE may name one that holds other
// files. It returns "" if the cache is off.
func entriesDir() (string, error) {
	const entries = "ctrlvet-entries"
	switch dir := os.Getenv("CTRLVET_CACHE"); dir {
	case "off":
		return "", nil
	case "":
		dir, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache directory: %w; set CTRLVET_CACHE", err)
		}
		return filepath.Join(dir, "ctrlvet", entries), nil
	default:
		return filepath.Join(dir, entries), nil
	}
}

var hashProgram = sync.OnceValues(func() (Key, error) {
	name, err := os.Executable()
	if err != nil {
		return Key{}, err
	}
	return HashFile(name)
})

// Get returns the data last put under key, if it is intact.
func (c *Cache) Get(key Key) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	name := c.fileName(key)
	f, err := os.Open(name)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Size() < sha256.Size {
		return nil, false
	}
	content := make([]byte, info.Size())
	if _, err := io.ReadFull(f, content); err != nil {
		return nil, false
	}
	sum, data := content[:sha256.Size], content[sha256.Size:]
	if !bytes.Equal(sum, checksum(name, data)) {
		return nil, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(name, now, now) // at worst the entry is trimmed early
	}
	return data, true
}

// Put stores data under key, if it can.
func (c *Cache) Put(key Key, data []byte) {
	if c == nil {
		return
	}
	name := c.fileName(key)
	dir := filepath.Dir(name)
	f, err := os.CreateTemp(dir, "tmp")
	if errors.Is(err, os.ErrNotExist) && os.MkdirAll(dir, 0o777) == nil {
		f, err = os.CreateTemp(dir, "tmp")
	}
	if err != nil {
		return
	}
	_, err = f.Write(append(checksum(name, data), data...))
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), name) != nil {
		os.Remove(f.Name())
	}
}

func (c *Cache) fileName(key Key) string {
	id := NewHasher().Key(c.program).Key(key).Sum()
	name := hex.EncodeToString(id[:])
	return filepath.Join(c.dir, name[:1], name)
}

// checksum covers the entry's name too, so that no entry passes for another.
func checksum(fileName string, data []byte) []byte {
	sum := NewHasher().Text(filepath.Base(fileName)).Bytes(data).Sum()
	return sum[:]
}
