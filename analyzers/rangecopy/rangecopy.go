// Package rangecopy reports writes to copies of elements that nothing reads.
package rangecopy

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/check/rule"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

//go:embed doc.md
var doc string

// Analyzer is the rangecopy analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "rangecopy",
	Doc:      doc,
	Severity: rule.Error,
	Requires: enginepass.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, block := range f.SSA.Blocks {
		for _, instr := range block.Instrs {
			if variable, ok := instr.(*ssa.Alloc); ok && isElement(variable) {
				checkCopy(s, variable)
			}
		}
	}
}

func checkCopy(s *finding.Set, variable *ssa.Alloc) {
	c := callsOn(s.Func, variable)
	if c.keep {
		return
	}
	changes := fills(variable)
	maps.Copy(changes, c.changes)
	lost, read := flow.UnreadWrites(variable, changes)
	lost = slices.DeleteFunc(lost, func(writer ssa.Instruction) bool {
		_, isFill := writer.(*ssa.UnOp)
		return isFill || onlySetsBack(s.Func, writer)
	})
	var fix *analysis.SuggestedFix
	// Through a pointer, the other writes would reach the element too.
	if len(lost) > 0 && len(read) == 0 && !c.changeMore {
		fix = writeThrough(s, variable)
	}
	for _, writer := range lost {
		node := s.NodeAt(writer.Pos())
		subject := "what " + s.CallName(writer.Pos()) + " does to " + variable.Comment
		if _, isStore := writer.(*ssa.Store); isStore {
			target := assigned(s, writer)
			if target == nil {
				continue
			}
			node, subject = target, "the write to "+finding.Text(target)
		}
		s.Add(finding.Finding{
			Node: node, Fix: fix,
			Trace:   finding.Trace(nil).At(variable.Pos(), variable.Comment+" is a copy of the element").Into(c.trails[writer]),
			Message: fmt.Sprintf("%s is lost: %s is a copy of the element, and nothing reads it afterwards; write to the element", subject, variable.Comment),
		})
	}
}

// onlySetsBack reports whether an instruction only stores maps that the copy already shares with the element.
func onlySetsBack(f *flow.Func, writer ssa.Instruction) (does bool) {
	for _, e := range f.Events {
		if e.Instr == writer && e.Kind == flow.Write && model.WrittenMap(e) == nil {
			if does = model.SetsBack(f, e, e.Cond); !does {
				return false
			}
		}
	}
	return does
}

// assigned returns the left side of the statement that a store belongs to, or nil.
func assigned(s *finding.Set, store ssa.Instruction) ast.Expr {
	switch stmt := finding.Inside[ast.Stmt](s, store.Pos()).(type) {
	case *ast.IncDecStmt:
		return stmt.X
	case *ast.AssignStmt:
		for _, target := range stmt.Lhs {
			if store.Pos() < target.End() {
				return target
			}
		}
		return stmt.Lhs[0]
	}
	return nil
}

// isElement reports whether all that a named variable is ever given as a whole are elements of a collection.
func isElement(variable *ssa.Alloc) (is bool) {
	for _, user := range *variable.Referrers() {
		if store, ok := user.(*ssa.Store); ok && store.Addr == variable {
			if is = readsElement(store.Val); !is {
				return false
			}
		}
	}
	return is && variable.Pos().IsValid()
}

func readsElement(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		return inElement(v.X)
	case *ssa.Extract:
		return readsElement(v.Tuple)
	case *ssa.Parameter:
		return v.Parent().Synthetic == "range-over-func yield"
	case *ssa.Index, *ssa.Lookup, *ssa.Next:
		return true
	}
	return false
}

func inElement(address ssa.Value) bool {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return inElement(field.X)
	}
	_, ok := address.(*ssa.IndexAddr)
	return ok
}
