package rule

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
)

// UnusedDirective is the category in which, under [settings.Settings.ReportUnused], an analyzer reports
// a directive of its own that suppressed nothing. Being a diagnostic, it is cached with the findings.
const UnusedDirective = "unused-directive"

// A filter stands between one analyzer and its driver, for one package.
type filter struct {
	rule     *Rule
	pass     *analysis.Pass
	settings settings.Settings
	files    map[*ast.File]*filteredFile
	used     map[mention]bool
}

type filteredFile struct {
	hidden     bool
	directives []*suppress.Directive
}

// A mention is one of the names in a directive.
type mention struct {
	directive *suppress.Directive
	name      string
}

func newFilter(r *Rule, pass *analysis.Pass, s settings.Settings) *filter {
	return &filter{rule: r, pass: pass, settings: s, files: map[*ast.File]*filteredFile{}, used: map[mention]bool{}}
}

func (f *filter) wrappedPass() *analysis.Pass {
	wrapped := *f.pass
	wrapped.Report = f.report
	return &wrapped
}

func (f *filter) report(d analysis.Diagnostic) {
	if syntax := f.syntaxAt(d.Pos); syntax != nil {
		if file := f.file(syntax); file.hidden || f.ignores(file, d) {
			return
		}
		if suppress.FromCgo(syntax) {
			d.SuggestedFixes = nil
		}
	}
	if !f.rule.Reports(f.settings, d.Category) {
		return
	}
	if d.URL == "" {
		// Drivers would otherwise link to "#category", which is no anchor in the docs.
		d.URL = f.pass.Analyzer.URL
	}
	f.pass.Report(d)
}

func (f *filter) syntaxAt(pos token.Pos) *ast.File {
	for _, file := range f.pass.Files {
		if file.FileStart <= pos && pos <= file.FileEnd {
			return file
		}
	}
	return nil
}

func (f *filter) file(syntax *ast.File) *filteredFile {
	file, ok := f.files[syntax]
	if !ok {
		file = &filteredFile{
			hidden:     suppress.Hidden(f.pass.Fset, syntax, f.settings),
			directives: suppress.Directives(f.pass.Fset, syntax),
		}
		f.files[syntax] = file
	}
	return file
}

// ignores reports whether a directive covers d, and notes each one that does.
func (f *filter) ignores(file *filteredFile, d analysis.Diagnostic) bool {
	ignored := false
	for _, directive := range file.directives {
		for _, name := range directive.Names {
			if directive.Covers(d.Pos) && f.rule.answersTo(name, d.Category) {
				f.used[mention{directive, name}] = true
				ignored = true
			}
		}
	}
	return ignored
}

func (f *filter) reportUnused() {
	if !f.settings.ReportUnused {
		return
	}
	for _, syntax := range f.pass.Files {
		if !suppress.HasDirectives(syntax) || f.file(syntax).hidden {
			continue
		}
		for _, directive := range f.file(syntax).directives {
			for _, name := range directive.Names {
				if directive.Err == nil && !f.used[mention{directive, name}] && f.lookedFor(name) {
					f.pass.Report(analysis.Diagnostic{
						Pos:      directive.Comment.Pos(),
						End:      directive.Comment.End(),
						Category: UnusedDirective,
						Message:  "ignore directive for " + name + " suppresses nothing; remove it, or move it to the line of the finding",
					})
				}
			}
		}
	}
}

// lookedFor reports whether this pass looked for all that the name stands for by default.
func (f *filter) lookedFor(name string) bool {
	if name == f.rule.Name {
		return !slices.ContainsFunc(f.rule.Categories, func(c Category) bool {
			return !c.OptIn && !f.rule.Reports(f.settings, c.Name)
		})
	}
	return slices.ContainsFunc(f.rule.Categories, func(c Category) bool {
		return f.rule.answersTo(name, c.Name) && f.rule.Reports(f.settings, c.Name)
	})
}
