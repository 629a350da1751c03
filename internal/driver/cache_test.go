package driver_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

const layered = `
-- go.mod --
module example.com/m

go 1.22

require example.com/lib v1.0.0
-- base/base.go --
package base

const ShowSize = 1

// +plain
type Spec struct{}

func (Spec) Help() { println() }

func Fail() { panic(0) }

func Unused() { print() }
-- base/tagged.go --
//go:build extra

package base

func (Spec) Extra() { panic(0) }
-- middle/middle.go --
package middle

import "example.com/m/base"

const ShowDouble = 2 * base.ShowSize

func Call(s base.Spec) { s.Help() }
-- top/top.go --
package top

import (
	"example.com/lib"
	"example.com/m/base"
	"example.com/m/middle"
)

func Language() {
	middle.Call(base.Spec{})
	base.Fail()
	_ = lib.ShowVersion
	_ = middle.ShowDouble
}
-- top/tagged.go --
//go:build extra

package top

import "example.com/m/base"

func extra(s base.Spec) { s.Extra() }
-- aside/aside.go --
package aside

import "example.com/m/base"

func Make() { _ = base.Spec{} }
`

func newLayered(t *testing.T) driver.Config {
	t.Helper()
	dir := testmodule.New(t, layered)
	testmodule.Publish(t, "example.com/lib", "v1.0.0", "-- lib.go --\npackage lib\nconst ShowVersion = 10\n")
	testmodule.Publish(t, "example.com/lib", "v1.1.0", "-- lib.go --\npackage lib\nconst ShowVersion = 11\n")
	testmodule.Go(t, dir, "mod", "tidy")
	return driver.Config{Dir: dir}
}

var layeredFindings = []string{
	"top.go:9: go1.22",
	"top.go:11: panics in Fail (base.go:10)",
	"top.go:12: ShowVersion is 10 (lib.go:2)",
	"top.go:13: ShowDouble is 2 (middle.go:5)",
}

type change func(*testing.T, *driver.Config)

func edit(file, from, to string) change {
	return func(t *testing.T, cfg *driver.Config) { testmodule.Edit(t, filepath.Join(cfg.Dir, file), from, to) }
}

func damageEntries(damage func([]byte) []byte) change {
	return func(t *testing.T, _ *driver.Config) {
		err := filepath.WalkDir(os.Getenv("CTRLVET_CACHE"), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			return os.WriteFile(name, damage(content), 0o666)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestWarmRunEqualsColdRunAfterChange(t *testing.T) {
	const all, unchanged = "aside base middle top", "top.go:11: panics in Fail (base.go:10)"
	// Findings in middle and top show lines of their imports, so any edit there reaches them.
	tests := []struct {
		name   string
		change change
		// finding is one that the run must have after the change.
		finding  string
		analysed string
	}{
		{"nothing", func(*testing.T, *driver.Config) {}, unchanged, ""},
		{
			"callee in another package", edit("base/base.go", "println()", "panic(1)"),
			"top.go:10: panics in Help (middle.go:7)", "base middle top",
		},
		{
			"body that changes no fact", edit("middle/middle.go", "s.Help()", "s.Help(); s.Help()"),
			unchanged, "middle top",
		},
		{"fact that nobody asks for", edit("base/base.go", "print()", "panic(1)"), unchanged, "base middle top"},
		{"package that nobody imports", edit("aside/aside.go", "_ =", "println(); _ ="), unchanged, "aside"},
		{"file outside the build beside a fix", edit("top/tagged.go", "func extra", "func spare"), unchanged, "top"},
		{"marker comment", edit("base/base.go", "+plain", "+marked"), "aside.go:5: Spec is marked", all},
		{
			"line of a declaration", edit("base/base.go", "func Fail", "\nfunc Fail"),
			"top.go:11: panics in Fail (base.go:11)", "base middle top",
		},
		{"constant", edit("base/base.go", "= 1", "= 4"), "top.go:13: ShowDouble is 8 (middle.go:5)", all},
		{"go line", edit("go.mod", "go 1.22", "go 1.23"), "top.go:9: go1.23", all},
		{
			"version of a dependency",
			func(t *testing.T, cfg *driver.Config) { testmodule.Go(t, cfg.Dir, "get", "example.com/lib@v1.1.0") },
			"top.go:12: ShowVersion is 11 (lib.go:2)", "top",
		},
		{
			"tags", func(_ *testing.T, cfg *driver.Config) { cfg.Tags = "extra" },
			"tagged.go:7: panics in Extra (tagged.go:5)", all,
		},
		{"settings", func(_ *testing.T, cfg *driver.Config) { cfg.SettingsKey = "!" }, "top.go:9: go1.22!", all},
		{
			"patterns", func(_ *testing.T, cfg *driver.Config) { cfg.Patterns = []string{"./top"} },
			unchanged, "",
		},
		{"truncated entries", damageEntries(func(b []byte) []byte { return b[:len(b)-1] }), unchanged, all},
		{"emptied entries", damageEntries(func([]byte) []byte { return nil }), unchanged, all},
		{"altered entries", damageEntries(func(b []byte) []byte { b[len(b)-1]++; return b }), unchanged, all},
		{
			"unusable directory",
			func(t *testing.T, cfg *driver.Config) { t.Setenv("CTRLVET_CACHE", filepath.Join(cfg.Dir, "go.mod")) },
			unchanged, all,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			cfg := newLayered(t)
			runToy(t, cfg)
			test.change(t, &cfg)
			warm := runToy(t, cfg)
			t.Setenv("CTRLVET_CACHE", t.TempDir())
			cold := runToy(t, cfg)

			wantEqual(t, "warm result", warm.Result, cold.Result)
			wantEqual(t, "problems", warm.Problems, nil)
			wantEqual(t, "analysed again", strings.Join(warm.analysed, " "), test.analysed)
			if !slices.Contains(spell(warm.Result), test.finding) {
				t.Errorf("no %q in %q", test.finding, spell(warm.Result))
			}
		})
	}
}

func TestEditReachesOnlyPackagesThatAsk(t *testing.T) {
	dir := testmodule.New(t, goMod+`
-- base/base.go --
package base

func One() { print(1) }

func Two() { print(2) }
-- one/one.go --
package one

import "example.com/m/base"

func F() { base.One() }
-- two/two.go --
package two

import "example.com/m/base"

func F() { base.Two() }
`)
	cfg := driver.Config{Dir: dir}
	runToy(t, cfg)
	edit("base/base.go", "print(1)", "\n\tprint(3)\n")(t, &cfg)
	wantEqual(t, "analysed after an edit that changes no fact", runToy(t, cfg).analysed, []string{"base"})
	edit("base/base.go", "print(2)", "panic(2)")(t, &cfg)
	wantEqual(t, "analysed after a fact changed", runToy(t, cfg).analysed, []string{"base", "two"})
}

func TestFactsOnlyRunDoesNotHideFindings(t *testing.T) {
	cfg := newLayered(t)
	cfg.Patterns = []string{"./top"}
	wantFindings(t, runToy(t, cfg).Result, layeredFindings...)
	cfg.Patterns = []string{"./middle"}
	wantFindings(t, runToy(t, cfg).Result, "middle.go:5: ShowSize is 1 (base.go:3)")
}

func TestMovedCheckoutReportsItsOwnFiles(t *testing.T) {
	cfg := newLayered(t)
	runToy(t, cfg)
	moved := t.TempDir()
	if err := os.CopyFS(moved, os.DirFS(cfg.Dir)); err != nil {
		t.Fatal(err)
	}
	result := runToy(t, driver.Config{Dir: moved, Patterns: []string{"./top"}})
	wantFindings(t, result.Result, layeredFindings...)
	wantEqual(t, "packages analysed again", len(result.analysed), 0)
	for _, f := range result.Findings {
		wantEqual(t, "file", f.Pos.Filename, filepath.Join(moved, "top", "top.go"))
	}
}

func TestConcurrentRunsShareCache(t *testing.T) {
	cfg := newLayered(t)
	cfg.Patterns = []string{"./top"}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			cfg := cfg
			cfg.Analyzers = append(cfg.Analyzers, new(toy).analyzer())
			for range 2 {
				result, err := driver.Run(t.Context(), cfg)
				if err != nil {
					t.Error(err)
					return
				}
				wantFindings(t, result, layeredFindings...)
			}
		})
	}
	wg.Wait()
}

func TestVendoredLibraryIsKeyedByContent(t *testing.T) {
	cfg := newLayered(t)
	cfg.Patterns = []string{"./top"}
	testmodule.Go(t, cfg.Dir, "mod", "vendor")
	first := runToy(t, cfg)
	wantFindings(t, first.Result, layeredFindings...)
	wantEqual(t, "analysed", first.analysed, []string{"base", "middle", "top"})
	edit("vendor/example.com/lib/lib.go", "10", "12")(t, &cfg)
	wantEqual(t, "finding", spell(runToy(t, cfg).Result)[2], "top.go:12: ShowVersion is 12 (lib.go:2)")
}
