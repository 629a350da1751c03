package analyzers_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/report/fix"
)

var update = flag.Bool("update", false, "rewrite the .diff and .golden files beside the fixtures")

// A fixed is a module of fixtures, and a copy of it with all fixes applied.
type fixed struct {
	before, after module
	// changes has an entry for each changed file, whose name is that of the original.
	changes []fix.Change
}

func TestFixes(t *testing.T) {
	var all []fixed
	for _, m := range fixtures(t) {
		all = append(all, applyFixes(t, m))
	}
	for name, check := range map[string]func(*testing.T, fixed){
		"formatted": checkFormatted,
		"findings":  checkRemainingFindings,
		"text":      checkGolden,
	} {
		t.Run(name, func(t *testing.T) {
			for _, f := range all {
				check(t, f)
			}
		})
	}
	t.Run("each kind has a text", func(t *testing.T) { checkGoldenCoverage(t, all) })
	t.Run("behaviour", func(t *testing.T) { checkBehaviour(t, all[0]) })
}

// applyFixes fails if the result does not compile.
func applyFixes(t *testing.T, m module) fixed {
	t.Helper()
	changes, skips := fix.Plan(m.Findings, m.Unchanged)
	for _, skip := range skips {
		t.Errorf("%s: the fix of %s is skipped: %v", m.place(skip.Finding), label(skip.Finding), skip.Reason)
	}
	after := module{name: m.name, dir: t.TempDir()}
	err := os.CopyFS(after.dir, os.DirFS(m.dir))
	for _, change := range changes {
		err = errors.Join(err, os.WriteFile(filepath.Join(after.dir, m.relative(change.File)), change.After, 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	if after.dir, err = filepath.EvalSymlinks(after.dir); err != nil {
		t.Fatal(err)
	}
	if after.Result, err = analyse(after.dir); err != nil {
		t.Fatalf("after the fixes: %v", err)
	}
	return fixed{m, after, changes}
}

func checkFormatted(t *testing.T, f fixed) {
	for _, change := range f.changes {
		if formatted, err := format.Source(change.After); err != nil || !bytes.Equal(formatted, change.After) {
			t.Errorf("%s is not formatted after its fixes (error: %v)", change.File, err)
		}
	}
}

// checkRemainingFindings checks that no more is left than the findings that have no fix.
// Fixes move lines, so findings are told apart by their function.
func checkRemainingFindings(t *testing.T, f fixed) {
	key := func(m module, finding driver.Finding) string {
		return fmt.Sprint(m.relative(finding.Pos.Filename), " ", finding.Func, " ", label(finding))
	}
	unfixed := map[string]int{}
	for _, finding := range f.before.Findings {
		if len(finding.Fixes) == 0 {
			unfixed[key(f.before, finding)]++
		}
	}
	for _, finding := range f.after.Findings {
		if unfixed[key(f.after, finding)]--; unfixed[key(f.after, finding)] < 0 {
			t.Errorf("%s: %s in %s is new, or has outlived its fix: %s", f.after.place(finding), label(finding), finding.Func, finding.Message)
		}
	}
}

func goldenOf(file string) string { return file + ".diff" }

func hasGolden(file string) bool {
	_, err := os.Stat(goldenOf(file))
	return err == nil
}

// checkGolden compares the fixes of each fixture that has a .diff file beside it.
// To add one, create it empty and run the test with -update.
func checkGolden(t *testing.T, f fixed) {
	diffs := map[string]string{}
	for _, change := range f.changes {
		diffs[change.File] = change.Diff(filepath.Base(change.File))
	}
	for _, file := range f.before.Files {
		if !hasGolden(file) {
			continue
		}
		if *update {
			if err := os.WriteFile(goldenOf(file), []byte(diffs[file]), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(goldenOf(file)); err != nil || string(want) != diffs[file] {
			t.Errorf("the fixes differ from %s; run with -update if they are right:\n%s", goldenOf(file), diffs[file])
		}
	}
}

func checkGoldenCoverage(t *testing.T, all []fixed) {
	if *only != "" {
		t.Skip("it needs all fixtures")
	}
	covered := map[string]bool{}
	for _, f := range all {
		for _, change := range f.changes {
			for _, finding := range change.Fixed {
				covered[label(finding)] = covered[label(finding)] || hasGolden(change.File)
			}
		}
	}
	for name, ok := range covered {
		if !ok {
			t.Errorf("no .diff file shows a fix of %s", name)
		}
	}
}
