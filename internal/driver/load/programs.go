package load

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// addPrograms adds the main packages of the requested packages' modules, if one of them imports a requested package.
func (t *goTool) addPrograms(ctx context.Context, listed []*listedPackage) ([]*listedPackage, error) {
	var trees []string
	have := map[string]*listedPackage{}
	usesKubernetes := false
	for _, lp := range listed {
		have[lp.ImportPath], usesKubernetes = lp, usesKubernetes || kube.IsCore(lp.ImportPath)
		if !lp.DepOnly && lp.Module != nil && lp.Module.Main {
			trees = append(trees, filepath.Join(lp.Module.Dir, "..."))
		}
	}
	if !usesKubernetes || len(trees) == 0 {
		return listed, nil
	}
	slices.Sort(trees)
	all, _, err := t.list(ctx, slices.Compact(trees), false)
	if err != nil {
		return nil, err
	}
	// go list prints a package after its imports.
	leadsToRequested, wanted := map[string]bool{}, false
	for _, lp := range all {
		leadsToRequested[lp.ImportPath] = have[lp.ImportPath] != nil && !have[lp.ImportPath].DepOnly ||
			slices.ContainsFunc(lp.Imports, func(path string) bool { return leadsToRequested[path] })
		wanted = wanted || lp.Name == "main" && leadsToRequested[lp.ImportPath]
	}
	if !wanted {
		return listed, nil
	}
	for _, lp := range all {
		if have[lp.ImportPath] == nil {
			lp.isProgram, lp.DepOnly = lp.Name == "main" && !lp.DepOnly && !strings.HasSuffix(lp.ImportPath, ".test"), true
			listed = append(listed, lp)
		}
	}
	return listed, nil
}
