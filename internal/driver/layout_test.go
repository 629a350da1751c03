package driver_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

func TestLayouts(t *testing.T) {
	const embeds = "-- e/e.go --\npackage e\n\nimport \"embed\"\n\n//go:embed dist/*\nvar Assets embed.FS\n"
	tests := []struct {
		name, archive, dir string
		tests              bool
	}{
		{name: "spaces", dir: "my project", archive: strings.ReplaceAll(goMod+failing+caller, "-- ", "-- my project/")},
		{name: "CRLF", archive: strings.ReplaceAll(strings.ReplaceAll(goMod+failing+caller, "\n", "\r\n"), "--\r", "--")},
		{name: "byte order mark", archive: goMod + strings.ReplaceAll(failing+caller, "package", "\uFEFFpackage")},
		{name: "assets not built", archive: goMod + failing + caller + embeds},
		{name: "assets not built, with tests", tests: true, archive: goMod + failing + caller + embeds + "-- e/e_test.go --\npackage e\n"},
		{name: "package of tests only", archive: goMod + failing + caller + "-- e2e/e_test.go --\npackage e2e\n"},
		{name: "workspace", archive: failing + caller + `
-- go.work --
go 1.24
use ./a
use ./b
-- a/go.mod --
module example.com/m/a
-- b/go.mod --
module example.com/m/b
`},
		{name: "workspace with a root module", archive: goMod + failing + caller + `
-- go.work --
go 1.24
use .
use ./b
-- b/go.mod --
module example.com/m/b
`},
		{name: "range over a generic function", archive: goMod + failing + caller + `
-- seq/seq.go --
package seq

type Seq[T any] = func(func(T) bool)

func Of[T any, S ~[]T](s S) Seq[T] { return nil }
-- loop/loop.go --
package loop

import "example.com/m/seq"

func Sum() (sum int) {
	for n := range seq.Of([]int{1}) {
		sum += n
	}
	return sum
}
`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := filepath.Join(testmodule.New(t, test.archive), test.dir)
			result := runToy(t, driver.Config{Dir: dir, Tests: test.tests})
			wantFindings(t, result.Result, callerFinding)
			wantEqual(t, "notices", result.Notices, nil)
		})
	}
}

func TestSymlinks(t *testing.T) {
	dir := testmodule.New(t, goMod+failing+strings.Replace(caller, "b/b.go", "b/source.txt", 1)+"-- tools/go.mod --\nmodule tools\n")
	link := filepath.Join(t.TempDir(), "link")
	for name, target := range map[string]string{link: dir, filepath.Join(dir, "b", "b.go"): "source.txt", filepath.Join(dir, "b", "up"): ".."} {
		if err := os.Symlink(target, name); err != nil {
			t.Skip(err)
		}
	}
	result := runToy(t, driver.Config{Dir: link})
	wantFindings(t, result.Result, callerFinding)
	wantEqual(t, "file", result.Findings[0].Pos.Filename, filepath.Join(link, "b", "b.go"))
	if notices := strings.Join(result.Notices, "\n"); !strings.Contains(notices, "nested modules were not checked: tools ") {
		t.Errorf("notices are %q, want the nested module", notices)
	}
}

func TestCgo(t *testing.T) {
	if out, err := exec.CommandContext(t.Context(), "go", "env", "CGO_ENABLED").Output(); err != nil || string(out) != "1\n" {
		t.Skip("cgo is not enabled")
	}
	dir := testmodule.New(t, goMod+"require example.com/lib v1.0.0\n"+failing+`
-- c/c.go --
package c

// static int twice(int n) { return 2 * n; }
import "C"

import "example.com/m/a"

func Twice(n C.int) C.int {
	a.F()
	return C.twice(n)
}
-- user/user.go --
package user

import (
	"example.com/lib"
	"example.com/m/c"
)

func F() {
	c.Twice(1)
	_ = lib.ShowLimit
}
`)
	testmodule.Publish(t, "example.com/lib", "v1.0.0", "-- lib.go --\npackage lib\n\n// #define LIMIT 7\nimport \"C\"\n\nconst ShowLimit = C.LIMIT\n")
	testmodule.Go(t, dir, "mod", "tidy")
	for range 2 {
		result := runToy(t, driver.Config{Dir: dir})
		wantFindings(t, result.Result,
			"c.go:9: panics in F (a.go:3)", "user.go:9: panics in F (c.go:8)", "user.go:10: ShowLimit is 7 (lib.go:6)")
		wantEqual(t, "fixes with offsets in cgo's output", len(result.Findings[0].Fixes), 0)
	}
}
