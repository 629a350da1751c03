// Package why says what the engine knows at one line, in the terms of its author.
package why

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/settings"
	"github.com/ctrlvet/ctrlvet/internal/base/suppress"
	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/kube/query"
)

// At returns an analyzer that reports one diagnostic if the line of the named file has code. Its message
// has the lines of the explanation.
func At(filename string, line int) *analysis.Analyzer {
	// A driver's cache tells analyzers apart by name.
	name := fmt.Sprintf("why%x", sha256.Sum256(fmt.Append(nil, filename, line)))
	return &analysis.Analyzer{Name: name, Doc: "explain one line", Requires: enginepass.Requires, Run: func(pass *analysis.Pass) (any, error) {
		for _, file := range pass.Files {
			x := &explainer{pass: pass, filename: filename, line: line}
			if pos := x.firstCode(file); pos.IsValid() {
				x.explain(file, pos)
				pass.Report(analysis.Diagnostic{Pos: pos, Message: x.text})
			}
		}
		return nil, nil
	}}
}

type explainer struct {
	query.Scope
	pass     *analysis.Pass
	filename string
	line     int
	text     string
	// said keeps the passes of a loop from repeating each other.
	said []string
}

func (x *explainer) onLine(pos token.Pos) bool {
	at := x.pass.Fset.Position(pos)
	return at.Line == x.line && at.Filename == x.filename
}

func (x *explainer) firstCode(file *ast.File) token.Pos {
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			if x.onLine(node.Pos()) {
				return node.Pos()
			}
		}
	}
	return token.NoPos
}

func (x *explainer) say(format string, args ...any) {
	if paragraph := fmt.Sprintf(format, args...) + "\n"; !slices.Contains(x.said, paragraph) {
		x.text, x.said = x.text+paragraph, append(x.said, paragraph)
	}
}

func (x *explainer) explain(file *ast.File, pos token.Pos) {
	executed := enginepass.Of(x.pass)
	x.Package = executed.Package
	executed.Each(func(f *flow.Func) {
		x.Func = f
		x.explainFunc(f)
	})
	for _, skip := range executed.Skipped() {
		if syntax := skip.Func.Syntax(); syntax.Pos() <= pos && pos < syntax.End() {
			x.say("%s was not checked: %v.", skip.Func.Name(), skip.Cause)
		}
	}
	if x.text == "" {
		x.say("Nothing that a check looks at runs on this line.")
	}
	if suppress.Hidden(x.pass.Fset, file, x.pass.Files, settings.Current()) {
		x.say("The file is generated, excluded or test code, so it gets no findings.")
	}
	for _, directive := range suppress.Directives(x.pass.Fset, file) {
		if directive.Covers(pos) {
			x.say("The directive at %s covers this line.", x.place(directive.Comment.Pos()))
		}
	}
}

func (x *explainer) explainFunc(f *flow.Func) {
	isOwn := false
	for instr := range ssautil.Instrs(f.SSA) {
		isOwn = isOwn || x.onLine(instr.Pos())
	}
	if isOwn {
		x.say("In %s, %s.", nameOf(f), callersText[f.Callers])
		if bound := boundText[f.Hears]; bound != "" {
			x.say("It is too costly to check in full, so %s.", bound)
		}
	}
	reached := false
	for _, e := range f.Events {
		switch {
		case x.onLine(ssautil.Pos(e.Instr)):
			reached = true
			x.explainEvent("", e)
		case e.Trail != nil && x.onLine(e.Trail.Innermost().Site.Pos):
			x.explainEvent(fmt.Sprintf("For the call in %s (%s): ", nameOf(f), x.place(ssautil.Pos(e.Instr))), e)
		}
	}
	if isOwn && !reached && !f.RanAll() {
		x.say("No path that was followed gets here: only the first passes of a loop are.")
	}
}

func nameOf(f *flow.Func) string {
	fn := f.SSA
	if fn.Parent() == nil {
		return fn.Name()
	}
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return "a function literal of " + fn.Name()
}

var callersText = map[flow.Callers]string{
	flow.Known:      "whose parameters are judged at each call",
	flow.Dispatched: "which is called through an interface of this package",
	flow.Anyone:     "whose callers are not known, so that its objects count as fetched",
}

var boundText = map[flow.Hearing]string{
	flow.Effects: "its loops run once, and of what its callees need only map writes count",
	flow.Nothing: "it is checked with its callees unknown",
}
