// Package driver runs analyzers on Go packages without compiling anything.
package driver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
)

// Config says what to check.
type Config struct {
	// Dir is where the go command runs. Empty means the current directory.
	Dir string
	// Patterns name the packages. None means "./...".
	Patterns []string
	// Tags are build tags, as for go build -tags.
	Tags string
	// Tests adds the test files of the named packages.
	Tests bool
	// Analyzers see libraries as declarations only, and get facts from own packages only.
	Analyzers []*analysis.Analyzer
	// Whole are analyzers that need the facts of every dependency, read with bodies and comments.
	Whole []*analysis.Analyzer
	// SettingsKey stands for all that changes the analyzers' behaviour. It is part of cache keys.
	SettingsKey string
	// Progress, if set, is called after each package, by one goroutine at a time.
	Progress func(done, total int)
}

// Run checks the packages. An error means that nothing could be checked; it gives cause and remedy in one line.
func Run(ctx context.Context, cfg Config) (*Result, error) {
	if len(cfg.Patterns) == 0 {
		cfg.Patterns = []string{"./..."}
	}
	pkgs, err := packages.Load(&packages.Config{
		Context: ctx, Dir: cfg.Dir, Tests: cfg.Tests,
		Mode:       packages.LoadAllSyntax | packages.NeedModule,
		BuildFlags: []string{"-tags=" + cfg.Tags},
	}, cfg.Patterns...)
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	if len(pkgs) == 0 {
		return nil, errors.New("no packages matched; check the patterns and build tags")
	}
	graph, err := checker.Analyze(slices.Concat(cfg.Analyzers, cfg.Whole), pkgs, nil)
	if err != nil {
		return nil, fmt.Errorf("analysing: %w", err)
	}
	result := &Result{hashes: map[string][sha256.Size]byte{}}
	for _, pkg := range pkgs {
		if pkg.IllTyped {
			result.Problems = append(result.Problems, Problem{pkg.ID, fmt.Sprint(pkg.Errors)})
			continue
		}
		if strings.HasSuffix(pkg.ID, ".test") {
			continue
		}
		result.Packages = append(result.Packages, pkg.PkgPath)
		for _, file := range pkg.GoFiles {
			content, err := os.ReadFile(file)
			if err != nil {
				return nil, fmt.Errorf("reading source: %w", err)
			}
			result.Files = append(result.Files, file)
			result.hashes[file] = sha256.Sum256(content)
		}
	}
	for _, action := range graph.Roots {
		if action.Err != nil && !action.Package.IllTyped {
			result.Problems = append(result.Problems, Problem{action.Package.ID, action.Err.Error()})
		}
		for _, d := range action.Diagnostics {
			finding := resolve(action.Package.Fset, action.Package.Syntax, action.Analyzer, d)
			finding.Package = action.Package.ID
			result.Findings = append(result.Findings, finding)
		}
	}
	result.Findings = sortFindings(result.Findings)
	return result, nil
}
