package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Scope says where a permission is needed. Where that is unknown, it is the narrowest.
type Scope uint8

// The scopes, from the narrowest.
const (
	// OneNamespace may be the operator's own.
	OneNamespace Scope = iota
	// Watched namespaces are those of the reconciled objects, in a program that can be limited to some.
	Watched
	Everywhere
)

// objectScope is that of the objects which the program handles.
func (p *Program) objectScope() Scope {
	if p.limited {
		return Watched
	}
	return Everywhere
}

func (p *Program) namespaceScope(namespaces []values.Value) Scope {
	if slices.ContainsFunc(namespaces, func(v values.Value) bool { return v.Sort == values.Received }) {
		return p.objectScope()
	}
	return OneNamespace
}

func (p *Program) writeScope(object *values.Node, env *values.Env) Scope {
	return p.namespaceScope(p.Field(p.Eval(object, env), kube.MetaNamespace))
}

// listScope is that of a live request for many objects.
func (p *Program) listScope(options []values.Value) Scope {
	if len(options) == 0 {
		return p.objectScope()
	}
	for _, option := range options {
		if option.Name == kube.InNamespace {
			return p.namespaceScope(p.Unbox(option))
		}
	}
	return OneNamespace
}

// cacheScope is that of a manager's informers.
func (p *Program) cacheScope(origins []origin) Scope {
	for _, o := range origins {
		if wireOf(o.maker) != kube.WireManager {
			return OneNamespace
		}
		byObject := p.Field(p.Field(p.arg(o.maker, 2), kube.ManagerCache), kube.CacheByObject)
		for _, entry := range byObject {
			if entry.Sort != values.Boxed && len(p.Field([]values.Value{entry}, kube.ByObjectSpaces)) > 0 {
				return OneNamespace
			}
		}
	}
	return p.objectScope()
}

// accessorScope is that of a generated or dynamic client, whose last accessor takes the namespace.
func (p *Program) accessorScope(clients []values.Value) (scope Scope) {
	for _, v := range clients {
		if v.Sort != values.Returned || len(v.Node.In) != 2 {
			continue
		}
		namespaces := p.arg(v, 1)
		if slices.Equal(namespaces, []values.Value{{Sort: values.Const}}) {
			return p.objectScope()
		}
		scope = max(scope, p.namespaceScope(namespaces))
	}
	return scope
}

// informerScope is that of a factory's informer.
func (p *Program) informerScope(informers []values.Value, kind Kind) Scope {
	scope := OneNamespace
	for _, n := range p.calls {
		if n.Call.Method == kube.ReplacesInformer {
			if kinds, _ := p.kinds(p.Eval(n.Arg(1), nil)); slices.Contains(kinds, kind) {
				return scope
			}
		}
	}
	for _, v := range p.lineage(informers) {
		if v.Node.Call.Method != "" || !kube.MakesInformers(v.Name) {
			continue
		}
		if wireOf(v) == kube.WireNamespaced || slices.ContainsFunc(p.arg(v, 3), func(option values.Value) bool {
			return option.Sort != values.Returned || wireOf(option) == kube.WireNamespaced
		}) && len(v.Node.In) > 3 {
			return OneNamespace
		}
		scope = Everywhere
	}
	return scope
}
