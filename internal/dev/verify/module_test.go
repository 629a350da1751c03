package verify

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/wholeprogram"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/program"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "ctrlvet-cache")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(cache)
	for name, value := range map[string]string{"CTRLVET_CACHE": cache, "GOWORK": "off"} {
		if err := os.Setenv(name, value); err != nil {
			log.Panic(err)
		}
	}
	settings.Set(settings.Settings{Enable: []string{"all"}})
	m.Run()
}

// A module is the directory of a Go module.
type module string

// newModule returns an empty module, example.com/libraries, that can import the real libraries.
func newModule(tb testing.TB) module {
	tb.Helper()
	m := module(tb.TempDir())
	m.copy(tb, "../../../testdata/libraries/go.mod", "go.mod")
	m.copy(tb, "../../../testdata/libraries/go.sum", "go.sum")
	return m
}

func (m module) copy(tb testing.TB, from, name string) {
	tb.Helper()
	content, err := os.ReadFile(from)
	if err != nil {
		tb.Fatal(err)
	}
	m.write(tb, name, string(content))
}

func (m module) write(tb testing.TB, name, content string) {
	tb.Helper()
	name = filepath.Join(string(m), name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		tb.Fatal(err)
	}
}

// analyse returns the findings in all packages, with slash-separated file names from the module's root.
func (m module) analyse(tb testing.TB, analyzers ...*analysis.Analyzer) []driver.Finding {
	tb.Helper()
	dir, err := filepath.Abs(string(m))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		tb.Fatal(err)
	}
	result, err := driver.Run(tb.Context(), driver.Config{Dir: dir, Analyzers: analyzers, Stage: stageFor(analyzers)})
	if err != nil {
		tb.Fatal(err)
	}
	for _, problem := range result.Problems {
		tb.Fatalf("%s does not compile:\n%s", problem.Package, problem.Err)
	}
	for i := range result.Findings {
		name := &result.Findings[i].Pos.Filename
		*name = filepath.ToSlash(strings.TrimPrefix(*name, dir+string(filepath.Separator)))
	}
	return result.Findings
}

// run runs testdata/NAME/main.go in the module. The program reads and writes JSON.
func (m module) run(tb testing.TB, name string, input, output any) {
	tb.Helper()
	m.copy(tb, filepath.Join("testdata", name, "main.go"), "main.go")
	encoded, err := json.Marshal(input)
	if err != nil {
		tb.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(tb.Context(), "go", "run", ".")
	cmd.Dir, cmd.Stdin, cmd.Stderr = string(m), bytes.NewReader(encoded), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		tb.Fatalf("running testdata/%s: %v\n%s", name, err, &stderr)
	}
	if err := json.Unmarshal(stdout, output); err != nil {
		tb.Fatal(err)
	}
}

func stageFor(analyzers []*analysis.Analyzer) *program.Stage {
	if slices.Contains(analyzers, wholeprogram.RBAC) {
		return new(program.Stage)
	}
	return nil
}
