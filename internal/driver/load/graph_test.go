package load_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

const (
	goMod   = "-- go.mod --\nmodule example.com/m\n\ngo 1.24\n"
	onePkg  = "-- a/a.go --\npackage a\n"
	usesLib = "-- a/a.go --\npackage a\n\nimport _ \"example.com/lib\"\n"
)

func TestListGivesCauseAndRemedyInOneLine(t *testing.T) {
	tests := []struct{ name, archive, pattern, cause, remedy string }{
		{"no go.mod", onePkg, "./...", "no go.mod", "go mod init"},
		{"module further down", "-- sub/go.mod --\nmodule m\n", "./...", "no go.mod", "not checked: sub"},
		{"no packages", goMod, "./...", "no packages to check match ./...", "check the patterns"},
		{"no such directory", goMod + onePkg, "./b", "directory not found", "check the pattern"},
		{"no such tree", goMod + onePkg, "./b/...", "./b/", "check the pattern"},
		{"tests only", goMod + "-- a_test.go --\npackage a\n", "./...", "no packages to check", "-test"},
		{"excluded by tags", goMod + "-- a.go --\n//go:build extra\n\npackage a\n", ".", "build constraints", "-tags"},
		{"not required", goMod + usesLib, "example.com/lib", "example.com/lib", "go get"},
		{"stale vendor", goMod + "require example.com/lib v1.0.0\n" + usesLib + "-- vendor/modules.txt --\n", "./...", "inconsistent vendoring", "go mod vendor"},
		{"newer Go", "-- go.mod --\nmodule m\n\ngo 1.999\n" + onePkg, "./...", "1.999", "rebuild ctrlvet"},
		{"malformed go.mod", "-- go.mod --\nmodule m\nnonsense\n" + onePkg, "./...", "unknown directive", "go.mod:2"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := load.List(t.Context(), load.Config{Dir: testmodule.New(t, test.archive), Patterns: []string{test.pattern}})
			if err == nil {
				t.Fatal("no error")
			}
			if text := err.Error(); !strings.Contains(text, test.cause) || !strings.Contains(text, test.remedy) || strings.Contains(text, "\n") {
				t.Errorf("error is %q, want one line with %q and %q", text, test.cause, test.remedy)
			}
			t.Log(err)
		})
	}
}

func TestListWithoutGoCommand(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := load.List(t.Context(), load.Config{}); err == nil || !strings.Contains(err.Error(), "install Go") {
		t.Errorf("error is %v, want the advice to install Go", err)
	}
}

func TestListSaysWhatItLeftOut(t *testing.T) {
	dir := testmodule.New(t, goMod+onePkg+`
-- docs/README --
-- hack/tools/go.mod --
module tools
-- a/testdata/go.mod --
module fixture
`)
	notices := strings.Join(list(t, dir, "./...", "./docs/...").Notices, "\n")
	for _, want := range []string{`"./docs/..." matched no packages`, "nested modules were not checked: hack/tools ("} {
		if !strings.Contains(notices, want) {
			t.Errorf("notices are %q, want %q in them", notices, want)
		}
	}
	if notices := list(t, filepath.Join(dir, "a"), "./...").Notices; len(notices) > 0 {
		t.Errorf("notices below a/ are %q, want none", notices)
	}
}

func TestGraphOrderAndOwnership(t *testing.T) {
	dir := testmodule.New(t, goMod+"require example.com/lib v1.0.0\n"+usesLib+"-- b/b.go --\npackage b\n\nimport _ \"example.com/m/a\"\n")
	testmodule.Publish(t, "example.com/lib", "v1.0.0", "-- lib.go --\npackage lib\n\nimport _ \"unicode\"\n")
	testmodule.Go(t, dir, "mod", "tidy")
	check := func(layout string) {
		var got []string
		list(t, dir, "./b").Walk(func(p *load.Package) { // a chain, so one at a time
			switch {
			case p.Requested:
				got = append(got, "requested "+p.Name)
			case p.Own:
				got = append(got, "own "+p.Name)
			default:
				got = append(got, p.Name)
			}
		})
		if want := []string{"unicode", "lib", "own a", "requested b"}; !slices.Equal(got, want) {
			t.Errorf("with %s, visited %q, want %q", layout, got, want)
		}
	}
	check("the module cache")
	testmodule.Go(t, dir, "mod", "vendor")
	check("a vendor directory")
}

func list(t *testing.T, dir string, patterns ...string) *load.Graph {
	t.Helper()
	graph, err := load.List(t.Context(), load.Config{Dir: dir, Patterns: patterns})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}
