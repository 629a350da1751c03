package load_test

import (
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
)

// checkLast checks the package that the graph lists last.
func checkLast(t *testing.T, graph *load.Graph) (*load.Checked, error) {
	t.Helper()
	loader := load.NewLoader(graph, nil, func(p *load.Package) bool { return p.Requested })
	return loader.Check(t.Context(), graph.Packages[len(graph.Packages)-1])
}

// This is the promise in the package's comment.
func TestWhatAnalyzersSeeOfImports(t *testing.T) {
	dir := testmodule.New(t, goMod+`
-- top/top.go --
package top

import "example.com/m/direct"

var Object direct.Object
-- direct/direct.go --
package direct

import (
	"example.com/m/indirect"
	"example.com/m/inbody"
)

type Object struct {
	indirect.Meta "json:\",inline\""
}

func Unmentioned() { inbody.F() }
func unexported()  {}
-- indirect/indirect.go --
package indirect

type Meta struct{ labels labels }
type labels map[string]string
type Unreached struct{}

func (*Meta) DeepCopyInto(*Meta) {}
-- inbody/inbody.go --
package inbody

func F() {}
`)
	checked, err := checkLast(t, list(t, dir, "./top"))
	if err != nil {
		t.Fatal(err)
	}
	direct := checked.Types.Imports()[0]
	var scopes []string
	for _, pkg := range append([]*types.Package{direct}, direct.Imports()...) {
		scopes = append(scopes, pkg.Name()+": "+strings.Join(pkg.Scope().Names(), " "))
	}
	if want := []string{"direct: Object Unmentioned", "inbody: ", "indirect: Meta labels"}; !slices.Equal(scopes, want) {
		t.Errorf("scopes are %q, want %q", scopes, want)
	}
	object := checked.Types.Scope().Lookup("Object").Type()
	if tag := object.Underlying().(*types.Struct).Tag(0); tag != `json:",inline"` {
		t.Errorf("tag is %q", tag)
	}
	if types.NewMethodSet(types.NewPointer(object)).Lookup(nil, "DeepCopyInto") == nil {
		t.Error("the promoted method is missing")
	}
}

func TestCheckObeysGoLine(t *testing.T) {
	dir := testmodule.New(t, "-- go.mod --\nmodule m\n\ngo 1.21\n"+onePkg+"func F() { for range 3 {} }\n")
	if _, err := checkLast(t, list(t, dir, "./a")); !load.IsTypeError(err) || !strings.Contains(err.Error(), "go1.22") {
		t.Errorf("error is %v, want one about go1.22", err)
	}
}

func TestCheckRejectsFileChangedSinceHashed(t *testing.T) {
	dir := testmodule.New(t, goMod+onePkg)
	graph := list(t, dir, "./a")
	if _, err := graph.Packages[0].Written(); err != nil {
		t.Fatal(err)
	}
	testmodule.Edit(t, filepath.Join(dir, "a", "a.go"), "package a", "package a // edited")
	if _, err := checkLast(t, graph); err == nil || !strings.Contains(err.Error(), "changed during the run") {
		t.Errorf("error is %v, want one about the change", err)
	}
}
