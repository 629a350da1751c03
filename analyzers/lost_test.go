package analyzers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// exampleFunc finds the heading of an example in a doc, and its function from the parameters on.
var exampleFunc = regexp.MustCompile("(?s)## (Bad|Good)\\s+```go\\nfunc \\w+(.*?)```")

// TestExamplesLoseTheChange runs the examples of some docs against controller-runtime's fake client.
func TestExamplesLoseTheChange(t *testing.T) {
	if *only != "" {
		t.Skip("it checks no fixture")
	}
	source, err := os.ReadFile(filepath.Join("testdata", "lost.go.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, analyzer := range analyzers.All() {
		if !strings.Contains(string(source), analyzer.Name+"Bad") {
			continue
		}
		doc, err := os.ReadFile(filepath.Join(analyzer.Name, "doc.md"))
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range exampleFunc.FindAllSubmatch(doc, -1) {
			source = fmt.Appendf(source, "\nfunc %s%s%s", analyzer.Name, example[1], example[2])
		}
	}
	file := filepath.Join(t.TempDir(), "lost.go")
	if err := os.WriteFile(file, source, 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", file)
	cmd.Dir, cmd.Stderr = filepath.Join("..", "testdata", "fixtures"), t.Output()
	got, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	const want = `lostupdate: bad is lost, good is kept
patchbase: bad is lost, good is kept
staleretry: bad is lost in a conflict, good is kept
`
	if string(got) != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
