// Package testmodule writes small modules for tests, apart from the network and the user's settings.
package testmodule

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
	"golang.org/x/tools/txtar"
)

// New writes a txtar archive to a new directory, which it returns. The test gets an empty ctrlvet
// cache, an empty module cache, and a module proxy that serves only what Publish puts there.
func New(t *testing.T, archive string) string {
	t.Helper()
	proxy := t.TempDir()
	t.Setenv(proxyDir, proxy)
	// A comma, which the name of a test may bring, would start another proxy.
	t.Setenv("GOPROXY", "file:///"+strings.ReplaceAll(strings.TrimPrefix(filepath.ToSlash(proxy), "/"), ",", "%2C"))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
	t.Setenv("GOWORK", "")
	t.Setenv("GOTOOLCHAIN", "local")
	t.Setenv("CTRLVET_CACHE", t.TempDir())
	dir := t.TempDir()
	Write(t, dir, archive)
	return dir
}

const proxyDir = "TESTMODULE_PROXY"

// Write adds the files of a txtar archive to dir.
func Write(t *testing.T, dir, archive string) {
	t.Helper()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		writeFile(t, filepath.Join(dir, file.Name), file.Data)
	}
}

// Edit replaces the first from in a file by to.
func Edit(t *testing.T, name, from, to string) {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(content, []byte(from)) {
		t.Fatalf("%s has no %q", name, from)
	}
	writeFile(t, name, bytes.Replace(content, []byte(from), []byte(to), 1))
}

// Publish adds a module, whose path has no capitals, to the proxy that New set up.
func Publish(t *testing.T, path, version, archive string) {
	t.Helper()
	goMod := "module " + path + "\n\ngo 1.22\n"
	source := t.TempDir()
	Write(t, source, "-- go.mod --\n"+goMod+archive)
	var zipped bytes.Buffer
	if err := zip.CreateFromDir(&zipped, module.Version{Path: path, Version: version}, source); err != nil {
		t.Fatal(err)
	}
	base := filepath.Join(os.Getenv(proxyDir), path, "@v", version)
	writeFile(t, base+".zip", zipped.Bytes())
	writeFile(t, base+".mod", []byte(goMod))
	writeFile(t, base+".info", []byte(`{"Version":"`+version+`"}`))
}

// Go runs the go command in dir.
func Go(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func writeFile(t *testing.T, name string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, content, 0o666); err != nil {
		t.Fatal(err)
	}
}
