package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/cli"
	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ctrlvet": func() { os.Exit(cli.Main(os.Args[1:], analyzers.All(), "")) }})
}

// newModule writes testdata/NAME.txtar as a module that can import the real libraries.
func newModule(t *testing.T, name string) string {
	t.Helper()
	t.Setenv("GOWORK", "off")
	t.Setenv("CTRLVET_CACHE", t.TempDir())
	dir := t.TempDir()
	testmodule.Write(t, dir, read(t, "testdata/"+name+".txtar"))
	for _, name := range []string{"go.mod", "go.sum"} {
		testmodule.Write(t, dir, "-- "+name+" --\n"+read(t, "../../../testdata/fixtures/"+name))
	}
	return dir
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != marker {
			files[name] = read(t, filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), args, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var verdictComment = regexp.MustCompile(`// (caught|survived|unplantable)\b`)

// checkVerdicts compares the output with the comments in testdata/NAME.txtar. A line without one is no site.
func checkVerdicts(t *testing.T, name, output string) {
	t.Helper()
	want, got := map[string]string{}, map[string]string{}
	for _, file := range txtar.Parse([]byte(read(t, "testdata/"+name+".txtar"))).Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if match := verdictComment.FindStringSubmatch(line); match != nil {
				want[fmt.Sprintf("%s:%d", file.Name, i+1)] = match[1]
			}
		}
	}
	for line := range strings.Lines(output) {
		if fields := strings.Fields(line); fields[0] != "total" {
			got[fields[0]] = fields[min(3, len(fields)-1)]
		}
	}
	if len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("want %v, got:\n%s", want, output)
	}
}

func TestKinds(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			dir, work := newModule(t, k.name), t.TempDir()
			original := snapshot(t, dir)
			checkVerdicts(t, k.name, mustRun(t, "-dir", dir, "-work", work, "-kinds", k.name))
			if !maps.Equal(snapshot(t, work), original) {
				t.Error("a bug is left in the copy")
			}
			mustRun(t, "-dir", dir, "-work", work, "-kinds", k.name, "-list", "-keep")
			planted := snapshot(t, work)
			if maps.Equal(planted, original) {
				t.Error("-keep has left no bug")
			}
			for name, content := range original {
				if strings.Count(planted[name], "\n") != strings.Count(content, "\n") {
					t.Errorf("the lines of %s have moved:\n%s", name, planted[name])
				}
			}
			if !maps.Equal(snapshot(t, dir), original) {
				t.Error("the original has changed")
			}
		})
	}
}

func TestEachVerdictIsThatOfTheSiteAlone(t *testing.T) {
	dir, work := newModule(t, "masking"), t.TempDir()
	for flag, total := range map[string]string{
		"-alone=false": "total guard caught 5 planted 10 unplantable 0 runs [2-4]\n$",
		"-alone=true":  "total guard caught 5 planted 10 unplantable 0 runs 10\n$",
	} {
		output := mustRun(t, "-dir", dir, "-work", work, "-kinds", "guard", flag)
		checkVerdicts(t, "masking", output)
		if !regexp.MustCompile(total).MatchString(output) {
			t.Errorf("%s: want %q, got:\n%s", flag, total, output)
		}
	}
}

func TestQuickLetsASiblingExposeABug(t *testing.T) {
	if output := mustRun(t, "-dir", newModule(t, "masking"), "-kinds", "guard", "-quick"); !strings.Contains(output, " rely caught ") {
		t.Errorf("got:\n%s", output)
	}
}

func TestOnlyTheExpectedAnalyzerCatches(t *testing.T) {
	output := mustRun(t, "-dir", newModule(t, "masking"), "-kinds", "guard", "-flags=-disable=nilmap", "-only", "a.go:10")
	if want := "a.go:10 guard caller survived\ntotal guard caught 0 planted 1 unplantable 0 runs 1\n"; output != want {
		t.Errorf("want %q, got %q", want, output)
	}
}

func TestTheCopyFollowsTheOriginal(t *testing.T) {
	dir, work := t.TempDir(), t.TempDir()
	testmodule.Write(t, dir, "-- a/kept.go --\n1\n-- a/edited.go --\n2\n-- gone/b.go --\n3\n")
	for range 2 {
		if _, err := mirror(dir, work); err != nil {
			t.Fatal(err)
		}
		if got, want := snapshot(t, work), snapshot(t, dir); !maps.Equal(got, want) {
			t.Errorf("want %v, got %v", want, got)
		}
		testmodule.Write(t, dir, "-- a/edited.go --\n22\n")
		testmodule.Write(t, work, "-- a/kept.go --\nplanted\n")
		if err := os.RemoveAll(filepath.Join(dir, "gone")); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir, foreign := newModule(t, "masking"), t.TempDir()
	testmodule.Write(t, foreign, "-- notes.txt --\nmine\n")
	for want, args := range map[string][]string{
		"neither empty nor an earlier copy": {"-work", foreign},
		"overlap":                           {"-work", filepath.Join(dir, "copy")},
		"unknown kind":                      {"-kinds", "guard,typo"},
		"-keep needs -work":                 {"-keep"},
		"-module must be":                   {"-module", ".."},
		"no site at a.go:1":                 {"-only", "a.go:1"},
		"not within the copy":               {"k8s.io/utils/ptr"},
		"printed no findings":               {"-flags=-no-such-flag"},
	} {
		if err := run(t.Context(), append([]string{"-dir", dir}, args...), new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: want an error with %q, got %v", args, want, err)
		}
	}
	if got := snapshot(t, foreign); len(got) != 1 || got["notes.txt"] != "mine\n" {
		t.Errorf("the foreign directory has changed: %v", got)
	}
}

func TestAPackageThatDoesNotLoadIsNamed(t *testing.T) {
	dir := t.TempDir()
	testmodule.Write(t, dir, "-- go.mod --\nmodule example.com/m\n-- a/a.go --\npackage a\n\nvar _ int = \"\"\n")
	t.Setenv("CTRLVET_CACHE", "off")
	if output := mustRun(t, "-dir", dir, "-list"); !strings.HasPrefix(output, "unchecked example.com/m/a\n") {
		t.Errorf("got:\n%s", output)
	}
}
