package plugin

import (
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/config"
)

type (
	mapping = map[string]any
	list    = []any
)

func TestDecodeSettings(t *testing.T) {
	got, err := decodeSettings(mapping{
		"enable":       list{"all"},
		"disable":      "nilmap",
		"exclude":      list{"hack", "**/fake"},
		"tests":        true,
		"min-severity": "warning",
		"severity":     mapping{"nilmap": "note"},
		"overrides":    list{mapping{"paths": "pkg", "disable": list{"nilmap"}}},
		"model": mapping{
			"notfound-filters": list{"lib.Filter"},
			"fatal":            list{"lib.Die"},
			"allocators":       list{"lib.Make"},
			"defaulters":       list{"lib.Default"},
		},
	})
	want := settings.Settings{
		Enable:      []string{"all"},
		Disable:     []string{"nilmap"},
		Exclude:     []string{"hack", "**/fake"},
		Tests:       true,
		MinSeverity: settings.Warning,
		Severities:  map[string]settings.Severity{"nilmap": settings.Note},
		Overrides:   []settings.Override{{Paths: []string{"pkg"}, Disable: []string{"nilmap"}}},
		Model: settings.Model{
			NotFoundFilters: []string{"lib.Filter"},
			Fatal:           []string{"lib.Die"},
			Allocators:      []string{"lib.Make"},
			Defaulters:      []string{"lib.Default"},
		},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestTheSampleSettingsAreAValidConfigurationFile(t *testing.T) {
	text, err := os.ReadFile("golangci.example.yml")
	if err != nil {
		t.Fatal(err)
	}
	// The settings are all that is indented this far.
	inline := strings.Join(regexp.MustCompile(`(?m)^ {10}.*`).FindAllString(string(text), -1), "\n")
	for _, list := range new(settings.Settings).Lists() {
		if !strings.HasPrefix(list.Key, "rbac.") && !strings.Contains(inline, " "+strings.TrimPrefix(list.Key, "model.")+":") {
			t.Errorf("the sample lacks %s", list.Key)
		}
	}
	file := filepath.Join(t.TempDir(), ".ctrlvet.yml")
	if err := os.WriteFile(file, []byte(inline), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := config.Load(file, nil); err != nil {
		t.Error(err)
	}
}

func TestEmptySettingsAreTheDefault(t *testing.T) {
	for _, inline := range []any{nil, mapping{}, mapping{"enable": nil, "disable": list{}, "model": nil}} {
		if got, err := decodeSettings(inline); err != nil || !reflect.DeepEqual(got, settings.Settings{}) {
			t.Errorf("decodeSettings(%v) = %+v, %v", inline, got, err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for want, inline := range map[string]any{
		`unknown setting "disabel"; did you mean "disable"?`:          mapping{"disabel": list{}},
		`unknown setting "model.fatals"; did you mean "model.fatal"?`: mapping{"model": mapping{"fatals": list{}}},
		`settings: want keys with values`:                             list{"nilmap"},
		`model: want keys with values`:                                mapping{"model": "lib.Die"},
		`tests: want true or false, not "yes"`:                        mapping{"tests": "yes"},
		`enable: want a list of strings`:                              mapping{"enable": mapping{"nilmap": true}},
		`disable: unknown analyzer "nilmaps"`:                         mapping{"disable": list{"nilmaps"}},
		`model.fatal: "Die" names no function`:                        mapping{"model": mapping{"fatal": list{"Die"}}},
		`min-severity: unknown severity "high"`:                       mapping{"min-severity": "high"},
		`severity: unknown analyzer "nilmaps"`:                        mapping{"severity": mapping{"nilmaps": "note"}},
		`an override needs "paths"`:                                   mapping{"overrides": list{mapping{"disable": "nilmap"}}},
		`use its own Staticcheck`:                                     mapping{"enable": list{"staticcheck"}},
	} {
		if _, err := newPlugin(inline); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("newPlugin(%v) = %v, want %s", inline, err, want)
		}
	}
}

func TestAsIssue(t *testing.T) {
	fset := token.NewFileSet()
	file := fset.AddFile("/checkout/api/labels.go", -1, 20)
	file.SetLines([]int{0, 10})
	got := asIssue(fset, analysis.Diagnostic{
		Message: "the map may be nil",
		Related: []analysis.RelatedInformation{
			{Pos: file.LineStart(2), Message: "nil is returned here"},
			{Pos: file.LineStart(1), Message: "and passed on here"},
		},
		SuggestedFixes: []analysis.SuggestedFix{{Message: "first"}, {Message: "alternative"}},
	})
	want := analysis.Diagnostic{
		Message:        "the map may be nil [labels.go:2: nil is returned here]",
		SuggestedFixes: []analysis.SuggestedFix{{Message: "first"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
