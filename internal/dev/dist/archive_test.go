package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
	"testing/fstest"
)

// The tarball is unpacked and run by the integration tests.
func TestZipFileKeepsTheTree(t *testing.T) {
	files := fstest.MapFS{"ctrlvet.exe": {Data: []byte("program")}, "docs/usage.md": {Data: []byte("manual")}}
	archive, err := zipFile(files)
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range files {
		if got, err := fs.ReadFile(unpacked, name); err != nil || !bytes.Equal(got, file.Data) {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, file.Data)
		}
	}
}
