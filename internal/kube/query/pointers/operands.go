package pointers

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

// meansValues reports whether two pointers to elem stand for their values, and not for an identity.
func (c comparison) meansValues(elem types.Type) bool {
	if !c.mayDiffer(c.a, c.b) || c.hasIdentity(c.a, c.x, c.b) || c.hasIdentity(c.b, c.y, c.a) {
		return false
	}
	return c.isPlainValue(elem) && !isHandle(c.x.Type()) && !isHandle(c.y.Type()) || c.sameField() || c.isNew(c.a) || c.isNew(c.b)
}

// mayDiffer reports whether two pointers can be different addresses here, with neither nil.
func (c comparison) mayDiffer(a, b *flow.Value) bool {
	f := c.f
	return f.Overlap(f.And(c.Cond, f.Or(f.Nil(a), f.Nil(b)).Not()), f.Equal(a, b).Not())
}

func (c comparison) isPlainValue(t types.Type) bool {
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		// A *byte is mostly a place in a buffer.
		return underlying.Name() != "byte" && underlying.Kind() != types.UnsafePointer && underlying.Kind() != types.Uintptr
	case *types.Struct:
		return kube.IsValue(kube.TypeName(t))
	}
	return c.pkg.Type(t).Scalar()
}

// sameField reports whether the operands are one field of two API structs.
func (c comparison) sameField() bool {
	a, b := c.apiField(c.a, c.x), c.apiField(c.b, c.y)
	return a != "" && a == b
}

// apiField returns the name of the field of an API struct that an operand is read from, or "".
func (c comparison) apiField(v *flow.Value, operand ssa.Value) string {
	if load, ok := operand.(*ssa.UnOp); ok {
		operand = load.X
	}
	var owner types.Type
	var index int
	switch operand := operand.(type) {
	case *ssa.FieldAddr:
		owner, index = operand.X.Type(), operand.Field
	case *ssa.Field:
		owner, index = operand.X.Type(), operand.Field
	}
	if named := kube.Named(owner); named != nil && c.pkg.Type(named).Has(model.API) {
		if fields, ok := named.Underlying().(*types.Struct); ok && fields.Field(index).Exported() {
			return fields.Field(index).Name()
		}
		return ""
	}
	for _, source := range c.f.Sources(v, c.Cond) {
		if model.OfAPI(source.Value.Field()) {
			return source.Value.Field().Name
		}
	}
	return ""
}

// comparedPointer returns the name of a pointer that may be set in both of two API structs, or "".
func (c comparison) comparedPointer(t types.Type, a, b *flow.Value) string {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || !c.pkg.Type(t).Has(model.API) || isGlobal(a) || isGlobal(b) {
		return ""
	}
	for i := range fields.NumFields() {
		declared, field := fields.Field(i), c.pkg.Field(t, i)
		if !declared.Exported() {
			continue
		}
		x, y := c.f.Part(a, field), c.f.Part(b, field)
		if field.Type.Is(summary.Pointer) && c.mayDiffer(x, y) {
			return field.Name
		}
		if inner := c.comparedPointer(declared.Type(), x, y); inner != "" {
			return field.Name + "." + inner
		}
	}
	return ""
}
