// Package ptrcompare reports pointers that are compared where their values were meant.
package ptrcompare

import (
	_ "embed" // for the doc
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/bdd"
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

// Analyzer is the ptrcompare analyzer.
var Analyzer = rule.New(rule.Rule{
	Name:     "ptrcompare",
	Doc:      doc,
	Severity: rule.Warning,
	Requires: engine.Requires,
	Run:      func(pass *analysis.Pass) { finding.Check(pass, check) },
})

func check(s *finding.Set, f *flow.Func) {
	for _, e := range f.Events {
		comparison, ok := e.Instr.(*ssa.BinOp)
		if e.Kind != flow.Compared || !ok || e.Args[1].Kind == summary.Zero {
			continue
		}
		var message string
		switch t := comparison.X.Type(); t.Underlying().(type) {
		case *types.Pointer:
			if meansValues(s, e, t) {
				message = "compares addresses, so equal values count as different; compare the values"
			}
		case *types.Struct:
			if field := pointerIn(engine.Of(s.Pass), t); field != "" && !slices.ContainsFunc(e.Args, func(v *flow.Value) bool { return isLiteral(f, v) }) {
				message = fmt.Sprintf("compares the pointer %s by address, so equal values count as different; use a semantic comparison", field)
			}
		}
		if message == "" {
			continue
		}
		if expr, ok := s.NodeAt(comparison.Pos()).(*ast.BinaryExpr); ok && expr.OpPos == comparison.Pos() {
			s.Add(finding.Finding{
				Pos: expr.OpPos, Node: expr, Message: finding.Text(expr) + " " + message, Fix: compareValues(s, expr),
				Trace: declarations(s, expr),
			})
		}
	}
}

func meansValues(s *finding.Set, e *flow.Event, t types.Type) bool {
	f, a, b := s.Func, e.Args[0], e.Args[1]
	bothSet := f.And(e.Cond, f.Or(f.Nil(a), f.Nil(b)).Not())
	if bothSet == bdd.False || a == b || hasIdentity(f, a, e.Cond) || hasIdentity(f, b, e.Cond) {
		return false
	}
	comparison := e.Instr.(*ssa.BinOp)
	sameField := apiField(s, comparison.X) != nil && apiField(s, comparison.X) == apiField(s, comparison.Y) ||
		model.OfAPI(a.Field()) && model.OfAPI(b.Field()) && a.Field().Name == b.Field().Name
	return (isPlainValue(t.Underlying().(*types.Pointer).Elem()) || sameField || isNew(comparison.X) || isNew(comparison.Y)) &&
		!comparesValuesNext(f, e, f.And(bothSet, f.Equal(a, b).Not()))
}

// apiField returns the field of an API struct that v is read from, or nil.
func apiField(s *finding.Set, v ssa.Value) *types.Var {
	if load, ok := v.(*ssa.UnOp); ok {
		if address, ok := load.X.(*ssa.FieldAddr); ok && engine.Of(s.Pass).Type(address.X.Type()).Has(model.API) {
			if fields, ok := kube.Named(address.X.Type()).Underlying().(*types.Struct); ok {
				return fields.Field(address.Field)
			}
		}
	}
	return nil
}

func isPlainValue(t types.Type) bool {
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return basic.Kind() != types.Byte && basic.Kind() != types.UnsafePointer && basic.Kind() != types.Uintptr
	}
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct && kube.IsValue(kube.TypeName(t))
}

// isNew reports whether v is made for this one comparison.
func isNew(v ssa.Value) bool {
	alloc, ok := v.(*ssa.Alloc)
	if !ok || alloc.Comment != "complit" && alloc.Comment != "new" {
		return false
	}
	uses := slices.DeleteFunc(slices.Clone(*alloc.Referrers()), func(user ssa.Instruction) bool { return user.Pos() > alloc.Pos() && isInitialiser(user, alloc) })
	return len(uses) == 1 && uses[0].Block() == alloc.Block()
}

func isInitialiser(user ssa.Instruction, alloc *ssa.Alloc) bool {
	store, isStore := user.(*ssa.Store)
	_, isField := user.(*ssa.FieldAddr)
	return isField || isStore && store.Addr == alloc
}

// hasIdentity reports whether v may be the address of a variable or an element, or a sentinel.
func hasIdentity(f *flow.Func, v *flow.Value, under flow.Cond) bool {
	return slices.ContainsFunc(f.Sources(v, under), func(c flow.Case) bool {
		variable, _ := c.Value.Source.(*ssa.Alloc)
		return c.Value.Kind == summary.Address || c.Value.Root().Kind == summary.Global && len(c.Value.Path()) == 0 || variable != nil && !isNew(variable) && c.Copy == nil
	})
}

// comparesValuesNext reports whether the comparison is only a shortcut before one of the values.
func comparesValuesNext(f *flow.Func, e *flow.Event, unequal flow.Cond) bool {
	var read [2]bool
	for _, next := range f.Events {
		if next.Time <= e.Time || next.Repeat != e.Repeat || !f.Overlap(next.Cond, unequal) {
			continue
		}
		switch next.Kind {
		case flow.Deref:
			for i, operand := range e.Args {
				read[i] = read[i] || sameValue(f, next.Args[0], operand, next.Cond)
			}
		case flow.Compared:
			if read[0] && read[1] && next.Args[1].Kind != summary.Zero && next.Args[1].Kind != summary.Const && reaches(f, next, e) {
				return true
			}
		case flow.Called:
			results := next.Call.Signature.Results()
			given := slices.Contains(next.Args, e.Args[0]) && slices.Contains(next.Args, e.Args[1])
			if results.Len() == 1 && (given || read[0] && read[1]) && next.Call.Result != nil &&
				(next.Call.Result.Type.Is(summary.Bool) || next.Call.Result.Type.Is(summary.Int)) {
				return true
			}
		}
	}
	return false
}

func sameValue(f *flow.Func, a, b *flow.Value, under flow.Cond) bool {
	return a == b || f.Only(a, under) != nil && f.Only(a, under) == f.Only(b, under)
}

// reaches reports whether a later comparison is of what the earlier one's pointers point to.
func reaches(f *flow.Func, later, earlier *flow.Event) bool {
	return slices.ContainsFunc(later.Args, func(operand *flow.Value) bool {
		return operand.Kind != summary.Part || slices.ContainsFunc(f.Cases(earlier.Args[0], later.Cond), func(c flow.Case) bool {
			return c.Value.Kind != summary.Part && c.Value.Kind != summary.Input || operand.Within(c.Value)
		})
	})
}

// pointerIn returns the name of a pointer field in the API struct t, or "".
func pointerIn(pkg *engine.Package, t types.Type) string {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || !pkg.Type(t).Has(model.API) {
		return ""
	}
	for field := range fields.Fields() {
		if _, isPointer := field.Type().Underlying().(*types.Pointer); isPointer && field.Exported() {
			return field.Name()
		}
		if inner := pointerIn(pkg, field.Type()); inner != "" && field.Exported() {
			return field.Name() + "." + inner
		}
	}
	return ""
}

// isLiteral reports whether the struct v is spelled out with no pointer set, which makes == exact.
func isLiteral(f *flow.Func, v *flow.Value) bool {
	literal := true
	f.Walk(v, v.Time, func(part *flow.Value) bool {
		literal = literal && (part.Kind == summary.Snapshot || part.Kind == summary.Zero || part.Type.Scalar())
		return literal && part.Kind == summary.Snapshot
	})
	return literal
}

// declarations shows where the operands are declared to be pointers.
func declarations(s *finding.Set, expr *ast.BinaryExpr) (trace finding.Trace) {
	for _, operand := range []ast.Expr{expr.X, expr.Y} {
		name, _ := ast.Unparen(operand).(*ast.Ident)
		if selector, ok := ast.Unparen(operand).(*ast.SelectorExpr); ok {
			name = selector.Sel
		}
		// Positions in other packages depend on how the driver loads them.
		if object := s.TypesInfo.Uses[name]; object != nil && object.Pkg() == s.Pkg {
			trace = trace.At(object.Pos(), fmt.Sprintf("%s has type %s", name.Name, types.TypeString(object.Type(), (*types.Package).Name)))
		}
	}
	return trace
}
