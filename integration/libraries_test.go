package integration

import (
	"flag"
	"path"
	"path/filepath"
	"slices"
	"testing"
)

var module = flag.String("module", "../examples/operator", "compare the drivers on the module in this `directory`")

// Each driver loads libraries in its own way: from outlines, export data or source. That must change no finding.
// The module is checked in place and with the usual caches, since a cold run through controller-runtime takes minutes.
func TestEveryDriverAgreesOnControllerRuntime(t *testing.T) {
	if testing.Short() {
		t.Skip("slow after a change to the analyzers")
	}
	t.Parallel()
	dir, err := filepath.Abs(*module)
	check(t, err)
	p := &project{t: t, dir: dir, env: []string{"GOWORK=off"}}
	p.run("go", "mod", "download").expect(t, 0)
	// Only the command has the whole program.
	want := p.cli("-disable=rbac,scheme,fieldindex,watch,nilfield/omitted")
	if len(want) == 0 {
		t.Fatal("the module has no findings to compare")
	}

	p.vet().expect(t, "under go vet", want)
	sample := filepath.Join(repository, "plugin", "golangci.example.yml")
	p.golangci("--config="+sample, "--path-mode=abs").expect(t, "under golangci-lint", want)

	// gopls's Staticcheck would build its IR for every dependency.
	e := p.startEditor(object{"staticcheck": false})
	defer e.quit()
	// One open file has its whole package analysed.
	for _, file := range slices.CompactFunc(p.goFiles(), func(a, b string) bool { return path.Dir(a) == path.Dir(b) }) {
		e.open(file)
	}
	ofGopls := func(f finding) bool { return !slices.ContainsFunc(want, by(f.analyzer)) }
	e.findings().without(ofGopls).expect(t, "under gopls", want)
}
