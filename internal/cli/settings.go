package cli

import (
	"cmp"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// resolveSettings adds the flags to the configuration file.
func resolveSettings(o *options, dir string, offered []*analysis.Analyzer) (settings.Settings, error) {
	var s settings.Settings
	if err := rule.Validate(o.settings, offered); err != nil {
		return s, usagef("-%w", err)
	}
	file := o.config
	if file == "" {
		found, err := config.Find(dir)
		if err != nil {
			return s, usageError{err}
		}
		if found != "" {
			file = found
			// The relative path reads better, but ".." leads elsewhere from below a symbolic link.
			if relative := output.Relative(dir, found); sameFile(relative, found) {
				file = relative
			}
		}
	}
	if file != "" {
		var err error
		if s, err = config.Load(file, offered); err != nil {
			return s, usageError{err}
		}
	}
	for _, name := range o.settings.Enable {
		if slices.Contains(s.Disable, name) {
			notef("%s stays off: %s disables it, and disable wins", name, file)
		}
	}
	fromFlags := o.settings.Lists()
	for i, list := range s.Lists() {
		*list.Values = append(*list.Values, *fromFlags[i].Values...)
	}
	s.MinSeverity = cmp.Or(o.settings.MinSeverity, s.MinSeverity)
	if o.given["test"] {
		s.Tests = o.settings.Tests
	}
	s.ReportUnused = rule.Of(directive.Analyzer).Reports(s, directive.Unused)
	return s, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
