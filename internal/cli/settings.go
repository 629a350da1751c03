package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/directive"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/internal/report/output"
)

// addConfiguration adds the configuration file to the flags, which win.
func (o *options) addConfiguration(dir string, offered []*analysis.Analyzer) error {
	if err := rule.Validate(o.settings, offered); err != nil {
		return fmt.Errorf("-%w", err)
	}
	name, err := o.configurationFile(dir)
	if err != nil {
		return err
	}
	var file config.File
	if name != "" {
		if file, err = config.Load(name, offered); err != nil {
			return err
		}
	}
	o.settings = o.over(file.Settings, name)
	o.failOn = cmp.Or(o.failOn, file.FailOn)
	if len(file.Tags) > 0 {
		o.tags = strings.Join(buildTags(append(file.Tags, o.tags)...), ",")
	}
	if !o.noBaseline && o.writeBaseline == "" {
		o.baseline = cmp.Or(o.pruneBaseline, o.baseline, file.Baseline)
	}
	return nil
}

func (o *options) configurationFile(dir string) (string, error) {
	if o.config != "" {
		return o.config, nil
	}
	found, err := config.Find(dir)
	// The relative path reads better, but ".." leads elsewhere from below a symbolic link.
	if relative := output.Relative(dir, found); found != "" && sameFile(relative, found) {
		found = relative
	}
	return found, err
}

// over returns the settings of the named file with those of the flags.
func (o *options) over(s settings.Settings, file string) settings.Settings {
	if len(o.settings.Only) > 0 {
		// What is asked for by name runs, whatever the file leaves out.
		s.Only = nil
		s.Disable = slices.DeleteFunc(s.Disable, func(disabled string) bool {
			return slices.ContainsFunc(o.settings.Only, func(name string) bool { return name == disabled || strings.HasPrefix(name, disabled+"/") })
		})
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
	for i := range s.Overrides {
		s.Overrides[i].Disable = append(s.Overrides[i].Disable, o.settings.Disable...)
	}
	s.MinSeverity = cmp.Or(o.settings.MinSeverity, s.MinSeverity)
	if o.given["test"] {
		s.Tests = o.settings.Tests
	}
	s.ReportUnused = rule.Of(directive.Analyzer).Reports(s, directive.Unused)
	return s
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
