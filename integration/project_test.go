package integration

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A project is one test's copy of testdata/operator, with empty caches.
// go vet's cache is cold too, because it is keyed on the directory.
type project struct {
	t   *testing.T
	dir string
	env []string
}

func newProject(t *testing.T) *project {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	source := filepath.Join(root, "my projects")
	check(t, os.CopyFS(source, os.DirFS("testdata")))
	p := &project{t: t, dir: filepath.Join(source, "operator"), env: []string{
		"CTRLVET_CACHE=" + filepath.Join(root, "ctrlvet"),
		"GOLANGCI_LINT_CACHE=" + filepath.Join(root, "golangci-lint"),
		"GOPLSCACHE=" + filepath.Join(root, "gopls"),
		"GOWORK=off",
	}}
	p.write(".golangci.yml", readFile(t, filepath.Join(repository, "plugin", "golangci.example.yml")))
	return p
}

func (p *project) path(file string) string { return filepath.Join(p.dir, file) }

func (p *project) read(file string) string {
	p.t.Helper()
	return readFile(p.t, p.path(file))
}

func (p *project) write(file, content string) {
	p.t.Helper()
	check(p.t, os.MkdirAll(filepath.Dir(p.path(file)), 0o755))
	check(p.t, os.WriteFile(p.path(file), []byte(content), 0o644))
}

func (p *project) edit(file, before, after string) {
	p.t.Helper()
	p.write(file, replaceOnce(p.t, p.read(file), before, after))
}

func replaceOnce(t *testing.T, text, before, after string) string {
	t.Helper()
	if n := strings.Count(text, before); n != 1 {
		t.Fatalf("%q occurs %d times in:\n%s", before, n, text)
	}
	return strings.Replace(text, before, after, 1)
}

func (p *project) goFiles() []string {
	p.t.Helper()
	var files []string
	check(p.t, fs.WalkDir(os.DirFS(p.dir), ".", func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, ".go") {
			files = append(files, file)
		}
		return err
	}))
	return files
}

// marked returns the findings that "// want ANALYZER" comments ask for.
func (p *project) marked() findings {
	p.t.Helper()
	var want findings
	for _, file := range p.goFiles() {
		for i, line := range strings.Split(p.read(file), "\n") {
			if _, analyzer, ok := strings.Cut(line, "// want "); ok {
				want = append(want, finding{file, i + 1, analyzer})
			}
		}
	}
	if len(want) == 0 {
		p.t.Fatal("the project has no marked findings")
	}
	return want
}

// at returns the finding of an analyzer on the first line that has the text.
func (p *project) at(file, text, analyzer string) finding {
	p.t.Helper()
	before, _, ok := strings.Cut(p.read(file), text)
	if !ok {
		p.t.Fatalf("%s has no %q", file, text)
	}
	return finding{file, strings.Count(before, "\n") + 1, analyzer}
}

func (p *project) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), p.env...)
	return cmd
}

type result struct {
	stdout, stderr string
	status         int
}

func (p *project) run(name string, args ...string) result {
	p.t.Helper()
	return run(p.t, p.command(name, args...))
}

func run(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// expect checks the exit status, and that the output has each of the texts.
func (r result) expect(t *testing.T, status int, texts ...string) result {
	t.Helper()
	output := r.stdout + r.stderr
	if r.status != status {
		t.Fatalf("exit status %d, want %d; the output is:\n%s", r.status, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("no %q in the output:\n%s", text, output)
		}
	}
	return r
}
