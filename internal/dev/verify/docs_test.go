package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// importPaths are the packages that examples may use, by the names that they go by.
var importPaths = map[string]string{
	"appsv1":      "k8s.io/api/apps/v1",
	"batchv1":     "k8s.io/api/batch/v1",
	"cache":       "k8s.io/client-go/tools/cache",
	"client":      "sigs.k8s.io/controller-runtime/pkg/client",
	"context":     "context",
	"corelisters": "k8s.io/client-go/listers/core/v1",
	"corev1":      "k8s.io/api/core/v1",
	"ctrl":        "sigs.k8s.io/controller-runtime",
	"maps":        "maps",
	"metav1":      "k8s.io/apimachinery/pkg/apis/meta/v1",
	"ptr":         "k8s.io/utils/ptr",
	"retry":       "k8s.io/client-go/util/retry",
	"slices":      "slices",
	"types":       "k8s.io/apimachinery/pkg/types",
}

// goFile completes declarations, which may start with a build constraint, to a file.
func goFile(pkg, decls string) string {
	var constraint, imports string
	if strings.HasPrefix(decls, "//go:build") {
		constraint, decls, _ = strings.Cut(decls, "\n")
	}
	for name, path := range importPaths {
		if strings.Contains(decls, name+".") && regexp.MustCompile(`\b`+name+`\.[A-Z]`).MatchString(decls) {
			imports += fmt.Sprintf("import %s %q\n", name, path)
		}
	}
	return fmt.Sprintf("%s\n\npackage %s\n\n%s\n%s", constraint, pkg, imports, decls)
}

// example returns the code under a heading of the analyzer's doc.
func example(t *testing.T, analyzer *analysis.Analyzer, heading string) string {
	t.Helper()
	doc := strings.ReplaceAll(analyzer.Doc, "\r\n", "\n")
	match := regexp.MustCompile("(?s)\n## " + heading + "\n\n```go\n(.*?\n)```").FindStringSubmatch(doc)
	if match == nil {
		t.Fatalf("the doc of %s has no Go block under ## %s", analyzer.Name, heading)
	}
	return match[1]
}

var headings = []string{"Bad", "Good"}

func TestDocExamples(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	for _, analyzer := range analyzers.All() {
		for _, heading := range headings {
			m.write(t, analyzer.Name+"/"+heading+"/example.go", goFile("example", example(t, analyzer, heading)))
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
