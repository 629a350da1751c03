package verify

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/ctrlvet/ctrlvet/"

// layers are in the order of the pipeline. A package may import its own layer and those before it.
var layers = []string{
	"internal/base", "internal/engine", "internal/kube", "internal/check", "analyzers", "internal/program",
	"internal/driver", "internal/report", "internal/config", "internal/cli", "plugin", "cmd", "internal/dev",
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(path+"/", modulePath+layer+"/") })
}

func TestImportsFollowTheLayers(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, modulePath+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		own := layerOf(paths[0])
		if own < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if layerOf(imported) > own {
				t.Errorf("%s imports %s, which comes later in the pipeline", paths[0], imported)
			}
		}
	}
}

// TestEachPartKeepsToItsJob reads the source for what imports can't show.
func TestEachPartKeepsToItsJob(t *testing.T) {
	for _, rule := range []struct {
		trees     []string
		forbidden *regexp.Regexp
		advice    string
	}{
		{[]string{"analyzers"}, regexp.MustCompile(`\.(Events|Blocks|Succs|Preds)\b`), "ask a question of package query"},
		{
			[]string{"analyzers", "internal/engine", "internal/check", "internal/kube/model", "internal/kube/query", "internal/kube/markers", "internal/program/inventory", "internal/program/values", "internal/program/wiring"},
			regexp.MustCompile(`"[^" ]*k8s\.io/|kube\.\w+ ?\+ ?"\.|"(Spec|Status|Labels|Annotations|Finalizers|ObjectMeta)"`), "name it in package kube",
		},
	} {
		for _, tree := range rule.trees {
			err := filepath.WalkDir(filepath.Join("../../..", tree), func(name string, _ fs.DirEntry, err error) error {
				if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
					if found := rule.forbidden.FindString(read(t, name)); found != "" {
						t.Errorf("%s has %s; %s", name, found, rule.advice)
					}
				}
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestHostsLinkNoManifestLibraries(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", modulePath+"analyzers", modulePath+"plugin/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`.*(k8s\.io/|/sprig|/internal/program).*`).Find(listed); found != nil {
		t.Errorf("the hosts link %s", found)
	}
}
