package ptrcompare

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/edit"
	"github.com/ctrlvet/ctrlvet/internal/finding"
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
	not := ""
	if expr.Op == token.NEQ {
		not = "!"
	}
	pointer, isPointer := types.Unalias(t).(*types.Pointer)
	name := kube.TypeName(t)
	var function string
	switch {
	case isPointer && name == kube.Time && isPrimary(expr.X):
		fix.Replace(expr, not+fix.Source(expr.X)+".Equal("+fix.Source(expr.Y)+")")
		return fix.Done("Compare the times with Equal")
	case isPointer && isFlat(pointer.Elem()) && fix.Since("go1.18") && fix.Available(kube.Ptr):
		function = fix.Import(kube.Ptr, "ptr", "k8sptr") + "Equal"
	case !holds(t, func(name string) bool { return name == kube.Quantity || strings.HasSuffix(name, "Time") }, 0):
		function = fix.Import("reflect", "reflect") + "DeepEqual"
	// Semantic equality panics on a plain time.Time.
	case fix.Available(kube.Equality) && !holds(t, func(name string) bool { return name == "time.Time" }, 0):
		function = fix.Import(kube.Equality, "equality", "apiequality") + "Semantic.DeepEqual"
	default:
		return nil
	}
	fix.Replace(expr, not+function+"("+fix.Source(expr.X)+", "+fix.Source(expr.Y)+")")
	return fix.Done("Compare the values with " + function)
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

// holds reports whether t has a part of a type with a matching name. It does not look inside plain values.
func holds(t types.Type, matches func(name string) bool, depth int) bool {
	const recursive = 12
	if name := kube.TypeName(t); matches(name) || kube.IsValue(name) || depth > recursive {
		return matches(name) || depth > recursive
	}
	switch t := t.Underlying().(type) {
	case interface{ Elem() types.Type }:
		return holds(t.Elem(), matches, depth+1)
	case *types.Struct:
		for field := range t.Fields() {
			if holds(field.Type(), matches, depth+1) {
				return true
			}
		}
	}
	return false
}
