// Package gopls prepares the analyzers for cmd/ctrlvet-gopls, which is another module and so
// cannot import ctrlvet's internal packages. It is not meant for other programs.
package gopls

import (
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/cli/staticcheck"
	"github.com/ctrlvet/ctrlvet/internal/config"
)

// An Analyzer comes with the severity of its findings, which gopls sets for a whole analyzer.
type Analyzer struct {
	*analysis.Analyzer
	// Severe findings are errors, and the others warnings.
	Severe bool
}

// Configure applies the .ctrlvet.yml that governs dir to this process, and returns the analyzers to run.
//
// A bad file must not cost the user their language server. The defaults apply, and
// one more analyzer shows the error in the editor.
func Configure(dir string) []Analyzer {
	s, err := load(dir)
	settings.Set(s)
	all := []Analyzer{{Analyzer: cacheSalt(s, fmt.Sprint(err))}}
	if err != nil {
		all = append(all, Analyzer{Analyzer: configurationError(err), Severe: true})
	}
	for _, analyzer := range analyzers.All() {
		all = append(all, Analyzer{analyzer, rule.Of(analyzer).Graded(s, "", "") == rule.Error})
	}
	return all
}

func load(dir string) (settings.Settings, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return settings.Settings{}, err
	}
	file, err := config.Find(dir)
	if file == "" {
		return settings.Settings{}, err
	}
	// The CLI shares the file, so it may name SA checks. gopls has its own setting for those.
	loaded, err := config.Load(file, slices.Concat(analyzers.All(), staticcheck.Analyzers()))
	return loaded.Settings, err
}

func configurationError(err error) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:             "ctrlvet",
		Doc:              "report that ctrlvet's configuration could not be read",
		RunDespiteErrors: true,
		Run: func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.Files {
				pass.Reportf(file.Package, "%v (ctrlvet uses its defaults until the language server restarts)", err)
			}
			return nil, nil
		},
	}
}
