package fix

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/driver"
)

func TestFileEditedMeanwhileIsKept(t *testing.T) {
	file := filepath.Join(t.TempDir(), "p.go")
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("package p\n")
	findings := []driver.Finding{{Fixes: []driver.Fix{{Edits: []driver.Edit{{File: file, Start: 8, End: 9, New: "q"}}}}}}

	changes, skips := Plan(findings, func(string, []byte) bool { return false })
	if len(changes) != 0 || len(skips) != 1 || !errors.Is(skips[0].Reason, errChanged) {
		t.Errorf("edited after the analysis: got %v, %v", changes, skips)
	}

	changes, _ = Plan(findings, func(string, []byte) bool { return true })
	write("package mine\n")
	if err := changes[0].Apply(); !errors.Is(err, errChanged) {
		t.Errorf("edited after the plan: got %v", err)
	}
	if got, _ := os.ReadFile(file); string(got) != "package mine\n" {
		t.Errorf("the user's edit became %q", got)
	}
}

func TestTidyImports(t *testing.T) {
	for _, test := range []struct{ name, before, edited, want string }{
		{
			"a version as the package's name",
			`import "k8s.io/api/core/v1"; var _ v1.Pod`, `import "k8s.io/api/core/v1"; var _ int`,
			"var _ int",
		},
		{
			"a local name like the package's",
			`import p "x/ptr"; var _ p.T`, `import p "x/ptr"; func f(p T) { p.M() }`,
			"func f(p T) { p.M() }",
		},
		{
			"a name that cannot be guessed",
			`import "x/odd"; var _ even.T`, `import "x/odd"; var _ even.U`,
			"import \"x/odd\"\n\nvar _ even.U",
		},
		{
			"added twice",
			`var _ int`, "import \"x/ptr\"\nimport \"x/ptr\"\nvar _ ptr.T",
			"import \"x/ptr\"\n\nvar _ ptr.T",
		},
	} {
		got, err := tidy([]byte("package p\n\n"+test.before), []byte("package p\n\n"+test.edited))
		if err != nil || strings.TrimSpace(strings.TrimPrefix(string(got), "package p")) != test.want {
			t.Errorf("%s: got %v\n%s", test.name, err, got)
		}
	}
}
