package analyzers_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// modules are the directories of testdata that hold fixtures.
var modules = []string{"fixtures", "legacy", "libraries"}

var only = flag.String("only", "", "check only the fixtures in this `directory`, such as nilmap")

// analyse runs all analyzers, with all categories, on a module of fixtures.
func analyse(dir string) (*driver.Result, error) {
	pattern := "./..."
	if *only != "" {
		if _, err := os.Stat(filepath.Join(dir, *only)); err != nil {
			return new(driver.Result), nil
		}
		pattern = "./" + *only + "/..."
	}
	result, err := driver.Run(context.Background(), driver.Config{
		Dir:         dir,
		Patterns:    []string{pattern},
		Tests:       true,
		Analyzers:   analyzers.All(),
		SettingsKey: "fixtures",
	})
	if err == nil && len(result.Problems) > 0 {
		err = fmt.Errorf("%s does not compile:\n%s", result.Problems[0].Package, result.Problems[0].Err)
	}
	return result, err
}

func TestMain(m *testing.M) {
	settings.Set(settings.Settings{Enable: []string{"all"}, Tests: true})
	m.Run()
}

// A module is an analysed module of fixtures.
type module struct {
	name, dir string
	*driver.Result
}

var analyseOnce = sync.OnceValues(func() (analysed []module, err error) {
	for _, name := range modules {
		m := module{name: name}
		if m.dir, err = filepath.Abs(filepath.Join("..", "testdata", name)); err != nil {
			return nil, err
		}
		if m.Result, err = analyse(m.dir); err != nil {
			return nil, err
		}
		analysed = append(analysed, m)
	}
	return analysed, nil
})

func fixtures(t *testing.T) []module {
	t.Helper()
	analysed, err := analyseOnce()
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(analysed, func(m module) bool { return len(m.Files) > 0 }) {
		t.Fatal("no fixture was checked")
	}
	return analysed
}

// relative returns the name of a file within the module, with slashes.
func (m module) relative(file string) string {
	return filepath.ToSlash(strings.TrimPrefix(file, m.dir+string(filepath.Separator)))
}

func (m module) place(f driver.Finding) string {
	return fmt.Sprintf("%s/%s:%d", m.name, m.relative(f.Pos.Filename), f.Pos.Line)
}

// label returns what a want comment calls the finding.
func label(f driver.Finding) string {
	if f.Category == "" {
		return f.Analyzer
	}
	return f.Analyzer + "/" + f.Category
}

// TestFixtures checks that the findings are those of the comments "// want analyzer/category, ...".
// A default category may be left out. "// want below ..." is for the next line, where that is a marker.
func TestFixtures(t *testing.T) {
	for _, m := range fixtures(t) {
		var dirs []string
		files := map[string][]string{}
		for _, file := range m.Files {
			dir, _, _ := strings.Cut(m.relative(file), "/")
			if files[dir] == nil {
				dirs = append(dirs, dir)
			}
			files[dir] = append(files[dir], file)
		}
		for _, dir := range dirs {
			t.Run(m.name+"/"+dir, func(t *testing.T) {
				for _, file := range files[dir] {
					checkWants(t, m, file)
				}
			})
		}
	}
}

var optIn = func() map[string]bool {
	labels := map[string]bool{}
	for _, analyzer := range analyzers.All() {
		for _, category := range rule.Of(analyzer).Categories {
			labels[analyzer.Name+"/"+category.Name] = category.OptIn
		}
	}
	return labels
}()

var wantComment = regexp.MustCompile(`// want (below )?(.+)$`)

func checkWants(t *testing.T, m module, file string) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	found := map[int][]driver.Finding{}
	for _, f := range m.Findings {
		if f.Pos.Filename == file {
			found[f.Pos.Line] = append(found[f.Pos.Line], f)
		}
	}
	var below []string
	for i, line := range strings.Split(string(content), "\n") {
		wants := below
		below = nil
		if match := wantComment.FindStringSubmatch(line); match != nil && match[1] != "" {
			below = settings.Split(match[2])
		} else if match != nil {
			wants = append(wants, settings.Split(match[2])...)
		}
		for _, f := range found[i+1] {
			if at := slices.IndexFunc(wants, func(want string) bool { return want == label(f) || want == f.Analyzer && !optIn[label(f)] }); at >= 0 {
				wants = slices.Delete(wants, at, at+1)
			} else {
				t.Errorf("%s: unexpected %s in %s: %s", m.place(f), label(f), f.Func, f.Message)
			}
		}
		for _, want := range wants {
			t.Errorf("%s/%s:%d: missing %s: %s", m.name, m.relative(file), i+1, want, strings.TrimSpace(line))
		}
	}
}
