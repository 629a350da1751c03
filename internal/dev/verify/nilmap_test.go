package verify

import (
	"flag"
	"fmt"
	"go/format"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers/nilmap"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the generated programs")
	programs = flag.Int("programs", 600, "how many programs to generate")
)

var writeStatement = regexp.MustCompile(`(?m)^\t.*(\] = 1|\]\+\+|helper\.Put.*)$`)

// TestGeneratedPrograms runs random programs on all their inputs. Every third has a guard for each write.
func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	m.write(t, "helper/helper.go", helperPackage)
	sources, guarded := map[string]string{}, map[string]bool{}
	var names []string
	for i := range *programs {
		name := fmt.Sprint("program", i)
		file := name + ".go"
		guarded[file] = i%3 == 0
		source, err := format.Source([]byte(generate(rand.New(rand.NewPCG(*seed, uint64(i))), name, guarded[file])))
		if err != nil {
			t.Fatal(err)
		}
		names, sources[file] = append(names, name), string(source)
		m.write(t, "programs/"+file, sources[file])
	}
	findings := m.analyse(t, nilmap.Analyzer)

	// A run goes on after a write that panics, so that one bug does not hide the next.
	for file, source := range sources {
		m.write(t, "programs/"+file, writeStatement.ReplaceAllString(source, "Try(func() { $0 })"))
	}
	m.write(t, "programs/all.go", "package programs\nvar Try func(func())\nvar All = []func(a, b, c bool, n int){"+strings.Join(names, ", ")+"}\n")
	var panics map[string]map[int]bool
	m.run(t, "nilmap", nil, &panics)

	found := map[string]bool{}
	for _, f := range findings {
		file := path.Base(f.Pos.Filename)
		found[file] = true
		if !panics[file][f.Pos.Line] {
			t.Errorf("%s: no input panics here (guarded: %t): %s\n%s", f.Pos, guarded[file], f.Message, numbered(sources[file]))
		}
	}
	var panicking, missed int
	for file, source := range sources {
		if panics[file] == nil {
			continue
		}
		if guarded[file] {
			t.Errorf("the generator's guards are wrong, since this panics:\n%s", source)
		}
		if panicking++; !found[file] {
			missed++
		}
	}
	t.Logf("%d findings; %d of %d programs panic, and %d of those have no finding", len(findings), panicking, len(sources), missed)
	// Silence is never a false alarm, so it must not pass.
	if panicking == 0 || missed > panicking/10 {
		t.Errorf("%d of the %d programs that panic have no finding", missed, panicking)
	}
}

func numbered(source string) (text string) {
	for i, line := range strings.Split(source, "\n") {
		text += fmt.Sprintf("%3d %s\n", i+1, line)
	}
	return text
}
