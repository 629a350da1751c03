// Package testfunc executes small programs for the tests of the engine and the model.
package testfunc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// A Case is a function, and the text that is wanted of it.
type Case struct {
	// Source has declarations, of which one is "func F".
	Name, Source, Want string
}

// Check compares what show prints of each case's F. The cases share a package, which starts with
// the preamble and can import the real libraries.
func Check(t *testing.T, preamble string, cases []Case, show func(*flow.Func) string) {
	t.Helper()
	parts := []string{"package p", preamble}
	for i, c := range cases {
		parts = append(parts, strings.Replace(c.Source, "func F(", fmt.Sprintf("func F%d(", i), 1))
	}
	source := strings.Join(parts, "\n") + "\n"
	var shown sync.Map
	printer := &analysis.Analyzer{Name: "printer", Doc: "print", Requires: enginepass.Requires, Run: func(pass *analysis.Pass) (any, error) {
		enginepass.Of(pass).Each(func(f *flow.Func) { shown.Store(f.SSA.Name(), show(f)) })
		return nil, nil
	}}
	t.Setenv("CTRLVET_CACHE", "off")
	t.Setenv("GOWORK", "off")
	result, err := driver.Run(context.Background(), driver.Config{Dir: module(t, source), Analyzers: []*analysis.Analyzer{printer}})
	if err != nil || len(result.Problems) > 0 {
		t.Fatal(err, result)
	}
	for i, c := range cases {
		if got, _ := shown.Load(fmt.Sprintf("F%d", i)); got != strings.TrimSpace(c.Want) {
			t.Errorf("%s: got\n%v\nwant\n%s", c.Name, got, strings.TrimSpace(c.Want))
		}
	}
}

func module(t *testing.T, source string) string {
	t.Helper()
	_, self, _, _ := runtime.Caller(0)
	dir, files := t.TempDir(), map[string][]byte{"p.go": []byte(source)}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(filepath.Dir(self), "../../../testdata/libraries", name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = content
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
