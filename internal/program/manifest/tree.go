// Package manifest finds the ways to install a module's programs: kustomize trees, plain YAML and Helm
// charts. It fetches nothing, and runs nothing from the repository.
package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/base/textfile"
)

// maxFileSize bounds a file that is read. A bundle with all its CRDs is well below it.
const maxFileSize = 64 << 20

// A Tree lists the files that may say how a module is installed.
type Tree struct {
	// Root is the repository's directory, and Module the module's.
	Root, Module string
	// Files are absolute and sorted.
	Files []string
	// named are the sources that the user gave. If there are any, no others count.
	named []string
}

var (
	// foreign directories hold other people's files, or those of tests and documents.
	foreign = regexp.MustCompile(`^([._].*|vendor|node_modules|third_party|testdata|tests?|e2e.*|.*-tests?|tests?-.*|docs?|site|website|v?\d+\.\d+[\w.-]*)$`)
	// illustrative directories count only for a program that has no other install.
	illustrative = regexp.MustCompile(`(^|/)(examples?|samples?|hack|scripts|demos?|contrib|dist|bundles?|releases?|benchmarks?)(/|$)`)
	buildFile    = regexp.MustCompile(`(?i)(makefile|dockerfile|containerfile|justfile|taskfile)|\.(mk|sh)$`)
)

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".tpl"}, filepath.Ext(name)) || filepath.Base(name) == "Kustomization"
}

// Scan lists the files for a module. The named and the excluded paths are absolute.
func Scan(module string, named, excluded []string) (*Tree, error) {
	t := &Tree{Root: repositoryOf(module), Module: module, named: named}
	for _, name := range named {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("rbac.sources: %w", err)
		}
	}
	for _, start := range append([]string{t.Root, module}, named...) {
		if slices.ContainsFunc(t.Files, func(file string) bool { return Within(file, start) }) && start == module {
			continue
		}
		// A directory that cannot be read shows as a file that is missing from its install.
		_ = filepath.WalkDir(start, func(name string, entry fs.DirEntry, err error) error {
			switch isExcluded := slices.ContainsFunc(excluded, func(path string) bool { return Within(name, path) }); {
			case err != nil:
			case entry.IsDir() && (isExcluded || name != start && !Within(module, name) && (foreign.MatchString(entry.Name()) || isFile(filepath.Join(name, "go.mod")))):
				return fs.SkipDir
			case !entry.IsDir() && !isExcluded && (name == start || isYAML(name) || buildFile.MatchString(entry.Name())) && isFile(name):
				t.Files = append(t.Files, name)
			}
			return nil
		})
	}
	slices.Sort(t.Files)
	t.Files = slices.Compact(t.Files)
	return t, nil
}

// repositoryOf also knows an archive of a repository, which has no .git. A module among tests or examples stands alone.
func repositoryOf(module string) string {
	for dir := module; ; dir = filepath.Dir(dir) {
		for _, mark := range []string{".git", ".hg", ".github"} {
			if _, err := os.Stat(filepath.Join(dir, mark)); err == nil {
				return dir
			}
		}
		if base := filepath.Base(dir); dir == filepath.Dir(dir) || foreign.MatchString(base) || illustrative.MatchString(base) {
			return module
		}
	}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxFileSize
}

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Short returns a path as messages write it: from the module's directory, with slashes.
func (t *Tree) Short(name string) string {
	if relative, err := filepath.Rel(t.Module, name); err == nil {
		name = relative
	}
	return filepath.ToSlash(name)
}

func (t *Tree) has(name string) bool {
	_, found := slices.BinarySearch(t.Files, name)
	return found
}

func (t *Tree) isNamed(name string) bool {
	return slices.ContainsFunc(t.named, func(path string) bool { return Within(name, path) })
}

func readText(name string) (string, error) {
	data, err := textfile.Read(name)
	// YAML allows only UTF-8, but an older encoding in a comment is harmless.
	return strings.ToValidUTF8(string(data), "\uFFFD"), err
}

// IsSideline reports whether a directory of the module lies among its tests, documents, examples or tools.
func (t *Tree) IsSideline(dir string) bool {
	return dir != t.Module && slices.ContainsFunc(strings.Split(t.Short(dir), "/"), func(name string) bool {
		return foreign.MatchString(name) || illustrative.MatchString(name) || name == "tools"
	})
}
