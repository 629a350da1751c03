// Package docexample reads the examples in an analyzer's doc, for the tests that compile and run them.
package docexample

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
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
	"errors":      "errors",
	"predicate":   "sigs.k8s.io/controller-runtime/pkg/predicate",
	"reconcile":   "sigs.k8s.io/controller-runtime/pkg/reconcile",
	"runtime":     "k8s.io/apimachinery/pkg/runtime",
	"maps":        "maps",
	"metav1":      "k8s.io/apimachinery/pkg/apis/meta/v1",
	"ptr":         "k8s.io/utils/ptr",
	"retry":       "k8s.io/client-go/util/retry",
	"slices":      "slices",
	"time":        "time",
	"types":       "k8s.io/apimachinery/pkg/types",
}

// File completes declarations, which may start with a build constraint, to a file.
func File(pkg, decls string) string {
	var constraint, imports string
	if strings.HasPrefix(decls, "//go:build") {
		constraint, decls, _ = strings.Cut(decls, "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(importPaths)) {
		if strings.Contains(decls, name+".") && regexp.MustCompile(`\b`+name+`\.[A-Z]`).MatchString(decls) {
			imports += fmt.Sprintf("import %s %q\n", name, importPaths[name])
		}
	}
	return fmt.Sprintf("%s\n\npackage %s\n\n%s\n%s", constraint, pkg, imports, decls)
}

// Headings are those under which a doc has an example.
var Headings = []string{"Bad", "Good"}

// Under returns the declarations in the Go block under a heading.
func Under(doc, heading string) (string, error) {
	match := regexp.MustCompile("(?s)\n## " + heading + "\n\n```go\n(.*?\n)```").FindStringSubmatch(strings.ReplaceAll(doc, "\r\n", "\n"))
	if match == nil {
		return "", fmt.Errorf("no Go block under ## %s", heading)
	}
	return match[1], nil
}
