package rule

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
)

// Under [settings.Settings.ReportUnused], an analyzer reports in these categories a directive of its own
// that suppressed nothing in its package. Being a diagnostic, that is cached with the findings.
const (
	UnusedDirective = "unused-directive"
	// UnusedHere is for one that may cover the findings of importers.
	UnusedHere = "unused-here"
)

// A filter stands between one analyzer and its driver, for one package.
type filter struct {
	rule     *Rule
	pass     *analysis.Pass
	settings settings.Settings
	files    map[*ast.File]*filteredFile
	used     map[mention]bool
	// listener is nil unless the driver has called Listen.
	listener func(Diagnostic)
	shared   []token.Pos
}

type filteredFile struct {
	name       string
	hidden     bool
	directives []*suppress.Directive
}

// A mention is one of the names in a directive.
type mention struct {
	directive *suppress.Directive
	name      string
}

func newFilter(r *Rule, pass *analysis.Pass, s settings.Settings) *filter {
	listener, _ := pass.ResultOf[listenerKey].(func(Diagnostic))
	return &filter{rule: r, pass: pass, settings: s, listener: listener, files: map[*ast.File]*filteredFile{}, used: map[mention]bool{}}
}

func (f *filter) wrappedPass() *analysis.Pass {
	wrapped := *f.pass
	wrapped.Report = func(d analysis.Diagnostic) { f.report(Diagnostic{Diagnostic: d}) }
	wrapped.ResultOf = map[*analysis.Analyzer]any{filterKey: f}
	maps.Copy(wrapped.ResultOf, f.pass.ResultOf)
	return &wrapped
}

func (f *filter) report(d Diagnostic) {
	var name string
	if syntax := f.syntaxAt(d.Pos); syntax != nil {
		file := f.file(syntax)
		if name = file.name; file.hidden || !IsRemark(d.Category) && f.ignores(file, d.Pos, d) {
			return
		}
		if suppress.FromCgo(syntax) {
			d.SuggestedFixes = nil
		}
	}
	if f.rule.Name != Skipped && !f.settings.Tests && suppress.InTestTree(f.pass.Module, f.pass.Pkg) {
		d.Severity = Note
	}
	d.Severity = f.rule.Graded(f.settings, d.Category, d.Severity)
	// Drivers would otherwise link to "#category", which is no anchor in the docs.
	d.URL = cmp.Or(d.URL, f.pass.Analyzer.URL)
	switch {
	case IsRemark(d.Category):
		if f.listener != nil {
			f.listener(d)
		}
	case !f.rule.ReportsIn(f.settings, d.Category, name):
	case d.Claim != nil && f.listener == nil:
	case f.rule.whole(d.Category) != d.Category && f.rule.ReportsIn(f.settings, f.rule.whole(d.Category), name) && !d.Claim.IsSupport():
	case d.Severity.Below(f.settings.MinSeverity) && f.rule.Name != Skipped:
	case f.listener != nil:
		f.listener(d)
	default:
		if d.Severity == Note {
			d.Message = "note: " + d.Message
		}
		f.pass.Report(d.Diagnostic)
	}
}

func (f *filter) excuses(d Diagnostic, remote suppress.Cover, place func(line int) token.Pos) bool {
	excused := false
	if syntax := f.syntaxAt(d.Misuse); syntax != nil {
		excused = f.ignores(f.file(syntax), d.Misuse, d)
	}
	for name, line := range remote.All() {
		if f.rule.IgnoredBy(name, d.Category) {
			excused = true
			f.remarkUsed(d, name, place(line))
		}
	}
	if syntax := f.syntaxAt(d.Pos); excused && syntax != nil {
		f.ignores(f.file(syntax), d.Pos, d) // a directive at the call stays used
	}
	return excused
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
			name:       suppress.Name(f.pass.Fset, syntax),
			hidden:     suppress.Hidden(f.pass.Fset, syntax, f.pass.Files, f.settings),
			directives: suppress.Directives(f.pass.Fset, syntax),
		}
		f.files[syntax] = file
	}
	return file
}

// remarkUsed says that a name in a directive has covered d. If d has a claim, that is so only if the claim holds.
func (f *filter) remarkUsed(d Diagnostic, name string, directive token.Pos) {
	f.report(Diagnostic{
		Diagnostic: analysis.Diagnostic{Pos: d.Pos, Category: UsedDirective, Message: unusedMessage(name)}, Misuse: directive, Claim: d.Claim,
	})
}

// ignores reports whether a directive at pos covers d, and notes each one that does.
func (f *filter) ignores(file *filteredFile, pos token.Pos, d Diagnostic) bool {
	ignored := false
	for _, directive := range file.directives {
		for _, name := range directive.Names {
			if !directive.Covers(pos) || !f.rule.IgnoredBy(name, d.Category) {
				continue
			}
			if ignored = true; d.Claim != nil && f.listener != nil {
				f.remarkUsed(d, name, directive.Comment.Pos())
			} else {
				f.used[mention{directive, name}] = true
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
				if directive.Err == nil && !f.used[mention{directive, name}] && f.lookedFor(name, f.file(syntax).name) {
					category := UnusedDirective
					if slices.ContainsFunc(f.shared, directive.Covers) {
						category = UnusedHere
					}
					f.pass.Report(analysis.Diagnostic{Pos: directive.Comment.Pos(), End: directive.Comment.End(), Category: category, Message: unusedMessage(name)})
				}
			}
		}
	}
}

func unusedMessage(name string) string {
	return "ignore directive for " + name + " suppresses nothing; remove it, or move it to the line of the finding"
}

// lookedFor reports whether this pass looked in the file for all that the name stands for by default.
func (f *filter) lookedFor(name, file string) bool {
	if name == f.rule.Name {
		return !slices.ContainsFunc(f.rule.defaults(), func(category string) bool { return !f.rule.ReportsIn(f.settings, category, file) })
	}
	return slices.ContainsFunc(f.rule.Categories, func(c Category) bool {
		return name == f.rule.Name+"/"+c.Name && f.rule.ReportsIn(f.settings, c.Name, file)
	})
}
