// Package rangecopy reports writes to copies of elements that nothing reads.
package rangecopy

import (
	_ "embed" // for the doc
	"fmt"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine"
	"github.com/ctrlvet/ctrlvet/internal/finding"
	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/rule"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

//go:embed doc.md
var doc string

// Analyzer is the rangecopy analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "rangecopy",
	Doc:      doc,
	Severity: rule.Error,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	judged := map[ssa.Instruction]bool{}
	for _, e := range f.Events {
		if e.Kind != flow.Write || judged[e.Instr] {
			continue
		}
		place := e.Args[0]
		variable, _ := place.Object().Source.(*ssa.Alloc)
		_, isCall := e.Instr.(*ssa.Call)
		if variable == nil || place == place.Object() && !isCall || place.Object().Type.Named(kube.Unstructured) || !isElement(variable) {
			continue
		}
		judged[e.Instr] = true
		if !flow.Unread(variable, e.Instr) || isCall && !onlyChanges(f, e) {
			continue
		}
		pos, writer := e.Instr.Pos(), "the write to "+variable.Comment+"."+finding.Spell(place.Path())
		if isCall {
			writer = "what " + s.CallName(pos) + " does to " + variable.Comment
		}
		s.Add(finding.Finding{
			Pos: pos, Cause: variable, Fix: writeThrough(s, variable.Pos()),
			Trace:   finding.Trace(nil).At(variable.Pos(), variable.Comment+" is a copy of the element").Into(e.Trail),
			Message: fmt.Sprintf("%s is lost: %s is a copy of the element, and nothing reads it afterwards; write to the element", writer, variable.Comment),
		})
	}
}

// isElement reports whether all that a variable is ever given as a whole are elements of a collection.
func isElement(variable *ssa.Alloc) (is bool) {
	for _, user := range *variable.Referrers() {
		if store, ok := user.(*ssa.Store); ok && store.Addr == variable {
			if is = readsElement(store.Val); !is {
				return false
			}
		}
	}
	return is
}

func readsElement(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		_, ok := v.X.(*ssa.IndexAddr)
		return ok
	case *ssa.Extract:
		return readsElement(v.Tuple)
	case *ssa.Index, *ssa.Lookup, *ssa.Next:
		return true
	}
	return false
}

// onlyChanges reports whether changing the copy is all that a call is for.
func onlyChanges(f *flow.Func, write *flow.Event) bool {
	if call := write.Instr.(*ssa.Call); len(*call.Referrers()) > 0 {
		return false
	}
	for _, e := range f.Events {
		if e.Instr != write.Instr || e.Repeat != write.Repeat {
			continue
		}
		switch e.Kind {
		case flow.Called:
			if e.Call.Summary != nil && e.Call.Summary.Acts {
				return false
			}
		case flow.Write:
			if object := e.Args[0].Object(); object != write.Args[0].Object() && object.Kind != summary.Fresh {
				return false
			}
		case flow.Havoc, flow.Keep, model.Requested:
			return false
		}
	}
	return true
}
