package verify

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/dev/docexample"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// example returns the code under a heading of the analyzer's doc.
func example(t *testing.T, analyzer *analysis.Analyzer, heading string) string {
	t.Helper()
	code, err := docexample.Under(analyzer.Doc, heading)
	if err != nil {
		t.Fatalf("the doc of %s: %v", analyzer.Name, err)
	}
	return code
}

// writeProgram makes a program that calls an example, with a role that may get Secrets and do anything to the other kinds.
func (m module) writeProgram(t *testing.T, dir, code string) {
	t.Helper()
	declared := regexp.MustCompile(`(?m)^func (\w+)\((.*?)\)`).FindStringSubmatch(code)
	args := map[string]string{"context.Context": "context.TODO()", "ctrl.Manager": "mgr", "client.ObjectKey": "client.ObjectKey{}", "string": `""`}
	var given []string
	for param := range strings.SplitSeq(declared[2], ", ") {
		given = append(given, cmp.Or(args[strings.Fields(param)[1]], "nil"))
	}
	m.write(t, dir+"/example.go", docexample.File("main", code))
	m.write(t, dir+"/main.go", docexample.File("main", fmt.Sprintf(
		"func main() {\n\tmgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})\n\t_ = %s(%s)\n}\n", declared[1], strings.Join(given, ", "))))
	m.write(t, dir+"/deploy.yaml", `kind: Pod
spec: {serviceAccountName: example, containers: [{command: [`+path.Base(dir)+`]}]}
---
kind: ClusterRoleBinding
roleRef: {kind: ClusterRole, name: example}
subjects: [{kind: ServiceAccount, name: example}]
---
kind: ClusterRole
metadata: {name: example}
rules:
- {apiGroups: [""], resources: [secrets], verbs: [get]}
- {apiGroups: [""], resources: [pods, configmaps], verbs: ["*"]}
`)
}

func TestDocExamples(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	for _, analyzer := range analyzers.All() {
		for _, heading := range docexample.Headings {
			dir, code := analyzer.Name+"/"+heading, example(t, analyzer, heading)
			if rule.Of(analyzer).IsWholeProgram() {
				m.writeProgram(t, dir, code)
			} else {
				m.write(t, dir+"/example.go", docexample.File("example", code))
			}
		}
	}
	byFile := map[string][]driver.Finding{}
	for _, f := range m.analyse(t, analyzers.All()...) {
		byFile[f.Pos.Filename] = append(byFile[f.Pos.Filename], f)
	}
	for _, analyzer := range analyzers.All() {
		t.Run(analyzer.Name, func(t *testing.T) {
			for _, f := range byFile[analyzer.Name+"/Good/example.go"] {
				t.Errorf("%s reports the good example: %s", f.Analyzer, f.Message)
			}
			// That of skipped is too long to print in full: see TestPastTheLimits.
			if analyzer.Name != "skipped" && !slices.ContainsFunc(byFile[analyzer.Name+"/Bad/example.go"], func(f driver.Finding) bool {
				return f.Analyzer == analyzer.Name
			}) {
				t.Error("the bad example is not reported")
			}
		})
	}
}

// The other tests switch everything on, and would not notice.
func TestEachAnalyzerIsOnByDefault(t *testing.T) {
	for _, analyzer := range analyzers.All() {
		if !rule.Of(analyzer).On(settings.Settings{}) {
			t.Errorf("%s is off by default", analyzer.Name)
		}
	}
}

func TestDocsDescribeEachCategory(t *testing.T) {
	for _, analyzer := range analyzers.All() {
		for _, category := range rule.Of(analyzer).Categories {
			if !strings.Contains(analyzer.Doc, "\n- `"+category.Name+"`: ") {
				t.Errorf("the doc of %s does not list the category %s", analyzer.Name, category.Name)
			}
		}
	}
}
