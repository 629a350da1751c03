package driver_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

const goMod = "-- go.mod --\nmodule example.com/m\n\ngo 1.24\n"

// failing is a package whose F panics, and caller is one with a finding because of that.
const (
	failing = "-- a/a.go --\npackage a\n\nfunc F() { panic(0) }\n"
	caller  = "-- b/b.go --\npackage b\n\nimport \"example.com/m/a\"\n\nfunc G() { a.F() }\n"

	callerFinding = "b.go:5: panics in F (a.go:3)"
)

func TestFindingIsResolved(t *testing.T) {
	dir := testmodule.New(t, goMod+failing+caller)
	result := runToy(t, driver.Config{Dir: dir})
	wantFindings(t, result.Result, callerFinding)
	file := filepath.Join(dir, "b", "b.go")
	f := result.Findings[0]
	wantEqual(t, "owners", []string{f.Package, f.Analyzer, f.Func}, []string{"example.com/m/b", "toy", "G"})
	wantEqual(t, "columns", []int{f.Pos.Column, f.End.Column, f.Related[0].Pos.Column}, []int{12, 17, 6})
	wantEqual(t, "edits", f.Fixes[0].Edits, []driver.Edit{{File: file, Start: 48, End: 53}})
	wantEqual(t, "packages", result.Packages, []string{"example.com/m/a", "example.com/m/b"})
	wantEqual(t, "files", result.Files, []string{filepath.Join(dir, "a", "a.go"), file})
	_, source, _ := strings.Cut(caller, "\n")
	wantEqual(t, "unchanged", result.Unchanged(file, []byte(source)), true)
	wantEqual(t, "unchanged after an edit", result.Unchanged(file, []byte(source+"\n")), false)
}

func TestFactsReachEveryKindOfMethod(t *testing.T) {
	dir := testmodule.New(t, goMod+`
-- a/a.go --
package a

type hidden struct{}

func (hidden) quiet() {}
func (hidden) Quiet() {}
func (hidden) Loud()  { panic(0) }
func New() hidden     { return hidden{} }

type Box[T any] struct{}

func (*Box[T]) Get() T { panic(0) }

type Outer struct{ inner }
type inner struct{}

func (inner) Promoted() { panic(0) }
-- between/between.go --
package between

import "example.com/m/a"

var (
	Hidden = a.New()
	Box    a.Box[int]
	Outer  a.Outer
)
-- c/c.go --
package c

import "example.com/m/between"

func F() {
	between.Hidden.Quiet()
	between.Hidden.Loud()
	between.Box.Get()
	between.Outer.Promoted()
}
`)
	wantFindings(t, runToy(t, driver.Config{Dir: dir, Patterns: []string{"./c"}}).Result,
		"c.go:7: panics in Loud (a.go:7)", "c.go:8: panics in Get (a.go:12)", "c.go:9: panics in Promoted (a.go:17)")
}

func TestOnlyWholeAnalyzersGetFactsOfLibraries(t *testing.T) {
	dir := testmodule.New(t, goMod+`
require (
	example.com/lib v1.0.0
	example.com/local v1.0.0
)

replace example.com/local => ./local
-- local/go.mod --
module example.com/local
-- local/local.go --
package local

func Local() { panic(0) }
-- m.go --
package m

import (
	"example.com/lib"
	"example.com/local"
)

func F() { lib.Lib() }
func G() { local.Local() }
`)
	testmodule.Publish(t, "example.com/lib", "v1.0.0", "-- lib.go --\npackage lib\nfunc Lib() { panic(0) }\n")
	testmodule.Go(t, dir, "mod", "tidy")
	const local = "m.go:9: panics in Local (local.go:3)"
	for range 2 {
		wantFindings(t, runToy(t, driver.Config{Dir: dir}).Result, local)
		whole := mustRun(t, driver.Config{Dir: dir, Whole: []*analysis.Analyzer{new(toy).analyzer()}})
		wantFindings(t, whole, "m.go:8: panics in Lib (lib.go:2)", local)
	}
}

func TestStaticcheckSeesCommentsAndBodiesOfLibraries(t *testing.T) {
	dir := testmodule.New(t, goMod+`
require example.com/lib v1.0.0
-- m.go --
package m

import "example.com/lib"

func F(o lib.Options) int {
	lib.Old()
	lib.Double(1)
	return o.Size
}
`)
	testmodule.Publish(t, "example.com/lib", "v1.0.0", `-- lib.go --
package lib

type Options struct {
	// Deprecated: It is ignored.
	Size int
}

// Deprecated: Use Double.
func Old() { println() }

func Double(n int) int { return n + n }
`)
	testmodule.Go(t, dir, "mod", "tidy")
	for range 2 {
		result := mustRun(t, driver.Config{Dir: dir, Whole: staticcheck.Analyzers()})
		wantEqual(t, "problems", result.Problems, nil)
		var checks []string
		for _, f := range result.Findings {
			checks = append(checks, f.Analyzer)
		}
		wantEqual(t, "checks", checks, []string{"SA1019", "SA4017", "SA1019"})
	}
}

func TestTestFilesAffectOnlyThemselves(t *testing.T) {
	dir := testmodule.New(t, goMod+failing+caller+`
-- b/b_test.go --
package b

func helper() { G() }
-- b/x_test.go --
package b_test

import "example.com/m/b"

func helper() { b.G() }
`)
	wantFindings(t, runToy(t, driver.Config{Dir: dir}).Result, callerFinding)
	wantFindings(t, runToy(t, driver.Config{Dir: dir, Tests: true}).Result,
		callerFinding, "b_test.go:3: panics in F (b.go:5)", "x_test.go:5: panics in F (b.go:5)")
}

func TestBrokenPackageLeavesOthersChecked(t *testing.T) {
	const user = "-- user/user.go --\npackage user\n\nimport \"example.com/m/bad\"\n\nvar _ = bad.V\n"
	tests := []struct {
		name, source, err string
		blocksImporter    bool
	}{
		{"type error in a body", "var V int\nfunc f() { missing() }", "bad.go:3:12: undefined: missing", false},
		{"syntax error in a body", "var V int\nfunc f() { if }", "bad.go:3:15: ", false},
		{"type error in a declaration", "var V missing", "bad.go:2:7: undefined: missing", true},
		{"unclosed body", "func f() {\nvar V int", "bad.go:3:11: expected '}'", true},
		{"missing import", "import _ \"example.com/m/gone\"\nvar V int", "example.com/m/gone", true},
		{"import cycle", "import _ \"example.com/m/user\"\nvar V int", "import cycle", true},
		{"binary", "\x00\xff", "NUL", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := testmodule.New(t, goMod+failing+caller+user+"-- bad/bad.go --\npackage bad\n"+test.source)
			cold := runToy(t, driver.Config{Dir: dir})
			wantEqual(t, "warm result", runToy(t, driver.Config{Dir: dir}).Result, cold.Result)
			wantEqual(t, "findings", spell(cold.Result), []string{callerFinding})
			want := []string{"example.com/m/bad"}
			if test.blocksImporter {
				want = append(want, "example.com/m/user")
			}
			var named []string
			for _, problem := range cold.Problems {
				named = append(named, problem.Package)
				wantEqual(t, problem.Package+" counts as checked", slices.Contains(cold.Packages, problem.Package), false)
			}
			wantEqual(t, "packages with problems", named, want)
			if len(named) > 0 && !strings.Contains(cold.Problems[0].Err, test.err) {
				t.Errorf("error is %q, want %q in it", cold.Problems[0].Err, test.err)
			}
		})
	}
}

func TestBrokenOwnDependencyIsNamed(t *testing.T) {
	dir := testmodule.New(t, goMod+failing+"func g() { missing() }\n"+caller)
	result := runToy(t, driver.Config{Dir: dir, Patterns: []string{"./b"}})
	if len(result.Problems) != 1 || result.Problems[0].Package != "example.com/m/a" {
		t.Errorf("problems are %v, want one of example.com/m/a, whose facts are lost", result.Problems)
	}
}

func TestPanicCostsOneAnalyzerAndIsNotCached(t *testing.T) {
	dir := testmodule.New(t, goMod+failing+caller)
	crash := &analysis.Analyzer{Name: "crash", Doc: "crash", Run: func(pass *analysis.Pass) (any, error) {
		if pass.Pkg.Name() == "b" {
			panic("oops")
		}
		return nil, nil
	}}
	for range 2 {
		result := runToy(t, driver.Config{Dir: dir, Analyzers: []*analysis.Analyzer{crash}})
		wantEqual(t, "findings", spell(result.Result), []string{callerFinding})
		if len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Err, "internal error: analyzer crash: panic in ") {
			t.Errorf("problems are %v, want the panic", result.Problems)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	dir := testmodule.New(t, goMod+failing+caller)
	var steps [][2]int
	runToy(t, driver.Config{Dir: dir, Progress: func(done, total int) { steps = append(steps, [2]int{done, total}) }})
	wantEqual(t, "progress", steps, [][2]int{{1, 2}, {2, 2}})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := driver.Run(ctx, driver.Config{Dir: dir, Progress: func(int, int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}
