package load

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// treeRoot returns the absolute directory of a pattern such as ./... or ./pkg/...
func treeRoot(dir, pattern string) (string, bool) {
	root, ok := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
	switch {
	case !ok || strings.Contains(root, "..."):
		return "", false
	case filepath.IsAbs(root):
		return filepath.Clean(root), true
	}
	return filepath.Join(dir, root), build.IsLocalImport(root)
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// coversModules reports whether each main module lies in the tree of a pattern.
func (t *goTool) coversModules(patterns, members []string) bool {
	if len(members) == 0 {
		members = []string{filepath.Dir(t.env.GOMOD)}
	}
	return !slices.ContainsFunc(members, func(module string) bool { return !inTree(t.dir, patterns, module) })
}

func inTree(dir string, patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		root, ok := treeRoot(dir, pattern)
		return ok && within(name, root)
	})
}

// Covers reports whether a pattern that is a path from dir names the package in packageDir.
func Covers(dir string, patterns []string, packageDir string) bool {
	return inTree(dir, patterns, packageDir) || slices.ContainsFunc(patterns, func(pattern string) bool {
		return filepath.Join(dir, pattern) == packageDir || filepath.Clean(pattern) == packageDir
	})
}

// coverWorkspace makes each tree pattern cover the workspace's modules in that tree.
// The go command stops at a module's edge, and rejects a tree that starts outside any.
func coverWorkspace(dir string, patterns, members []string) []string {
	var covering []string
	for _, pattern := range patterns {
		var below []string
		startsInModule := false
		if root, ok := treeRoot(dir, pattern); ok {
			for _, member := range members {
				if within(root, member) {
					startsInModule = true
				} else if within(member, root) {
					below = append(below, filepath.Join(member, "..."))
				}
			}
		}
		if startsInModule || len(below) == 0 {
			covering = append(covering, pattern)
		}
		covering = append(covering, below...)
	}
	return covering
}

// nestedModuleNotices names the modules that lie in the patterns' trees, but outside the workspace.
func nestedModuleNotices(dir string, patterns, members []string) []string {
	var nested []string
	for _, pattern := range patterns {
		root, ok := treeRoot(dir, pattern)
		if !ok {
			continue
		}
		for _, module := range ModulesBelow(root) {
			if slices.Contains(members, module) || within(dir, module) {
				continue
			}
			if relative, err := filepath.Rel(dir, module); err == nil {
				module = relative
			}
			nested = append(nested, filepath.ToSlash(module))
		}
	}
	if len(nested) == 0 {
		return nil
	}
	slices.Sort(nested)
	return []string{"nested modules were not checked: " + strings.Join(slices.Compact(nested), ", ") +
		" (use -all-modules, run ctrlvet in each, or add them to a go.work)"}
}

// ModulesBelow returns the directories of nested modules. It skips the directories that the go command skips, and those of other package managers.
func ModulesBelow(root string) []string {
	var modules []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil // go list reports what it cannot read
		}
		base := entry.Name()
		if entry.IsDir() {
			if base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor" || base == "node_modules" {
				return fs.SkipDir
			}
		} else if base == "go.mod" && name != base {
			modules = append(modules, filepath.Join(root, path.Dir(name)))
		}
		return nil
	})
	return modules
}
