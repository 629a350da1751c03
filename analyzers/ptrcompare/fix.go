package ptrcompare

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/check/edit"
	"github.com/ctrlvet/ctrlvet/internal/check/finding"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// compareValues returns a fix that compares the values, and is safe for nil.
func compareValues(s *finding.Set, expr *ast.BinaryExpr) *analysis.SuggestedFix {
	t := s.TypesInfo.TypeOf(expr.X)
	// The untyped result of == may be needed as another boolean type.
	if _, named := s.TypesInfo.TypeOf(expr).(*types.Named); named || !types.Identical(t, s.TypesInfo.TypeOf(expr.Y)) {
		return nil
	}
	fix := edit.At(s.Pass, expr.Pos())
	var opening string
	between, function := ".Equal(", "Equal"
	if !hasEqualMethod(t) || !isPrimary(expr.X) {
		if function = equality(fix, t); function == "" {
			return nil
		}
		opening, between = function+"(", ","
	}
	if expr.Op == token.NEQ {
		opening = "!" + opening
	}
	// The operands stay untouched, with their comments and any fixes inside them.
	if opening != "" {
		fix.Insert(expr.Pos(), opening)
	}
	fix.ReplaceRange(expr.X.End(), expr.OpPos+token.Pos(len(expr.Op.String())), between)
	fix.Insert(expr.End(), ")")
	return fix.Done("Compare the values with " + function)
}

// hasEqualMethod reports whether t is a pointer to a time whose Equal is safe for nil.
func hasEqualMethod(t types.Type) bool {
	_, isPointer := types.Unalias(t).(*types.Pointer)
	return isPointer && (kube.TypeName(t) == kube.Time || kube.TypeName(t) == kube.MicroTime)
}

// equality returns the function that suits two values of type t, or "".
func equality(fix *edit.Fix, t types.Type) string {
	pointer, isPointer := types.Unalias(t).(*types.Pointer)
	switch parts := partsOf(t); {
	case isPointer && isFlat(pointer.Elem()) && fix.Since("go1.18") && fix.Available(kube.Ptr):
		return fix.Import(kube.Ptr, "ptr", "k8sptr") + "Equal"
	case !parts.manyForms:
		return fix.Import("reflect", "reflect") + "DeepEqual"
	case !parts.unexported && fix.Available(kube.Equality):
		return fix.Import(kube.Equality, "equality", "apiequality") + "Semantic.DeepEqual"
	}
	return ""
}

func isPrimary(e ast.Expr) bool {
	switch e.(type) {
	case *ast.UnaryExpr, *ast.StarExpr:
		return false
	}
	return true
}

// isFlat reports whether == on values of t compares no address.
func isFlat(t types.Type) bool {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if !isFlat(field.Type()) {
				return false
			}
		}
		return true
	}
	_, basic := t.Underlying().(*types.Basic)
	return basic
}

// parts says what a type holds that matters to deep equality.
type parts struct {
	// manyForms is for times and quantities, whose equal values can differ in their fields.
	manyForms bool
	// unexported is for the fields that make semantic equality panic.
	unexported bool
}

func partsOf(t types.Type) (p parts) {
	seen := map[types.Type]bool{}
	var visit func(t types.Type)
	visit = func(t types.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		if name := kube.TypeName(t); name == kube.Quantity || kube.IsValue(name) && strings.HasSuffix(name, "Time") {
			p.manyForms, p.unexported = true, p.unexported || name == "time.Time"
			return
		}
		switch t := t.Underlying().(type) {
		case interface{ Elem() types.Type }:
			visit(t.Elem())
		case *types.Interface:
			p.unexported = true // in whatever it holds
		case *types.Struct:
			for field := range t.Fields() {
				p.unexported = p.unexported || !field.Exported()
				visit(field.Type())
			}
		}
	}
	visit(t)
	return p
}
