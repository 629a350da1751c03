package flow

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

func (x *executor) step(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case ssa.Value:
		x.define(instr, x.evaluate(instr))
	case *ssa.If:
		x.branch(instr)
	case *ssa.Jump:
		x.jump(x.block.Succs[0], x.path)
	case *ssa.Store:
		x.store(instr)
	case *ssa.MapUpdate:
		x.Insert(x.value(instr.Map), x.value(instr.Key), x.value(instr.Value))
	case *ssa.Send:
		x.Acts()
		x.Keep(x.value(instr.X))
	case *ssa.Go:
		x.spawn(x.prepare(instr))
	case *ssa.Defer:
		call := x.prepare(instr)
		x.defers = append(x.defers, deferredCall{x.path, call})
		x.Emit(Deferred, call.operands()...)
	case *ssa.RunDefers:
		x.runDefers()
	case *ssa.Return:
		x.Emit(Returned, x.values(instr.Results)...)
	}
}

func (x *executor) values(operands []ssa.Value) []*Value {
	values := make([]*Value, len(operands))
	for i, operand := range operands {
		values[i] = x.value(operand)
	}
	return values
}

// static returns an operand that no instruction computes.
func (x *executor) static(operand ssa.Value) *Value {
	t := x.lib.Type(operand.Type())
	switch operand := operand.(type) {
	case *ssa.Const:
		v := x.literalValue(operand, t)
		if t.Is(summary.Map) {
			// All uses of a variable that is still nil have one constant, and so one cause.
			x.registers[operand] = &register{value: v}
		}
		return v
	case *ssa.Global:
		return x.global(operand.RelString(nil), t)
	case *ssa.Function:
		return x.add(&Value{Kind: summary.Closure, Type: t, target: new(calls.TargetOf(operand))})
	}
	return x.Unknown(t)
}

func (x *executor) literalValue(c *ssa.Const, t *Type) *Value {
	switch {
	case c.Value == nil:
		return x.Zero(t, x.Here(zeroText(x.instr, t), ""))
	case c.Value.Kind() == constant.Bool:
		return x.Bool(truth(constant.BoolVal(c.Value)))
	case c.Value.Kind() == constant.String:
		return x.String(constant.StringVal(c.Value))
	case t.Is(summary.Int) && c.Value.Kind() == constant.Int:
		const huge = 1 << 62 // leaves room for sums
		if n, exact := constant.Int64Val(c.Value); exact && -huge < n && n < huge {
			return x.Int(n)
		}
	}
	return x.share(sharedKey{text: c.Value.ExactString()}, func() *Value { return x.Unknown(t) })
}

// Texts of the trails of zero values. The subject is the name of the field, if any.
const (
	// Declared is the text where the zero value is a variable's first; go/ssa may not know its place.
	Declared = "it is declared here, without a value"
	// LeftOut is the text of the fields of a zero struct.
	LeftOut = "%s is left unset here"
)

func zeroText(user ssa.Instruction, t *Type) string {
	if !t.Nilable() {
		return LeftOut
	}
	switch user.(type) {
	case *ssa.Return:
		return "nil is returned here"
	case *ssa.Store:
		return "it is set to nil here"
	}
	return Declared
}

// pointer returns an operand that is about to be dereferenced.
func (x *executor) pointer(operand ssa.Value) *Value {
	v := x.value(operand)
	switch operand.(type) {
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Global, *ssa.FreeVar:
	default:
		x.Dereference(v)
	}
	return v
}

// Dereference records that the current path panics if v is nil.
func (f *Func) Dereference(v *Value) {
	if v.Kind != summary.Fresh && v.Kind != summary.Address && !v.NonNil {
		f.Emit(Deref, v)
	}
}

// Keep records that v is still used after the current statement.
func (f *Func) Keep(v *Value) {
	if !v.Type.Scalar() {
		f.Emit(Keep, v)
	}
}

func (x *executor) store(instr *ssa.Store) {
	place, v := x.pointer(instr.Addr), x.value(instr.Val)
	if place.Root().Kind == summary.Global {
		// Any call may change a package variable, so it holds no witness.
		x.Acts()
		x.Keep(v)
		v = x.wrap(summary.Blur, v, x.Now(), nil)
	}
	x.fillInOrder(instr.Addr, place)
	x.Store(place, v)
}

func (x *executor) evaluate(instr ssa.Value) *Value {
	t := x.lib.Type(instr.Type())
	switch instr := instr.(type) {
	case *ssa.Call:
		return x.perform(x.prepare(instr))
	case *ssa.Alloc:
		return x.allocate(instr, t)
	case *ssa.FieldAddr:
		return x.Address(x.pointer(instr.X), x.lib.Field(instr.X.Type(), instr.Field))
	case *ssa.Field:
		return x.narrow(x.Part(x.value(instr.X), x.lib.Field(instr.X.Type(), instr.Field)))
	case *ssa.IndexAddr:
		return x.address(x.walked(instr.X, instr.Index), selector{index: x.value(instr.Index)})
	case *ssa.Index:
		return x.part(x.value(instr.X), selector{index: x.value(instr.Index)})
	case *ssa.UnOp:
		return x.unary(instr, t)
	case *ssa.BinOp:
		return x.binary(instr, t)
	case *ssa.Extract:
		return x.typed(x.narrow(x.Part(x.value(instr.Tuple), Nth(instr.Index))), t)
	case *ssa.Lookup:
		v, present := x.Lookup(x.value(instr.X), x.value(instr.Index))
		return x.commaOk(instr.CommaOk, v, present)
	case *ssa.MakeMap:
		return x.MakeMap(t, bdd.False)
	case *ssa.MakeSlice:
		return x.makeSlice(t, x.value(instr.Len))
	case *ssa.MakeChan:
		return x.Something(t)
	case *ssa.MakeClosure:
		return x.closure(instr, t)
	case *ssa.MakeInterface:
		return x.lib.Boxed(x.Func, x.named(x.value(instr.X), instr), instr.X.Type(), instr.Type())
	case *ssa.ChangeInterface:
		return x.value(instr.X)
	case *ssa.ChangeType:
		return x.value(instr.X)
	case *ssa.Convert:
		return x.convert(x.value(instr.X), t)
	case *ssa.MultiConvert:
		return x.convert(x.value(instr.X), t)
	case *ssa.Slice:
		return x.slice(instr, t)
	case *ssa.TypeAssert:
		return x.assert(instr)
	case *ssa.Range:
		return x.value(instr.X)
	case *ssa.Next:
		return x.next(instr)
	case *ssa.Select:
		x.Acts()
		for _, state := range instr.States {
			if state.Send != nil {
				x.Keep(x.value(state.Send))
			}
		}
	}
	return x.Unknown(t)
}

// typed gives v its static type, where a summary or an interface has left that open.
func (f *Func) typed(v *Value, t *Type) *Value {
	if v.Type == nil && v.Kind != summary.Choice && v.Kind != summary.Record {
		v.Type = t
	}
	return v
}

// named gives a function, a slice or a scalar the named type whose methods an interface calls, which a conversion has left out.
func (x *executor) named(v *Value, box *ssa.MakeInterface) *Value {
	t := x.lib.Type(box.X.Type())
	methods, _ := box.Type().Underlying().(*types.Interface)
	switch {
	case methods == nil || methods.NumMethods() == 0 || t.Name == "" || v.Type.Named(t.Name) || !x.program.Calls().IsOwn(methods.Method(0)):
	case v.Kind == summary.Closure:
		renamed := *v
		renamed.Type = t
		return x.add(&renamed)
	case t.Is(summary.Slice):
		return x.Slice(t, v, x.Int(0))
	case t.Scalar():
		return x.Derive(Mixed, t, v)
	}
	return v
}

func (x *executor) commaOk(both bool, v *Value, ok Cond) *Value {
	if both {
		return x.Tuple(v, x.Bool(ok))
	}
	return v
}

func (x *executor) allocate(instr *ssa.Alloc, t *Type) *Value {
	v := x.Fresh(t, x.Zero(t.Element(), x.Here(zeroText(instr, t.Element()), "")))
	v.Source = instr
	if array, ok := instr.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Array); ok {
		if v.Args = append(v.Args, x.Int(array.Len())); instr.Comment != "slicelit" {
			v.Args[0].Trail = nil // a loop of more passes than are run may fill it
		}
	}
	return v
}

func (f *Func) makeSlice(t *Type, length *Value) *Value {
	v := f.Fresh(t, f.Unknown(selector{field: Content}.typeIn(t)))
	v.Args = append(v.Args, length)
	return v
}

func (x *executor) slice(instr *ssa.Slice, t *Type) *Value {
	v := x.value(instr.X)
	array, isArray := instr.X.(*ssa.Alloc)
	switch {
	case instr.High != nil && t.Is(summary.Slice) && (isArray && array.Comment == "makeslice" || x.value(instr.High) == x.Int(0)):
		return x.makeSlice(t, x.value(instr.High))
	case instr.Low != nil || instr.High != nil:
		if t.Is(summary.String) {
			return x.Derive(Mixed, t, v)
		}
		if instr.Low == nil {
			return x.Slice(t, v, x.Int(0))
		}
		return x.Slice(t, v, x.value(instr.Low))
	case isArray && (array.Comment == "slicelit" || array.Comment == "varargs"):
		v.Type = t
	}
	return v
}

func (x *executor) convert(v *Value, t *Type) *Value {
	if v.Type != nil && t != nil && v.Type.Shape == t.Shape {
		return v
	}
	return x.Derive(Mixed, t, v)
}

func (x *executor) unary(instr *ssa.UnOp, t *Type) *Value {
	switch instr.Op {
	case token.MUL:
		place := x.pointer(instr.X)
		if x.lib.Relies(place, instr) {
			x.Emit(Loaded, place)
		}
		return x.typed(x.Read(place), t)
	case token.NOT:
		return x.Bool(x.Holds(x.value(instr.X)).Not())
	case token.ARROW:
		x.Acts()
	}
	return x.Unknown(t)
}

func (x *executor) binary(instr *ssa.BinOp, t *Type) *Value {
	a, b := x.constant(x.value(instr.X)), x.constant(x.value(instr.Y))
	switch instr.Op {
	case token.EQL, token.NEQ:
		x.compare(a, b)
		if instr.Op == token.NEQ {
			return x.Bool(x.Equal(a, b).Not())
		}
		return x.Bool(x.Equal(a, b))
	case token.LSS:
		return x.Bool(x.Less(a, b))
	case token.GTR:
		return x.Bool(x.Less(b, a))
	case token.LEQ:
		return x.Bool(x.Less(b, a).Not())
	case token.GEQ:
		return x.Bool(x.Less(a, b).Not())
	}
	switch {
	case instr.Op == token.ADD && t.Is(summary.String):
		return x.share(sharedKey{kind: summary.Derived, text: Concat, a: a, b: b}, func() *Value { return x.Derive(Concat, t, a, b) })
	case instr.Op == token.ADD && b.Kind == summary.Const:
		return x.Plus(a, b.Int)
	case instr.Op == token.SUB && b.Kind == summary.Const:
		return x.Plus(a, -b.Int)
	case instr.Op == token.ADD:
		if total := x.totalLength(a, b); total != nil {
			return total
		}
	}
	return x.share(sharedKey{kind: summary.Derived, text: instr.Op.String(), a: a, b: b}, func() *Value { return x.Unknown(t) })
}

func (x *executor) compare(a, b *Value) {
	if a.Kind == summary.Zero && b.Kind != summary.Zero {
		a, b = b, a
	}
	e := x.Emit(Compared, a, b)
	if b.Kind == summary.Zero && a.Type.Is(summary.Pointer) {
		if x.nilTests == nil {
			x.nilTests = map[*Value][]*Event{}
		}
		for _, c := range x.Cases(a, x.path) {
			x.nilTests[c.Value] = append(x.nilTests[c.Value], e)
		}
	}
}

// NilTests returns the function's own comparisons of the pointer v with nil. v is their first argument, or a case of it.
func (f *Func) NilTests(v *Value) []*Event { return f.nilTests[v] }

func (x *executor) closure(instr *ssa.MakeClosure, t *Type) *Value {
	return x.add(&Value{Kind: summary.Closure, Type: t, Args: x.values(instr.Bindings), Cond: x.path, Trail: x.Here("", ""), target: new(calls.TargetOf(instr))})
}

// Is returns the condition under which the interface v holds the named concrete type.
func (f *Func) Is(v *Value, name string) Cond {
	return f.And(f.Nil(v).Not(), f.Equal(f.Part(v, TypeName), f.String(name)))
}

func (x *executor) assert(instr *ssa.TypeAssert) *Value {
	v, t := x.value(instr.X), x.lib.Type(instr.AssertedType)
	result := v
	if t.Scalar() || t.Is(summary.Map) || t.Is(summary.Slice) {
		// These behave by their shape, which a value from an interface lacks.
		if v.Type == nil || v.Type.Shape != t.Shape {
			result = x.share(sharedKey{kind: summary.Part, text: instr.AssertedType.String(), a: v}, func() *Value { return x.Derive(Mixed, t, v) })
		}
	}
	if !instr.CommaOk {
		if instr.Pos().IsValid() {
			x.EmitNote(Assert, t.Name, v)
		}
		return result
	}
	var ok Cond
	if t.Name != "" && !types.IsInterface(instr.AssertedType) {
		ok = x.Is(v, t.Name)
	} else {
		ok = x.And(x.Nil(v).Not(), x.Holds(x.Part(v, &Field{Name: "#is " + instr.AssertedType.String(), Type: boolType})))
	}
	x.EmitNote(Probed, t.Name, v, x.Bool(ok))
	return x.Tuple(x.Choice(ok, result, x.Zero(t, nil)), x.Bool(ok))
}

func (x *executor) next(instr *ssa.Next) *Value {
	m, results := x.value(instr.Iter), instr.Type().(*types.Tuple)
	more := x.Empty(m, x.Now()).Not()
	// A range that never repeats is no loop, and may lie in the header of the one around it.
	loops := x.regionOf[x.block.Index].header == x.block && instr.Iter.(ssa.Instruction).Block() != x.block
	if loops && x.loop != nil && x.loop.pass > 0 {
		more = x.Maybe()
	}
	if instr.IsString {
		return x.Tuple(x.Bool(more), x.Unknown(intType), x.Unknown(intType))
	}
	if loops && x.loop.Walks == nil {
		x.instr = instr.Iter.(ssa.Instruction)
		x.loop.Walks = x.lib.Walks(x.Func, m, true)
	}
	key := x.Mark(MapKey, x.lib.Type(results.At(1).Type()), nil, m)
	key.NonNil = false
	entry := x.Read(x.address(m, selector{index: key}))
	if x.literal(entry) != bdd.False {
		entry = x.Unknown(m.Type.Element()) // the entry exists, whatever a lookup would make of it
	}
	return x.Tuple(x.Bool(more), key, x.Part(entry, entryValue))
}
