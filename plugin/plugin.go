// Package plugin registers ctrlvet as a golangci-lint module plugin, named "ctrlvet".
package plugin

import (
	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
)

func init() { register.Plugin("ctrlvet", newPlugin) }

type plugin struct{ settings settings.Settings }

// newPlugin takes inline settings only. golangci-lint keys its cache on them, but not
// on other files: it would replay old findings after an edit to .ctrlvet.yml.
func newPlugin(inline any) (register.LinterPlugin, error) {
	s, err := decodeSettings(inline)
	if err != nil {
		return nil, err
	}
	if err := rule.Validate(s, analyzers.All()); err != nil {
		return nil, err
	}
	return plugin{s}, nil
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	settings.Set(p.settings)
	var adapted []*analysis.Analyzer
	for _, analyzer := range analyzers.All() {
		adapted = append(adapted, oneIssuePerFinding(analyzer))
	}
	return adapted, nil
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
