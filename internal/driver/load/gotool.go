package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/portable"
	"github.com/ctrlvet/ctrlvet/internal/driver/cache"
)

// A goTool runs the go command in one directory.
type goTool struct {
	dir, tags string
	env       struct{ GOVERSION, GOROOT, GOARCH, GOMOD, GOWORK, GOMODCACHE string }
}

func newGoTool(ctx context.Context, cfg Config) (*goTool, error) {
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	t := &goTool{dir: dir, tags: cfg.Tags}
	out, _, err := t.run(ctx, "env", "-json", "GOVERSION", "GOROOT", "GOARCH", "GOMOD", "GOWORK", "GOMODCACHE")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &t.env); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	return t, nil
}

// key leaves out GOOS and tags: they only select files, and packages are keyed by those.
func (t *goTool) key() cache.Key {
	return cache.NewHasher().Text(t.env.GOVERSION, t.moduleCache().Name(t.env.GOROOT), t.env.GOARCH,
		os.Getenv("CGO_CFLAGS"), os.Getenv("CGO_CPPFLAGS")).Sum()
}

// moduleCache is a root too, since some CI systems can keep only what lies in the checkout.
func (t *goTool) moduleCache() portable.Roots { return portable.Roots{"$GOMODCACHE": t.env.GOMODCACHE} }

func (t *goTool) run(ctx context.Context, args ...string) (stdout []byte, stderr string, err error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	// The C compiler may outlive a go command that is killed, and keep its output open.
	cmd.Dir, cmd.WaitDelay = t.dir, time.Second/5
	if t.env.GOWORK == "off" {
		cmd.Env = append(cmd.Environ(), "GOWORK=off")
	}
	if os.Getenv("GOGC") == "" {
		// The go command keeps most of what it allocates, so collecting often only costs time.
		cmd.Env = append(cmd.Environ(), "GOGC=400")
	}
	var errOut strings.Builder
	cmd.Stderr = &errOut
	stdout, err = cmd.Output()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout, errOut.String(), nil
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, "", errors.New("the go command is not in PATH; install Go, or add it to PATH")
	case errOut.Len() == 0:
		return nil, "", fmt.Errorf("running go %s: %w", args[0], err)
	}
	return nil, "", errors.New(explain(errOut.String()))
}

type listedPackage struct {
	ImportPath, Name, Dir, ForTest                              string
	Standard, DepOnly                                           bool
	GoFiles, CgoFiles, CompiledGoFiles, InvalidGoFiles, Imports []string
	ImportMap                                                   map[string]string
	Module                                                      *listedModule
	Error                                                       *struct{ Pos, Err string }

	// isProgram marks a main package that addPrograms has added.
	isProgram bool
}

type listedModule struct {
	Path, Version, Dir, GoMod, GoVersion, Sum string
	Main                                      bool
	Replace                                   *listedModule
}

func (m *listedModule) forAnalysis() *analysis.Module {
	if m == nil {
		return nil
	}
	goVersion := "go1.16" // what the go command assumes of a module that does not say
	if m.GoVersion != "" {
		goVersion = "go" + m.GoVersion
	}
	return &analysis.Module{
		Path: m.Path, Version: m.Version, Dir: m.Dir, GoMod: m.GoMod, GoVersion: goVersion,
		Main: m.Main, Replace: m.Replace.forAnalysis(),
	}
}

// list returns the packages and their dependencies, and the go command's warnings.
func (t *goTool) list(ctx context.Context, patterns []string, tests bool) ([]*listedPackage, []string, error) {
	// Fields that are not asked for are not computed: no stale check, and no embedded files.
	packages, stderr, err := t.goList(ctx, patterns, "-deps", fmt.Sprint("-test=", tests),
		"-json=ImportPath,Name,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,InvalidGoFiles,Imports,ImportMap,Module,Error")
	if err != nil && ctx.Err() == nil && t.lacksModule() {
		err = t.noModuleError(nil)
	}
	var warnings []string
	for line := range strings.Lines(stderr) {
		if warning, ok := strings.CutPrefix(line, "go: warning: "); ok {
			warnings = append(warnings, strings.TrimSpace(warning))
		}
	}
	return packages, warnings, err
}

// runCgo returns the absolute names of the Go files that cgo makes for a package.
func (t *goTool) runCgo(ctx context.Context, p *Package) ([]string, error) {
	targets := []string{p.Path}
	if p.Path == "command-line-arguments" {
		targets = p.absolute(p.cgoFiles)
	}
	packages, stderr, err := t.goList(ctx, targets, "-compiled", "-json=CompiledGoFiles,Error")
	if err != nil {
		return nil, err
	}
	var generated []string
	for _, lp := range packages {
		if lp.Error != nil {
			return nil, errors.New("cgo: " + strings.TrimSpace(lp.Error.Err))
		}
		generated = append(generated, slices.DeleteFunc(lp.CompiledGoFiles, filepath.IsLocal)...)
	}
	if len(generated) == 0 {
		return nil, errors.New("cgo: " + strings.TrimSpace(stderr))
	}
	return generated, nil
}

func (t *goTool) goList(ctx context.Context, patterns []string, flags ...string) ([]*listedPackage, string, error) {
	if t.tags != "" { // an empty flag would override GOFLAGS
		flags = append(flags, "-tags="+t.tags)
	}
	out, stderr, err := t.run(ctx, slices.Concat([]string{"list", "-e", "-buildvcs=false", "-pgo=off"}, flags, []string{"--"}, patterns)...)
	if err != nil {
		return nil, "", err
	}
	var packages []*listedPackage
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		lp := new(listedPackage)
		if err := dec.Decode(lp); err != nil {
			return nil, "", fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, lp)
	}
	return packages, stderr, nil
}

// workspaceMembers returns the directories of the modules in go.work, if one is in use.
func (t *goTool) workspaceMembers(ctx context.Context) ([]string, error) {
	if !t.inWorkspace() {
		return nil, nil
	}
	out, _, err := t.run(ctx, "list", "-m", "-f={{.Dir}}")
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), err
}

func (t *goTool) inWorkspace() bool { return t.env.GOWORK != "" && t.env.GOWORK != "off" }

func (t *goTool) lacksModule() bool { return t.env.GOMOD == os.DevNull && !t.inWorkspace() }

// isImmutable reports whether the package is part of a Go release or of the module cache.
func (t *goTool) isImmutable(lp *listedPackage) bool {
	if lp.Standard {
		return !strings.Contains(t.env.GOVERSION, "devel")
	}
	return lp.Module != nil && !lp.Module.Main && t.env.GOMODCACHE != "" && within(lp.Dir, t.env.GOMODCACHE) &&
		(lp.Module.Replace == nil || lp.Module.Replace.Version != "") && lp.Module.Dir != ""
}

// language returns the newest language version of the go command, or "" if it is not known.
func (t *goTool) language() string { return languageOf(t.env.GOVERSION) }

// languageOf also takes versions such as "go1.26.1 X:experiment".
func languageOf(goVersion string) string {
	goVersion, _, _ = strings.Cut(goVersion, " ")
	return version.Lang(goVersion)
}
