package settings

import (
	"os"
	"path/filepath"
	"testing"
)

func TestExcludes(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "go.mod"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(root, "pkg", "legacy", "client_mock.go")
	for pattern, want := range map[string]bool{
		"legacy": true, "legacy/": true, "*_mock.go": true, "**/legacy/**": true, "pkg/*/client_mock.go": true,
		"pkg/legacy": true, "/pkg": true, "./pkg/...": true, `pkg\legacy`: true, "pkg/**/*.go": true,

		"leg": false, "/legacy": false, "./legacy": false, "legacy/**": false, "pkg/*.go": false,
		filepath.Base(root): false, // directories above the module do not count
	} {
		if err := checkPattern(pattern); err != nil {
			t.Error(err)
		}
		if got := (Settings{Exclude: []string{pattern}}).Excludes(file); got != want {
			t.Errorf("%q excludes pkg/legacy/client_mock.go: got %t, want %t", pattern, got, want)
		}
	}
}

func TestRejectedValues(t *testing.T) {
	for _, pattern := range []string{"[a", "../other", ".", "./...", "**/*", "^pkg/", `_mock\.go$`, "!pkg", `.*_mock\.go`, "pkg/.*", "(a|b)/", "pkg/{a"} {
		if checkExcluded(pattern) == nil {
			t.Errorf("path %q is accepted", pattern)
		}
	}
	for _, name := range []string{"Die", "example.com/lib", "(*lib.T).Die", "lib.Die()", "lib."} {
		if checkFunction(name) == nil {
			t.Errorf("function %q is accepted", name)
		}
	}
}
