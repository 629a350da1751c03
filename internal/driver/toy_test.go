package driver_test

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/internal/driver"
)

// panics is the fact of a function that calls panic, or one that has the fact.
type panics struct{ Through string }

func (*panics) AFact() {}

// marked is the fact of a type whose comment has "+marked".
type marked struct{ Yes bool }

func (*marked) AFact() {}

// A toy is an analyzer that reports calls of panicking functions, literals of marked types,
// uses of constants named Show*, and the language version at a function named Language.
type toy struct {
	// suffix ends each message, as a setting might.
	suffix string

	mu       sync.Mutex
	analysed []string
}

func (y *toy) analyzer() *analysis.Analyzer {
	return &analysis.Analyzer{Name: "toy", Doc: "toy", FactTypes: []analysis.Fact{new(panics), new(marked)}, Run: y.run}
}

func (y *toy) run(pass *analysis.Pass) (any, error) {
	y.mu.Lock()
	y.analysed = append(y.analysed, pass.Pkg.Name())
	y.mu.Unlock()
	for _, file := range pass.Files {
		var function types.Object
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				function = pass.TypesInfo.Defs[node.Name]
				if node.Name.Name == "Language" {
					y.report(pass, node, nil, pass.TypesInfo.FileVersions[file])
				}
			case *ast.GenDecl:
				if strings.Contains(node.Doc.Text(), "+marked") {
					pass.ExportObjectFact(pass.TypesInfo.Defs[node.Specs[0].(*ast.TypeSpec).Name], &marked{true})
				}
			case *ast.CallExpr:
				y.checkCall(pass, function, node)
			case *ast.CompositeLit:
				if named, ok := pass.TypesInfo.TypeOf(node).(*types.Named); ok && pass.ImportObjectFact(named.Obj(), new(marked)) {
					y.report(pass, node, nil, named.Obj().Name()+" is marked")
				}
			case *ast.Ident:
				if c, ok := pass.TypesInfo.Uses[node].(*types.Const); ok && strings.HasPrefix(c.Name(), "Show") {
					y.report(pass, node, c, c.Name()+" is "+c.Val().String())
				}
			}
		}
	}
	return nil, nil
}

func (y *toy) checkCall(pass *analysis.Pass, caller types.Object, call *ast.CallExpr) {
	var fact panics
	switch callee := typeutil.Callee(pass.TypesInfo, call).(type) {
	case *types.Builtin:
		if callee.Name() == "panic" {
			pass.ExportObjectFact(caller, &panics{caller.Name()})
		}
	case *types.Func:
		if pass.ImportObjectFact(callee.Origin(), &fact) {
			pass.ExportObjectFact(caller, &fact)
			y.report(pass, call, callee, "panics in "+fact.Through)
		}
	}
}

func (y *toy) report(pass *analysis.Pass, node ast.Node, cause types.Object, message string) {
	d := analysis.Diagnostic{Pos: node.Pos(), End: node.End(), Message: message + y.suffix}
	if cause != nil {
		d.Related = []analysis.RelatedInformation{{Pos: cause.Pos(), Message: "declared here"}}
	}
	d.SuggestedFixes = []analysis.SuggestedFix{{Message: "remove", TextEdits: []analysis.TextEdit{{Pos: d.Pos, End: d.End}}}}
	pass.Report(d)
}

// An outcome is a result, with the names of the packages that were not taken from the cache.
type outcome struct {
	*driver.Result
	analysed []string
}

// runToy adds the toy, which takes SettingsKey as its suffix, to the analyzers of cfg.
func runToy(t *testing.T, cfg driver.Config) outcome {
	t.Helper()
	y := &toy{suffix: cfg.SettingsKey}
	cfg.Analyzers = append(slices.Clone(cfg.Analyzers), y.analyzer())
	result := mustRun(t, cfg)
	slices.Sort(y.analysed)
	return outcome{result, y.analysed}
}

func mustRun(t *testing.T, cfg driver.Config) *driver.Result {
	t.Helper()
	result, err := driver.Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantFindings expects a run without problems.
func wantFindings(t *testing.T, result *driver.Result, want ...string) {
	t.Helper()
	wantEqual(t, "problems", result.Problems, nil)
	wantEqual(t, "findings", spell(result), want)
}

func spell(result *driver.Result) []string {
	var lines []string
	for _, f := range result.Findings {
		line := fmt.Sprintf("%s:%d: %s", filepath.Base(f.Pos.Filename), f.Pos.Line, f.Message)
		for _, related := range f.Related {
			line += fmt.Sprintf(" (%s:%d)", filepath.Base(related.Pos.Filename), related.Pos.Line)
		}
		lines = append(lines, line)
	}
	return lines
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
