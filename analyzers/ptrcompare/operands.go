package ptrcompare

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/model"
	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// meansValues reports whether two pointers to elem stand for their values, and not for an identity.
func (c comparison) meansValues(elem types.Type) bool {
	if !c.bothSet(c.a, c.b) || c.hasIdentity(c.a, c.op.X) || c.hasIdentity(c.b, c.op.Y) {
		return false
	}
	return c.isPlainValue(elem) || c.sameField() || c.isNew(c.a) || c.isNew(c.b)
}

func (c comparison) bothSet(a, b *flow.Value) bool {
	return a != b && c.f.Overlap(c.Cond, c.f.Or(c.f.Nil(a), c.f.Nil(b)).Not())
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
	a, b := c.apiField(c.a, c.op.X), c.apiField(c.b, c.op.Y)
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

// isNew reports whether v has just been made, so that nothing else can be equal to it.
func (c comparison) isNew(v *flow.Value) bool {
	return v.Kind == summary.Fresh && !isVariable(v) && !c.isHandedOut(v)
}

func isVariable(v *flow.Value) bool {
	alloc, ok := v.Source.(*ssa.Alloc)
	return ok && alloc.Comment != "complit" && alloc.Comment != "new"
}

// isHandedOut reports whether anything before the comparison may have got hold of v.
func (c comparison) isHandedOut(v *flow.Value) bool {
	for _, e := range c.f.Events {
		if e.Time >= c.Time || e.Time < v.Time {
			continue
		}
		held := e.Args
		switch e.Kind {
		case flow.Write, flow.Foreign:
			held = []*flow.Value{c.f.Stored(e)}
		case flow.Called, flow.Keep, flow.Carried:
		default:
			continue
		}
		if slices.ContainsFunc(held, func(arg *flow.Value) bool { return c.mayBe(arg, v) }) {
			return true
		}
	}
	return c.mayBe(c.a, v) && c.mayBe(c.b, v)
}

func (c comparison) mayBe(v, wanted *flow.Value) bool {
	return slices.ContainsFunc(c.f.Sources(v, c.Cond), func(source flow.Case) bool { return source.Value == wanted && source.Copy == nil })
}

// hasIdentity reports whether an operand may be the address of a variable or an element, or a sentinel.
func (c comparison) hasIdentity(v *flow.Value, operand ssa.Value) bool {
	// An address that was put in an API struct is that field's value.
	if _, isRead := operand.(*ssa.UnOp); isRead && c.sameField() {
		return false
	}
	return slices.ContainsFunc(c.f.Sources(v, c.Cond), func(source flow.Case) bool {
		switch value := source.Value; {
		case source.Copy != nil:
			return false
		case value.Kind == summary.Fresh:
			return isVariable(value) || c.isHandedOut(value)
		default:
			return value.Kind == summary.Address || isGlobal(value)
		}
	})
}

func isGlobal(v *flow.Value) bool { return v.Root().Kind == summary.Global && len(v.Path()) == 0 }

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
		if field.Type.Is(summary.Pointer) && c.bothSet(x, y) {
			return field.Name
		}
		if inner := c.comparedPointer(declared.Type(), x, y); inner != "" {
			return field.Name + "." + inner
		}
	}
	return ""
}
