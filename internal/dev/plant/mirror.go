package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// marker names the file by which a copy is known, since mirror deletes what the original lacks.
const marker = ".ctrlvet-plant"

// mirror makes work equal to dir, writing only what differs, and returns its real path.
func mirror(dir, work string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	if work, err = realPath(work); err != nil {
		return "", err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return "", err
	}
	if within(dir, work) || within(work, dir) {
		return "", fmt.Errorf("the copy %s and the original %s overlap; choose another -work", work, dir)
	}
	if entries, _ := os.ReadDir(work); len(entries) > 0 {
		if _, err := os.Stat(filepath.Join(work, marker)); err != nil {
			return "", fmt.Errorf("%s is neither empty nor an earlier copy; choose another -work", work)
		}
	}
	if err := os.MkdirAll(work, 0o777); err != nil {
		return "", err
	}
	if err := replaceFile(filepath.Join(work, marker), nil); err != nil {
		return "", err
	}
	return work, mirrorDir(dir, work)
}

// realPath resolves the links in the part of a path that exists.
func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(name) != name {
		resolved, err = realPath(filepath.Dir(name))
		resolved = filepath.Join(resolved, filepath.Base(name))
	}
	return resolved, err
}

func within(dir, name string) bool {
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

func mirrorDir(from, to string) error {
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	copies, err := os.ReadDir(to)
	if err != nil {
		return err
	}
	for _, entry := range copies {
		original, err := os.Lstat(filepath.Join(from, entry.Name()))
		if entry.Name() != marker && (err != nil || !upToDate(entry, original)) {
			if err := os.RemoveAll(filepath.Join(to, entry.Name())); err != nil {
				return err
			}
		}
	}
	originals, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range originals {
		if entry.Name() != ".git" {
			if err := mirrorEntry(entry, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func upToDate(entry fs.DirEntry, original fs.FileInfo) bool {
	info, err := entry.Info()
	return err == nil && info.Mode().Type() == original.Mode().Type() &&
		(info.IsDir() || info.Size() == original.Size() && info.ModTime().Equal(original.ModTime()))
}

func mirrorEntry(entry fs.DirEntry, from, to string) error {
	if entry.IsDir() {
		return mirrorDir(from, to)
	}
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !info.Mode().IsRegular():
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o666); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// replaceFile does not write through a link, which may lead back to the original.
func replaceFile(name string, content []byte) error {
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o666)
}
