package model

import (
	"go/types"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// accessesObject reports whether the receiver of a status accessor is an object, and not a scope or a cache.
// The interfaces for conditions often have no other methods.
func (m modelled) accessesObject() bool {
	return m.Receiver != nil && (m.lib.Type(m.Receiver).Has(Object) || m.Args[0].Type.Has(Object) || strings.HasSuffix(m.Name(), kube.ConditionsField))
}

func (m modelled) statusGet() *flow.Value {
	if t := m.resultType(0); t.Is(summary.Pointer) {
		return m.accessed(t.Element())
	}
	return nil
}

func (m modelled) statusSet() *flow.Value {
	place := m.accessed(m.lib.Type(m.argType(1)))
	m.Store(place, m.Unknown(place.Type.Element()))
	return nil
}

// accessed returns the place in the status that an accessor's name tells of. The real field may be another, so all are blurred.
func (m modelled) accessed(t *flow.Type) *flow.Value {
	status := m.lib.statusBehind(m.Receiver)
	place := m.Address(m.Args[0], status)
	m.Havoc(place)
	if name := strings.TrimPrefix(m.Name()[len("Get"):], kube.StatusField); name != "" {
		return m.Address(place, &flow.Field{Name: name, Owner: status.Type, Type: t})
	}
	return place
}

// statusBehind returns the status field of whatever an interface holds. Its owner has the
// subresource if every kind in sight that has the interface's methods does.
func (l *Library) statusBehind(receiver types.Type) *flow.Field {
	if field := l.statuses[receiver]; field != nil {
		return field
	}
	owner := &flow.Type{Shape: summary.Struct, Traits: API | Object}
	with, without := 0, 0
	for _, pkg := range append([]*types.Package{l.pkg}, l.pkg.Imports()...) {
		for _, name := range pkg.Scope().Names() {
			kind, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			switch {
			case !ok || !kind.Exported() || types.IsInterface(kind.Type()) || !kube.IsObject(kind.Type()) || !hasMethodsOf(kind.Type(), receiver):
			case l.Type(kind.Type()).Has(StatusSubresource):
				with++
			default:
				without++
			}
		}
	}
	if with > 0 && without == 0 {
		owner.Traits |= StatusSubresource
	}
	l.statuses[receiver] = &flow.Field{Name: kube.StatusField, JSON: kube.StatusName, Owner: owner, Type: &flow.Type{Shape: summary.Struct, Traits: API}}
	return l.statuses[receiver]
}

// hasMethodsOf goes by names, since the signatures in a constraint may have type parameters.
func hasMethodsOf(kind, receiver types.Type) bool {
	methods, ok := receiver.Underlying().(*types.Interface)
	if !ok {
		return false
	}
	for method := range methods.Methods() {
		if found, _, _ := types.LookupFieldOrMethod(kind, true, method.Pkg(), method.Name()); found == nil {
			return false
		}
	}
	return true
}
