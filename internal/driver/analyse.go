package driver

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/base/portable"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/driver/load"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
)

// An action is the analysis of one package. All that it holds is dropped when it ends.
type action struct {
	run     *run
	unit    *unit
	checked *load.Checked
	// sources are the files that analyzers may read. written are the user's, which fixes may edit.
	sources, written []load.File
	results          map[*analysis.Analyzer]any
	// dependOnDirectory works once.
	dependOnDirectory func()

	// mu guards the rest, since an analyzer may use its pass from several goroutines.
	mu           sync.Mutex
	facts        map[factKey]analysis.Fact
	dependencies map[dependency]bool
}

// analyse runs the unit's plan. If an analyzer fails, the findings of the others stay.
func (r *run) analyse(ctx context.Context, u *unit) error {
	written, err := u.Written()
	if err != nil {
		return err
	}
	compiled, err := u.Compiled(ctx)
	if err != nil {
		return err
	}
	checked, err := r.loader.Check(ctx, u.Package)
	if err != nil {
		return r.blame(u, err)
	}
	defer r.loader.Release(checked)

	a := &action{
		run: r, unit: u, checked: checked,
		sources: slices.Concat(written.Files, compiled.Files), written: written.Files,
		results:      map[*analysis.Analyzer]any{},
		facts:        map[factKey]analysis.Fact{},
		dependencies: map[dependency]bool{},
	}
	a.dependOnDirectory = sync.OnceFunc(func() { a.dependOn(u, directory) })
	var errs []error
	for _, analyzer := range u.plan.analyzers {
		if checked.Partial != nil && slices.Contains(r.plans.wholeOnly, analyzer) {
			continue
		}
		if err := a.runAnalyzer(analyzer); err != nil {
			errs = append(errs, fmt.Errorf("internal error: analyzer %s: %w", analyzer.Name, err))
		}
	}
	u.inventory, _ = a.results[inventory.Analyzer].(*inventory.Package)
	if u.Facts, err = a.storedFacts(); err != nil {
		errs = append(errs, fmt.Errorf("internal error: %w", err))
	}
	for d := range a.dependencies {
		u.Dependencies = append(u.Dependencies, d)
	}
	if checked.Partial != nil && len(errs) == 0 {
		return checked.Partial
	}
	return errors.Join(errs...)
}

// blame adds the likely cause of a package's errors: a syntax error in an import can hide declarations.
func (r *run) blame(u *unit, err error) error {
	if !load.IsTypeError(err) {
		return err
	}
	for _, p := range u.Closure() {
		if load.IsSyntaxError(r.units[p.ID].err) {
			return fmt.Errorf("depends on %s, which does not parse\n%w", p.ID, err)
		}
	}
	return err
}

// runAnalyzer does nothing if a requirement has failed, since that has been reported.
func (a *action) runAnalyzer(analyzer *analysis.Analyzer) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic in %s: %v", panicSite(), r)
		}
	}()
	pass := a.newPass(analyzer)
	for _, required := range analyzer.Requires {
		result, ok := a.results[required]
		if !ok {
			return nil
		}
		pass.ResultOf[required] = result
	}
	result, err := analyzer.Run(pass)
	if err != nil {
		return err
	}
	if got := reflect.TypeOf(result); got != analyzer.ResultType {
		return fmt.Errorf("returned a result of type %v, but declares %v", got, analyzer.ResultType)
	}
	a.results[analyzer] = result
	return nil
}

func (a *action) newPass(analyzer *analysis.Analyzer) *analysis.Pass {
	pass := &analysis.Pass{
		Analyzer:   analyzer,
		Fset:       a.run.loader.Fset,
		Files:      a.checked.Files,
		Pkg:        a.checked.Types,
		TypesInfo:  a.checked.Info,
		TypesSizes: a.checked.Sizes,
		Module:     a.unit.Module,
		ResultOf:   map[*analysis.Analyzer]any{},
		ReadFile:   a.readFile,
		Report:     func(analysis.Diagnostic) {},
	}
	if pass.Module == nil {
		pass.Module = new(analysis.Module) // as in the drivers of x/tools
	}
	if slices.Contains(a.unit.plan.reporting, analyzer) {
		pass.Report = func(d analysis.Diagnostic) { a.report(analyzer, rule.Diagnostic{Diagnostic: d}) }
		rule.Listen(pass, func(d rule.Diagnostic) { a.report(analyzer, d) })
	}
	a.connectFacts(pass)
	portable.Use(pass, a.run.roots)
	if a.unit.Own {
		owncode.Claim(pass)
	}
	return pass
}

// readFile serves only files that the cache key covers.
func (a *action) readFile(name string) ([]byte, error) {
	for _, file := range a.sources {
		if file.Name == name {
			return file.Read()
		}
	}
	return nil, fmt.Errorf("%s is not a Go file of package %s", name, a.unit.ID)
}

func (a *action) report(analyzer *analysis.Analyzer, d rule.Diagnostic) {
	fset := a.run.loader.Fset
	// The other files of a test variant are reported with the plain package, where tests cannot affect them.
	if a.unit.TestVariant && !isTestFile(fset.PositionFor(d.Pos, false).Filename) {
		return
	}
	a.dependOnPosition(d.Pos)
	for _, related := range d.Related {
		a.dependOnPosition(related.Pos)
	}
	if len(d.SuggestedFixes) > 0 {
		a.dependOnDirectory()
	}
	finding := resolve(fset, a.checked.Files, analyzer, d)
	finding.Package = a.unit.ID
	finding.Fixes = slices.DeleteFunc(finding.Fixes, func(fix Fix) bool {
		// Nothing can be proved of code that is known only in part.
		return a.checked.Partial != nil || slices.ContainsFunc(fix.Edits, a.editsForeignFile)
	})
	finding.rename(a.run.roots.Name)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unit.Findings = append(a.unit.Findings, finding)
}

// editsForeignFile is true for cgo's output, whose offsets are not those of the user's file.
func (a *action) editsForeignFile(edit Edit) bool {
	return !slices.ContainsFunc(a.written, func(file load.File) bool { return file.Name == edit.File })
}

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

// dependOnPosition notes that a finding shows the position of an imported object.
func (a *action) dependOnPosition(pos token.Pos) {
	if p := a.run.loader.PackageAt(pos); p != nil {
		a.dependOn(a.run.units[p.ID], positions)
	}
}

func (a *action) dependOn(other *unit, subject string) {
	d := dependency{other.ID, subject, other.state(subject)}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.dependencies[d] = true
}

// panicSite names the function that panicked. It is for a deferred function to call.
func panicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return fmt.Sprintf("%s (%s:%d)", frame.Function, filepath.Base(frame.File), frame.Line)
		}
	}
}
