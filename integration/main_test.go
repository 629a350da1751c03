// Package integration runs the built programs, and the real go vet, on the project in testdata.
package integration

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// repository is the root of ctrlvet's source.
var repository string

func TestMain(m *testing.M) {
	var err error
	if repository, err = filepath.Abs(".."); err != nil {
		log.Fatal(err)
	}
	if out, err := exec.Command("make", "-C", repository, "build", "golangci", "gopls").CombinedOutput(); err != nil {
		log.Fatalf("building the programs: %v\n%s", err, out)
	}
	m.Run()
}

func program(name string) string { return filepath.Join(repository, "bin", name) }

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
