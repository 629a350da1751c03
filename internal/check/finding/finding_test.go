package finding_test

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/dev/testmodule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

// graded reports a write m["category:severity ..."] once for each word, with the map as the cause.
var graded = rule.New(rule.Rule{
	Name: "graded", Doc: "reports writes", Requires: enginepass.Requires,
	Categories: []rule.Category{{Name: "a"}, {Name: "b", Severity: rule.Error}, {Name: "off", OptIn: true}},
	Run: func(pass *analysis.Pass) {
		finding.Check(pass, func(s *finding.Set, f *flow.Func) {
			for e := range f.All(flow.MapWrite) {
				for word := range strings.FieldsSeq(strings.Trim(finding.Text(s.NodeAt(e.Stand).(*ast.IndexExpr).Index), `"`)) {
					category, severity, _ := strings.Cut(word, ":")
					s.Add(finding.Finding{Pos: e.Stand, Cause: e.Args[0], Category: category, Severity: rule.Severity(severity), Message: word})
				}
			}
		})
	},
})

func TestMostSevereSpeaksAtThePlaceOfTheFirst(t *testing.T) {
	dir := testmodule.New(t, `
-- go.mod --
module example.com/m
-- m.go --
package m
func Default(m map[string]int) { m["a:"] = 1 }
func Place(m map[string]int)   { m["a:note b: a:warning"] = 1 }
func Equal(m map[string]int)   { m["a:error b:error"] = 1 }
func Off(m map[string]int)     { m["a:note off:error"] = 1 }
func Cause(m map[string]int, c bool) {
	if c { m["a:note"] = 1; return }
	m["a:error"] = 1
}
`)
	result, err := driver.Run(t.Context(), driver.Config{Dir: dir, Analyzers: []*analysis.Analyzer{graded}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprint(f.Pos.Line, " ", f.Category, " ", f.Severity, " ", f.Message))
	}
	want := []string{"2 a warning a:", "3 a error b:", "4 a error a:error", "5 a note a:note", "7 a error a:error"}
	if !slices.Equal(got, want) {
		t.Errorf("findings are %q, want %q; problems: %v", got, want, result.Problems)
	}
}
