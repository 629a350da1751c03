package verify

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

func TestExampleOperator(t *testing.T) {
	t.Parallel()
	const dir = "../../../examples/operator"
	readme := read(t, "../../../README.md")
	var got []string
	for _, f := range module(dir).analyse(t, analyzers.All()...) {
		got = append(got, f.Analyzer)
		if line := strings.Split(read(t, dir+"/"+f.Pos.Filename), "\n")[f.Pos.Line-1]; !strings.Contains(line, "// Bug:") {
			t.Errorf("%s: %s reports a line that has no bug", f.Pos, f.Analyzer)
		}
		if printed := fmt.Sprintf("%s: %s (%s)", f.Pos, f.Message, f.Analyzer); !strings.Contains(readme, printed) {
			t.Errorf("README.md is stale: copy in the output of make example, which has\n%s", printed)
		}
	}
	slices.Sort(got)
	if want := []string{"loopaddr", "nilmap", "notfound", "ptrcompare", "rbac"}; !slices.Equal(got, want) {
		t.Errorf("got findings of %v, want %v", got, want)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := textfile.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
