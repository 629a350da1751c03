package nilmap

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// allocateFirst returns the fix that makes the map m before the write at pos. It changes only
// the paths that would panic, and the new map must reach all that would have had the old one.
func allocateFirst(s *finding.Set, m ast.Expr, pos token.Pos) *analysis.SuggestedFix {
	f, stmt := s.FuncAt(pos), edit.Listed(s.Enclosing(pos))
	if f == nil || stmt == nil || !edit.Pure(m) || !s.TypesInfo.Types[m].Assignable() || !unconditional(stmt) {
		return nil
	}
	operand, at := surelyWritten(f, pos)
	if operand == nil || !s.IsSoleHolder(m, operand, finding.Site{Func: f, Event: at}) {
		return nil
	}
	fix := edit.At(s.Pass, stmt.Pos())
	name := fix.Source(m)
	fix.Before(stmt, "if "+name+" == nil {", "\t"+name+" = "+fix.Type(s.TypesInfo.TypeOf(m))+"{}", "}")
	return fix.Done("Make " + name + " if it is nil")
}

// unconditional reports whether all of a statement runs at once, so that its operands can be evaluated before it.
func unconditional(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.AssignStmt, *ast.IncDecStmt, *ast.ExprStmt:
		for node := range ast.Preorder(stmt) {
			if binary, ok := node.(*ast.BinaryExpr); ok && (binary.Op == token.LAND || binary.Op == token.LOR) {
				return false
			}
		}
		return true
	}
	return false
}

// surelyWritten returns the one map to which the instruction at pos writes whenever it is nil, and the
// instruction's first event. A call that may write nothing would turn a nil map into an empty one.
func surelyWritten(f *flow.Func, pos token.Pos) (operand ssa.Value, first *flow.Event) {
	events := slices.DeleteFunc(f.Stretch(pos, pos+1).Events, func(e *flow.Event) bool { return e.Repeat })
	for _, e := range events {
		if update, ok := e.Instr.(*ssa.MapUpdate); ok {
			return update.Map, e
		}
		if e.Kind == flow.Called {
			first = e
		}
		if e.Kind != flow.MapWrite || first == nil || !f.Overlap(e.Cond, f.Nil(e.Args[0])) {
			continue
		}
		i := slices.Index(first.Args, e.Args[0])
		if i < 0 || operand != nil || first.Instr.(ssa.CallInstruction).Common().IsInvoke() || !e.Args[0].Type.Is(summary.Map) ||
			!f.Implies(f.And(first.Cond, f.Nil(e.Args[0])), e.Cond) || first.Call.Summary != nil && first.Call.Summary.Strays {
			return nil, nil
		}
		operand = first.Call.Instr.Common().Args[i]
	}
	return operand, first
}
