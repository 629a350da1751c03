package calls

import (
	"cmp"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// An Implementer is a type that is converted to an own interface.
type Implementer struct {
	// Name is that of the type, or of what it points to.
	Name    string
	Pointer bool
	// Type is nil for one that an import has passed on. Methods then has its summaries, encoded.
	Type    types.Type
	Methods map[string][]byte

	decoded map[string]*summary.Summary
}

// Imports is what the direct imports know. Hosts pass no facts of indirect ones.
type Imports struct {
	// Own has the paths of those that are the user's.
	Own map[string]bool
	// Implementers are by the name of the interface.
	Implementers map[string][]*Implementer
	// Generated reports whether a type of this package or of an import is, as mocks and clients are.
	Generated func(*types.TypeName) bool
}

type conversions struct {
	imports Imports
	// implementers are by the name of the interface, and named by their own.
	implementers map[string][]*Implementer
	named        map[implementerKey]*Implementer
	// asserted are the interfaces whose values also come from types out of sight.
	asserted       map[string]bool
	mentionedTypes map[string]*types.Interface
}

type implementerKey struct {
	name    string
	pointer bool
}

func newConversions(imports Imports) conversions {
	c := conversions{imports: imports, implementers: map[string][]*Implementer{}, named: map[implementerKey]*Implementer{}, asserted: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(imports.Implementers)) {
		for _, imported := range imports.Implementers[name] {
			key := implementerKey{imported.Name, imported.Pointer}
			if c.named[key] == nil {
				c.named[key] = &Implementer{Name: imported.Name, Pointer: imported.Pointer, Methods: map[string][]byte{}}
			}
			maps.Copy(c.named[key].Methods, imported.Methods)
			c.note(name, c.named[key])
		}
	}
	return c
}

func (c conversions) note(name string, i *Implementer) {
	if !slices.Contains(c.implementers[name], i) {
		c.implementers[name] = append(c.implementers[name], i)
	}
}

// interfaceName is the same for all instances of a generic one.
func interfaceName(t types.Type) string {
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		t = param.Constraint()
	}
	return cmp.Or(typeName(t), t.String())
}

// IsOwn reports whether this package or an own import declares an object.
func (x *Index) IsOwn(object types.Object) bool {
	return object.Pkg() == x.pkg.Pkg || object.Pkg() != nil && x.imports.Own[object.Pkg().Path()]
}

func (x *Index) isOwnInterface(t types.Type) bool {
	methods, ok := t.Underlying().(*types.Interface)
	return ok && slices.ContainsFunc(slices.Collect(methods.Methods()), func(method *types.Func) bool { return x.IsOwn(method) })
}

func (x *Index) convert(from, to types.Type) {
	if !x.isOwnInterface(to) {
		return
	}
	if i := x.implementer(from); i != nil {
		x.note(interfaceName(to), i)
	} else {
		x.asserted[interfaceName(to)] = true
	}
}

// implementer returns nil for a type whose methods tell nothing.
func (x *Index) implementer(t types.Type) *Implementer {
	pointer, isPointer := types.Unalias(t).(*types.Pointer)
	base := t
	if isPointer {
		base = pointer.Elem()
	}
	named, ok := types.Unalias(base).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || x.imports.Generated(named.Obj()) || x.isOwnInterface(t) {
		return nil
	}
	key := implementerKey{typeName(t), isPointer}
	if x.named[key] == nil {
		x.named[key] = &Implementer{Name: key.name, Pointer: isPointer}
	}
	x.named[key].Type = cmp.Or(x.named[key].Type, t)
	return x.named[key]
}

// Named returns the implementer with a value's dynamic type, or nil.
func (x *Index) Named(t *summary.Type) *Implementer {
	return x.named[implementerKey{t.Name, t.Is(summary.Pointer)}]
}

// Implementers lists the types that the package and its imports convert to an interface. Importers may
// add to one that they can name or are handed, so then the list is not complete.
func (x *Index) Implementers(t types.Type) (found []*Implementer, complete bool) {
	name := interfaceName(t)
	named, _ := types.Unalias(t).(*types.Named)
	isPrivate := named != nil && named.Obj().Pkg() == x.pkg.Pkg && (x.pkg.Pkg.Name() == "main" || !named.Obj().Exported() && (!x.Mentions(name) || hasPrivateMethod(named)))
	return x.implementers[name], isPrivate && !x.asserted[name]
}

func hasPrivateMethod(t types.Type) bool {
	return slices.ContainsFunc(slices.Collect(t.Underlying().(*types.Interface).Methods()), func(method *types.Func) bool { return !method.Exported() })
}

// Method returns what a call of an interface's method runs for an implementer.
func (x *Index) Method(i *Implementer, method *types.Func) (Target, bool) {
	if i.Type == nil {
		s, ok := i.decoded[method.Name()]
		if !ok {
			if decoded, err := summary.Decode(i.Methods[method.Name()]); err == nil {
				s = decoded
			}
			if i.decoded == nil {
				i.decoded = map[string]*summary.Summary{}
			}
			i.decoded[method.Name()] = s
		}
		return Target{Summary: s, Name: method.Name()}, s != nil
	}
	selection := x.pkg.Prog.MethodSets.MethodSet(i.Type).Lookup(method.Pkg(), method.Name())
	// A library's method that an own struct embeds is best known by its signature.
	if selection == nil || len(selection.Index()) > 1 && !x.IsOwn(selection.Obj()) {
		return Target{}, false
	}
	target := Target{Method: selection.Obj().(*types.Func), Receiver: i.Type}
	if !types.IsInterface(i.Type) {
		if target.Code = x.pkg.Prog.MethodValue(selection); target.Code == nil && len(selection.Index()) == 1 {
			target.Code = x.pkg.Prog.FuncValue(target.Method.Origin()) // its receiver has type parameters
		}
	}
	return target, target.Code != nil || types.IsInterface(i.Type)
}

// Passed lists, by interface, the implementers that importers can meet. summarise encodes a method, or returns nil.
func (x *Index) Passed(summarise func(Target) []byte) map[string][]Implementer {
	passed := map[string][]Implementer{}
	for _, name := range slices.Sorted(maps.Keys(x.implementers)) {
		if !x.Mentions(name) {
			continue
		}
		for _, i := range x.implementers[name] {
			stored := Implementer{Name: i.Name, Pointer: i.Pointer, Methods: i.Methods}
			if i.Type != nil {
				stored.Methods = x.methodsOf(i, x.mentionedTypes[name], summarise)
			}
			passed[name] = append(passed[name], stored)
		}
	}
	return passed
}

func (x *Index) methodsOf(i *Implementer, declared *types.Interface, summarise func(Target) []byte) map[string][]byte {
	methods := map[string][]byte{}
	for method := range declared.Methods() {
		if target, ok := x.Method(i, method); ok && method.Exported() && x.IsOwn(method) && target.Code != nil {
			if data := summarise(target); data != nil {
				methods[method.Name()] = data
			}
		}
	}
	return methods
}

// Mentions reports whether the package's exported declarations lead to the named interface.
func (x *Index) Mentions(name string) bool {
	if x.mentionedTypes == nil {
		x.mentionedTypes = map[string]*types.Interface{}
		seen := map[types.Type]bool{}
		for _, member := range x.pkg.Members {
			if object := member.Object(); object != nil && object.Exported() {
				x.mention(object.Type(), seen)
			}
		}
	}
	return x.mentionedTypes[name] != nil
}

func (x *Index) mention(t types.Type, seen map[types.Type]bool) {
	if t = types.Unalias(t); seen[t] {
		return
	}
	seen[t] = true
	var parts []types.Object
	switch t := t.(type) {
	case *types.Named:
		if declared, ok := t.Underlying().(*types.Interface); ok {
			x.mentionedTypes[interfaceName(t)] = declared
		}
		if t.Obj().Pkg() == x.pkg.Pkg {
			x.mention(t.Origin().Underlying(), seen)
			parts = exported(t.Origin().Methods())
		}
	case *types.Interface:
		parts = exported(t.Methods())
	case *types.Struct:
		parts = exported(t.Fields())
	case *types.Signature:
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			parts = append(parts, v)
		}
	case interface{ Elem() types.Type }:
		x.mention(t.Elem(), seen)
	}
	for _, part := range parts {
		x.mention(part.Type(), seen)
	}
}

func exported[O types.Object](all func(func(O) bool)) (found []types.Object) {
	for object := range all {
		if object.Exported() {
			found = append(found, object)
		}
	}
	return found
}

// Implements reports whether a method is that of an interface of its own package.
func (x *Index) Implements(method *ssa.Function) bool {
	receiver := method.Signature.Recv().Type()
	if _, isPointer := types.Unalias(receiver).(*types.Pointer); !isPointer {
		receiver = types.NewPointer(receiver)
	}
	return slices.ContainsFunc(x.interfaces[method.Name()], func(declared *types.Interface) bool { return types.Implements(receiver, declared) })
}

func interfacesByMethod(pkg *ssa.Package) map[string][]*types.Interface {
	byMethod := map[string][]*types.Interface{}
	for _, member := range pkg.Members {
		declared, ok := member.Type().Underlying().(*types.Interface)
		if _, isType := member.(*ssa.Type); ok && isType && !ssautil.InTestFile(pkg.Prog.Fset, member.Pos()) {
			for method := range declared.ExplicitMethods() {
				byMethod[method.Name()] = append(byMethod[method.Name()], declared)
			}
		}
	}
	return byMethod
}
