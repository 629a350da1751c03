//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
)

const module = `
-- go.mod --
module example.com/m
-- a/a.go --
package a

import "example.com/m/base"

func F() { base.F() }
-- base/base.go --
package base

func F() {}
`

// recorder is a tool that notes what each run finds, and leaves a file in its build cache.
func recorder(name string, hangsWhenCold bool) tool {
	return tool{name: name, situations: commonSituations, command: func(_ *bench, s situation) ([]string, error) {
		script := fmt.Sprintf(`mkdir -p "$GOCACHE"
			echo %[1]s %[2]s: edits=$(grep -c println base/base.go) cache=$(ls "$GOCACHE") >>runs
			touch "$GOCACHE/%[1]s"`, name, s)
		if hangsWhenCold && s == cold {
			script = "sleep 600"
		}
		return []string{"sh", "-c", script}, nil
	}}
}

func measureRecorders(t *testing.T, limit time.Duration, tools []tool, situations ...situation) (rows []row, runs []string) {
	t.Helper()
	b := &bench{dir: testmodule.New(t, module), work: t.TempDir(), patterns: []string{"./..."}, runs: 1, limit: limit}
	b.sharedBuildCache = b.ownBuildCache(tools[0].name)
	rows, err := b.measureAll(t.Context(), tools, situations)
	if err != nil {
		t.Fatal(err)
	}
	if src, _ := os.ReadFile(filepath.Join(b.dir, "base", "base.go")); !strings.HasSuffix(module, "--\n"+string(src)) {
		t.Errorf("the edited file is left as %q", src)
	}
	log, err := os.ReadFile(filepath.Join(b.dir, "runs"))
	if err != nil {
		t.Fatal(err)
	}
	return rows, strings.Split(strings.TrimSpace(string(log)), "\n")
}

func wantRuns(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("runs are %q, want %q", got, want)
	}
}

func TestColdRunsShareNothing(t *testing.T) {
	_, runs := measureRecorders(t, 0, []tool{recorder("one", false), recorder("two", false)}, cold, edit)
	wantRuns(t, runs, "one cold: edits=0 cache=", "one edit: edits=1 cache=one", "two cold: edits=0 cache=", "two edit: edits=1 cache=two")
}

func TestWithoutColdRunsBuildCacheIsShared(t *testing.T) {
	_, runs := measureRecorders(t, 0, []tool{recorder("one", false), recorder("two", false)}, edit)
	wantRuns(t, runs, "one warm: edits=0 cache=", "one edit: edits=1 cache=one", "two warm: edits=0 cache=one", "two edit: edits=1 cache=one two")
}

func TestStoppedColdRunIsFollowedByFillingRun(t *testing.T) {
	rows, runs := measureRecorders(t, time.Second/10, []tool{recorder("slow", true)}, cold, edit)
	wantRuns(t, runs, "slow warm: edits=0 cache=", "slow edit: edits=1 cache=slow")
	if len(rows) != 2 || !rows[0].stopped || rows[1].stopped {
		t.Errorf("rows are %+v, want a stopped and a finished one", rows)
	}
}

func TestMovedRunsSeeNewPaths(t *testing.T) {
	where := tool{name: "where", situations: allSituations, command: fixed("sh", "-c", "go list -m -f {{.Dir}} >>runs")}
	_, runs := measureRecorders(t, 0, []tool{where}, cold, warm, moved)
	if len(runs) != 3 || runs[0] != runs[1] || runs[1] == runs[2] {
		t.Errorf("the runs were in %q, want only the last elsewhere", runs)
	}
}

func TestFailedRunGivesNoFigures(t *testing.T) {
	b := &bench{dir: t.TempDir(), work: t.TempDir(), runs: 1}
	failing := tool{name: "failing", situations: commonSituations, command: fixed("sh", "-c", "echo oops; exit 1"), succeeds: []int{0, 3}}
	if rows, err := b.measureTool(t.Context(), failing, []situation{cold}); len(rows) > 0 || err == nil || !strings.Contains(err.Error(), "oops") {
		t.Errorf("got %+v and error %v, want only the tool's output as an error", rows, err)
	}
}

func TestTableHasRatiosAndBounds(t *testing.T) {
	var out strings.Builder
	err := printTable(&out, []row{
		{tool: "ctrlvet", situation: cold, cpu: 2 * time.Second, wall: time.Second, peak: 3e6, status: 3},
		{tool: "vet", situation: cold, cpu: time.Minute, wall: time.Minute, peak: 5e6, stopped: true},
	})
	_, body, _ := strings.Cut(out.String(), "\n")
	const want = "cold ctrlvet 2.00 1.00 3 1.00 3 cold vet >60.00 >60.00 >5 >30.00 stopped"
	if got := strings.Join(strings.Fields(body), " "); err != nil || got != want {
		t.Errorf("table is %q with error %v, want %q", got, err, want)
	}
}
