package program

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/program/checks"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Finding is one that the user is to see, or in the category rule.UnusedDirective a directive that covered none.
type Finding struct {
	checks.Finding
	// Func names the function that has it.
	Package, Func, URL string
}

// A filter does for the stage what package rule does for a pass.
type filter struct {
	settings settings.Settings
	files    map[string]file
	findings []Finding
	used     map[mention]bool
	// missed has the analyzers that could not judge some program, whose directives may therefore be in use.
	missed map[string]bool
}

type file struct {
	*inventory.File
	pkg *Package
}

// A mention is one of the names in a directive.
type mention struct {
	directive *inventory.Directive
	name      string
}

func newFilter(packages map[string]*Package, s settings.Settings) *filter {
	f := &filter{settings: s, files: map[string]file{}, used: map[mention]bool{}, missed: map[string]bool{}}
	for _, p := range packages {
		if p.Inventory != nil {
			for i := range p.Inventory.Files {
				f.files[p.Inventory.Files[i].Name] = file{&p.Inventory.Files[i], p}
			}
		}
	}
	return f
}

func (f *filter) shows(name string) bool {
	file, ok := f.files[name]
	return ok && file.pkg.Requested && !file.Hidden
}

func (f *filter) add(analyzer *analysis.Analyzer, findings []checks.Finding) {
	r := rule.Of(analyzer)
	for _, found := range findings {
		if !f.shows(found.At.Pos.Filename) || f.ignores(r, found) || !r.ReportsIn(f.settings, found.Category, found.At.Pos.Filename) {
			continue
		}
		found.Analyzer, found.Severity = r.Name, r.Graded(f.settings, found.Category, found.Severity)
		f.findings = append(f.findings, f.located(analyzer, found))
	}
}

func (f *filter) located(analyzer *analysis.Analyzer, found checks.Finding) Finding {
	file, line := f.files[found.At.Pos.Filename], int32(found.At.Pos.Line)
	located := Finding{Finding: found, Package: file.pkg.Inventory.Path, URL: analyzer.URL}
	for _, fn := range file.Funcs {
		if fn.From <= line && line <= fn.To {
			located.Func = fn.Name
		}
	}
	return located
}

// ignores reports whether a directive covers the finding, and notes each one that does.
func (f *filter) ignores(r *rule.Rule, found checks.Finding) (ignored bool) {
	directives, line := f.files[found.At.Pos.Filename].Directives, int32(found.At.Pos.Line)
	for i, d := range directives {
		// A directive above a marker shares its block of comments, and so would cover only the code below that.
		isAbove := d.At.Line == line-1 && d.From > line
		for _, name := range d.Names {
			if (d.From <= line && line <= d.To || isAbove) && r.IgnoredBy(name, found.Category) {
				f.used[mention{&directives[i], name}], ignored = true, true
			}
		}
	}
	return ignored
}

// finish returns the findings, and those of unused directives.
func (f *filter) finish() []Finding {
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		file := f.files[name]
		for i, d := range file.Directives {
			for _, written := range d.Names {
				for _, check := range allChecks {
					message := rule.Of(check.Analyzer).Unused(f.settings, written, name)
					if message != "" && f.shows(name) && !f.used[mention{&file.Directives[i], written}] && !f.missed[check.Analyzer.Name] {
						f.findings = append(f.findings, f.located(check.Analyzer, checks.Finding{
							Analyzer: check.Analyzer.Name, Category: rule.UnusedDirective, Message: message, At: values.PlaceOf(file.pkg.Inventory, d.At),
						}))
					}
				}
			}
		}
	}
	return f.findings
}
