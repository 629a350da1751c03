// Package settings holds the options that the analyzers obey in every driver.
package settings

import "sync/atomic"

// Settings are the options of one run. The zero value is the default.
type Settings struct {
	// Enable and Disable name analyzers or "analyzer/category". Disable wins.
	Enable, Disable []string
	// Only, if set, has the names outside which nothing is reported.
	Only      []string
	Overrides []Override
	// Severities has the severity for all findings of a name.
	Severities map[string]Severity
	// Exclude are patterns of paths that get no findings. See [Settings.Excludes].
	Exclude []string
	// ConfigDir is the absolute directory of the configuration file, if there is one.
	ConfigDir string
	// MinSeverity hides the findings below it.
	MinSeverity Severity
	// Tests also reports findings in test files.
	Tests bool
	// ReportUnused has each analyzer report its ignore directives that suppress nothing.
	// Only a driver that knows rule.UnusedDirective may set it.
	ReportUnused bool
	Model        Model
	RBAC         RBAC
}

// RBAC corrects which manifests count. The paths are relative to ConfigDir, or without it to the working directory.
type RBAC struct {
	// Sources, if there are any, are the only files, kustomizations and charts that count.
	Sources []string
	Exclude []string
}

// Model adds library functions to the built-in tables. Each entry is
// "import/path.Func" or "import/path.Type.Method".
type Model struct {
	// NotFoundFilters return nil for a NotFound error, and any other error as it is.
	NotFoundFilters []string
	// Fatal functions never return.
	Fatal []string
	// Allocators never return a nil map, and leave no map of their arguments nil.
	Allocators []string
	// Defaulters fill in the optional pointers of their arguments.
	Defaulters []string
	// Readers neither change nor keep their arguments.
	Readers []string
}

var current atomic.Pointer[Settings]

// Set installs s for the whole process, as analysis flags are. Drivers call it before analysing.
func Set(s Settings) { current.Store(&s) }

// Current returns the settings of this run.
func Current() Settings {
	if s := current.Load(); s != nil {
		return *s
	}
	return Settings{}
}
