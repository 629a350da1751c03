package verify

import (
	"regexp"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/jsonpatch"
	"github.com/ctrlvet/ctrlvet/analyzers/lostupdate"
	"github.com/ctrlvet/ctrlvet/analyzers/patchbase"
	"github.com/ctrlvet/ctrlvet/analyzers/staleretry"
	"github.com/ctrlvet/ctrlvet/internal/dev/docexample"
)

var firstFunc = regexp.MustCompile(`(?m)^func (\w+)`)

func TestDocExamplesOnFakeClient(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	for _, analyzer := range []*analysis.Analyzer{jsonpatch.Analyzer, lostupdate.Analyzer, patchbase.Analyzer, staleretry.Analyzer} {
		for _, heading := range docexample.Headings {
			code := example(t, analyzer, heading)
			m.write(t, analyzer.Name+"/"+heading+"/example.go", docexample.File("example", code+"\nvar Run = "+firstFunc.FindStringSubmatch(code)[1]))
		}
	}
	var got map[string]string
	m.run(t, "client", nil, &got)
	for name, want := range map[string]string{
		"jsonpatch/Bad":   "ok: finalizers [example.com/second]",
		"jsonpatch/Good":  "ok: finalizers [example.com/third]",
		"lostupdate/Bad":  "ok: observed generation 0",
		"lostupdate/Good": "ok: observed generation 7",
		"patchbase/Bad":   "ok: paused false",
		"patchbase/Good":  "ok: paused true",
		"staleretry/Bad":  "conflict: paused false",
		"staleretry/Good": "ok: paused true",
	} {
		if got[name] != want {
			t.Errorf("%s: got %q, want %q", name, got[name], want)
		}
	}
}
