package verify

import (
	"os/exec"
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
