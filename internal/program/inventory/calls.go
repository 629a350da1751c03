package inventory

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

const packageInitializer = "package initializer"

// A callee is what is known of a call's target without following values.
type callee struct {
	// object is a function, a method or a library's variable; it is nil for a function value.
	object   types.Object
	static   *ssa.Function
	receiver ssa.Value
	args     []ssa.Value
}

func (l *lowerer) calleeOf(call *ssa.CallCommon) callee {
	c := callee{args: call.Args}
	if call.IsInvoke() {
		c.object, c.receiver = call.Method, call.Value
		return c
	}
	switch v := call.Value.(type) {
	case *ssa.Function:
		c.object, c.static = v.Object(), v
		if v.Signature.Recv() != nil {
			c.receiver, c.args = call.Args[0], call.Args[1:]
		}
	case *ssa.UnOp:
		if g, ok := v.X.(*ssa.Global); ok && g.Object() != nil && !l.isOwn(g.Object()) {
			c.object = g.Object()
		}
	}
	return c
}

func (c callee) wire() (kube.Wire, string) {
	switch {
	case c.object == nil:
		return kube.NoWire, ""
	case c.receiver == nil:
		return kube.WireOf(c.object, nil)
	}
	return kube.WireOf(c.object, c.receiver.Type())
}

// callEffect lowers a call that can matter even if its result does not.
func (l *lowerer) callEffect(instr ssa.CallInstruction) {
	call, fn := instr.Common(), instr.Parent()
	if _, builtin := call.Value.(*ssa.Builtin); builtin {
		return
	}
	c := l.calleeOf(call)
	if c.static != nil && c.static.Synthetic == packageInitializer {
		addOnce(&l.funcOf(fn).Mentions, funcName(c.static))
		return
	}
	if method, ok := c.object.(*types.Func); ok && c.receiver != nil && len(c.args) == 1 && kube.FieldSetBy(method) != "" {
		l.storeField(instr, c.receiver, kube.FieldSetBy(method), l.value(c.args[0]))
		return
	}
	wire, _ := c.wire()
	if wire == kube.WireRegister {
		l.store(instr, c.receiver, func() Ref { return l.value(c.args[0]) })
		return
	}
	if wire == kube.WireRequest && c.object.Name() == "Get" && len(c.args) > 2 {
		// The object takes the key's namespace.
		if boxed, ok := c.args[2].(*ssa.MakeInterface); ok {
			l.storeField(instr, boxed.X, kube.MetaNamespace, l.add(fn, Node{Op: OpField, Name: kube.KeyNamespace, In: []Ref{l.value(c.args[1])}}))
		}
	}
	own := c.object == nil || l.isOwn(c.object)
	for _, arg := range c.args {
		l.noteAddress(instr, arg, own)
	}
	takesSetup := slices.ContainsFunc(c.args, func(arg ssa.Value) bool { return kube.TypeName(arg.Type()) == kube.Scheme })
	if own || call.IsInvoke() && !isIgnored(call.Value.Type()) || takesSetup || wire != kube.NoWire && wire < kube.WireWithKind || kube.MaySetOwner(c.object.Name()) {
		ref := l.call(instr)
		l.funcOf(fn).Effects = append(l.funcOf(fn).Effects, ref)
	}
}

// isIgnored reports whether calls through an interface are too common to record, and lead to no request.
func isIgnored(t types.Type) bool {
	return !followed(t) || kube.IsObject(t) && kube.IsCore(kube.TypeName(t))
}

// noteAddress makes a variable unknown whose address a callee may write through, as a flag's is.
func (l *lowerer) noteAddress(instr ssa.Instruction, arg ssa.Value, own bool) {
	if boxed, ok := arg.(*ssa.MakeInterface); ok {
		arg = boxed.X
	}
	switch arg.(type) {
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.Global, *ssa.FreeVar:
		pointer, ok := arg.Type().Underlying().(*types.Pointer)
		if !ok {
			return
		}
		if _, isSlice := pointer.Elem().Underlying().(*types.Slice); isSlice || own {
			l.noteStatus(arg)
		}
		if !isStruct(pointer.Elem()) {
			l.store(instr, arg, func() Ref { return Unknown })
		}
	}
}

func (l *lowerer) result(call *ssa.Call, index int) Ref {
	fn := call.Parent()
	union := func(values ...ssa.Value) Ref {
		var in []Ref
		for _, v := range values {
			in = append(in, l.value(v))
		}
		return l.add(fn, Node{Op: OpUnion, In: in})
	}
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		if builtin.Name() == "append" {
			return union(call.Call.Args...)
		}
		return Unknown
	}
	c := l.calleeOf(&call.Call)
	wire, _ := c.wire()
	switch {
	case index > 0:
	case wire == kube.WireSameAsFirst:
		return l.value(c.args[0])
	case wire == kube.WireSameAsOwner:
		return l.value(c.receiver)
	case wire == kube.WireAllArguments:
		return union(c.args...)
	case wire == kube.WireKeysOfMapping:
		return l.add(fn, Node{Op: OpKeys, In: []Ref{l.value(c.args[0])}})
	case wire == kube.WireObjectKey:
		key := l.add(fn, Node{Op: OpObject})
		namespace := l.add(fn, Node{Op: OpField, Name: kube.MetaNamespace, In: []Ref{l.value(c.args[0])}})
		l.effect(fn, Node{Op: OpStore, Name: kube.KeyNamespace, In: []Ref{key, namespace}})
		return key
	case wire == kube.WireKindOf:
		// The object stands for the name of its kind.
		gvk := l.add(fn, Node{Op: OpObject})
		l.effect(fn, Node{Op: OpStore, Name: kube.KindKind, In: []Ref{gvk, l.value(c.args[0])}})
		return gvk
	case wire == kube.WireNamespaceOf:
		return l.add(fn, Node{Op: OpField, Name: kube.MetaNamespace, In: []Ref{l.value(c.receiver)}})
	}
	// Text from a library, such as a formatted name, says nothing.
	if _, basic := call.Type().Underlying().(*types.Basic); basic && wire == kube.NoWire && c.object != nil && !l.isOwn(c.object) {
		return Unknown
	}
	return l.add(fn, Node{Op: OpResult, Index: int32(index), In: []Ref{l.call(call)}})
}

func (l *lowerer) call(instr ssa.CallInstruction) Ref {
	if ref, ok := l.calls[instr]; ok {
		return ref
	}
	common, fn := instr.Common(), instr.Parent()
	c, details := l.calleeOf(common), &Call{}
	n := Node{Op: OpCall, Call: details, In: []Ref{Nothing}}
	if node := l.syntax.calls[common.Pos()]; node != nil {
		n.At = l.span(calleeStart(node), node.End())
	}
	// The operands may lead back here, through a loop.
	ref := l.add(fn, n)
	l.calls[instr] = ref

	switch {
	case c.static != nil:
		n.Name = funcName(c.static)
	case c.object != nil:
		n.Name = kube.Name(c.object)
	default:
		n.In[0] = l.value(common.Value)
	}
	if c.receiver != nil {
		details.Method, n.In[0] = c.object.Name(), l.narrowed(c.receiver, instr.Block())
	}
	if common.IsInvoke() {
		details.Interface = l.interfaceOf(common.Value.Type())
		if typeParamOf(common.Value.Type()) != nil {
			n.In[0] = l.add(fn, Node{Op: OpBoxAs, In: []Ref{l.typeValue(fn, common.Value.Type()), n.In[0]}})
		}
	}
	details.Wire, details.Kind = c.wire()
	for _, arg := range c.args {
		n.In = append(n.In, l.narrowed(arg, instr.Block()))
		switch name := kube.TypeName(arg.Type()); {
		case name == kube.RESTConfig && details.Config == 0:
			details.Config = int8(len(n.In))
		case name == kube.Scheme && details.Scheme == 0:
			details.Scheme = int8(len(n.In))
			details.InKinds = c.object != nil && l.declaresKinds(c.object.Pkg())
		}
	}
	if c.static != nil {
		for _, argument := range c.static.TypeArgs() {
			n.In = append(n.In, l.typeValue(fn, argument))
			l.noteBoxed(fn, argument)
		}
	}
	for _, g := range l.guardsOf(instr.Block()) {
		details.Guards = append(details.Guards, g.node)
	}
	if c.object == nil || details.Wire != kube.NoWire || l.isOwn(c.object) {
		details.Switches, details.ExpectsRefusal = switchesOf(instr.Block()), instr.Value() != nil && l.isTestedForRefusal(instr.Value())
		details.Subcommand = subcommandOf(instr.Block())
	}
	n.Func = l.funcs[fn]
	l.code.Nodes[ref] = n
	return ref
}

func (l *lowerer) isTestedForRefusal(result ssa.Value) bool {
	return slices.ContainsFunc(*result.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.Extract:
			return l.isTestedForRefusal(use)
		case *ssa.Call:
			callee := use.Call.StaticCallee()
			return callee != nil && kube.WireNamed(funcName(callee)) == kube.WireIsForbidden
		}
		return false
	})
}
