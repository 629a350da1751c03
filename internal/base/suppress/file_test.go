package suppress

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
)

func TestFilesThatSupportTestsCountAsTests(t *testing.T) {
	for source, isTest := range map[string]bool{
		`import "github.com/onsi/gomega"`:                     true,
		`import "github.com/stretchr/testify/require"`:        true,
		`import "testing"; type fixture struct{ testing.TB }`: true,
		`import "testing"; func prepare(t *testing.T) {}`:     true,
		`import "testing"; var fast = testing.Testing()`:      false,
		`import "fmt"`: false,
	} {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "support.go", "package p; "+source, 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := Hidden(fset, file, []*ast.File{file}, settings.Settings{}); got != isTest {
			t.Errorf("%s: hidden is %v, want %v", source, got, isTest)
		}
		if Hidden(fset, file, []*ast.File{file}, settings.Settings{Tests: true}) {
			t.Errorf("%s: hidden although tests were asked for", source)
		}
	}
}

func TestSupportIsToldByItsPackage(t *testing.T) {
	const hook = `import "testing"; func Set(testing.TB) {}`
	for pkg, want := range map[string]bool{"controller": false, "testutil": true, "fixtures": true} {
		fset := token.NewFileSet()
		var files []*ast.File
		for i, body := range []string{hook, "", ""} {
			file, err := parser.ParseFile(fset, fmt.Sprint(i, ".go"), "package "+pkg+"; "+body, 0)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		for i, file := range files {
			if got := Hidden(fset, file, files, settings.Settings{}); got != want {
				t.Errorf("file %d of %s: hidden is %t", i, pkg, got)
			}
		}
	}
}
