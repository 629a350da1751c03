package model

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

func (m modelled) listerGet() *flow.Value {
	t, name, ok := m.resultType(0), m.keyArgs(), m.Maybe()
	object := m.listed(t)
	m.When(ok, func() {
		m.Set(m.Address(object, Meta, NameField), name.name)
		m.Set(m.Address(object, Meta, namespaceField), name.namespace)
	})
	// A lister has no other error.
	err := m.Choice(ok, m.Zero(errorType, nil), m.notFound(Get, name, m.String(t.Name)))
	return m.Tuple(m.Choice(ok, object, m.failedNil()), err)
}

func (m modelled) storeGet() *flow.Value {
	t, exists := m.resultType(0), m.Maybe()
	return m.Tuple(m.Choice(exists, m.stored(t), m.Zero(t, nil)), m.Bool(exists), m.errorUnless(m.Or(exists, m.Maybe())))
}

// listed returns the origin of what a lister's method returns. That is the informer's own,
// unless the package wraps such listers, which is done to hand out copies.
func (m modelled) listed(t *flow.Type) *flow.Value {
	c := m.lib.callee(m.Callee)
	if !c.searched && m.SSA.Pkg != nil {
		c.searched, c.wrapped = true, isWrapped(m.SSA.Pkg.Pkg, m.Callee.(*types.Func))
	}
	if c.wrapped {
		return m.fetched(Fetched, t)
	}
	return m.stored(t)
}

// ownStore tags a store that the program has made, and so did not get from an informer.
const ownStore = "own store"

func (m modelled) newStore() *flow.Value { return m.Mark(ownStore, m.resultType(0), nil) }

// stored returns what is read from a store or lister.
func (m modelled) stored(t *flow.Type) *flow.Value {
	if m.Args[0].Marked(ownStore) {
		return m.Unknown(t)
	}
	return m.fetched(Cached, t)
}

// isWrapped reports whether a struct of the package holds a value of the method's interface, and is one by a method of its own.
func isWrapped(pkg *types.Package, method *types.Func) bool {
	lister := method.Signature().Recv().Type()
	if !types.IsInterface(lister) {
		return false
	}
	return slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool {
		declared, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok {
			return false
		}
		fields, ok := declared.Type().Underlying().(*types.Struct)
		if !ok || !slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool { return types.Identical(field.Type(), lister) }) {
			return false
		}
		own, _, _ := types.LookupFieldOrMethod(declared.Type(), true, pkg, method.Name())
		return own != method && types.AssignableTo(types.NewPointer(declared.Type()), lister)
	})
}

// addHandler can only fail once the informer has stopped, when nothing is set up any more.
func (m modelled) addHandler() *flow.Value {
	m.Acts()
	m.Havoc(m.Args...)
	return m.Tuple(m.Unknown(m.resultType(0)), m.Zero(errorType, nil))
}
