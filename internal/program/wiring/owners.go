package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Reference is an owner reference that the program sets.
type Reference struct {
	Site
	// Child and Owner are zero where they are unknown.
	Child, Owner Kind
	// Controls and Plain are both false where it is unknown which it is.
	Controls, Plain bool
}

// A creation is a request that may create an object.
type creation struct {
	Site
	kind Kind
	// object gives the values of what is sent.
	object func() []values.Value
}

func (p *Program) noteCreation(r request, object int) {
	p.creations = append(p.creations, creation{r.Site, r.kind, func() []values.Value { return p.Eval(r.call.Arg(object), r.env) }})
}

func (p *Program) kindsOrUnknown(objects []values.Value) []Kind {
	kinds, open := p.kinds(objects)
	if open {
		return append(kinds, Kind{})
	}
	return kinds
}

func (p *Program) readReferences() {
	for _, n := range p.calls {
		switch n.Call.Wire {
		case kube.WireSetController, kube.WireSetOwner:
			p.readSetReference(n)
		case kube.WireControllerRef:
			p.needFinalizers(n, 1, func(*values.Env) bool { return true })
		case kube.NoWire:
			if n.Name != "" && p.Func(n.Name) == nil && n.Call.Interface == "" && kube.MaySetOwner(n.Name) {
				p.references = append(p.references, Reference{Site: siteOf(n)})
				p.readAppliedOwner(n)
			} else if n.Name == "" && n.Call.Scheme > 0 && slices.Contains(p.Eval(n.In[0], nil), values.Value{}) {
				// An unknown function that takes a scheme may well set one.
				p.references = append(p.references, Reference{Site: siteOf(n)})
			}
		}
	}
	for _, store := range p.Stores(kube.MetaOwners) {
		p.readStoredReferences(store)
	}
	for _, store := range p.Stores(kube.RefBlocks) {
		if slices.Equal(texts(p.Eval(store.In[1], nil)), []string{"true"}) {
			p.needNamedOwner(store, func(env *values.Env) (versions, kinds []values.Value) {
				references := p.Eval(store.In[0], env)
				return p.Field(references, kube.RefVersion), p.Field(references, kube.RefKind)
			})
		}
	}
}

func (p *Program) readSetReference(n *values.Node) {
	controls := n.Call.Wire == kube.WireSetController
	for _, c := range p.Contexts(n, func(env *values.Env) { p.kinds(p.Eval(n.Arg(2), env)) }) {
		owners, _ := p.kinds(p.Eval(n.Arg(1), c.Env))
		reference := Reference{Site: siteOf(c.Chain...), Controls: controls, Plain: !controls}
		if len(owners) == 1 {
			reference.Owner = owners[0]
		}
		for _, reference.Child = range p.kindsOrUnknown(p.Eval(n.Arg(2), c.Env)) {
			p.references = append(p.references, reference)
		}
	}
	for _, c := range p.Contexts(n, func(env *values.Env) { p.kinds(p.Eval(n.Arg(1), env)) }) {
		owners, _ := p.kinds(p.Eval(n.Arg(1), c.Env))
		for _, owner := range owners {
			if owner.Form == Typed {
				p.Uses = append(p.Uses, Use{siteOf(c.Chain...), owner, func() []values.Value { return p.Eval(n.Arg(3), c.Env) }})
			}
		}
	}
	p.needFinalizers(n, 1, func(env *values.Env) bool {
		// The scheme of another cluster's client shows where the object goes.
		for _, scheme := range p.Eval(n.Arg(3), env) {
			if wireOf(scheme) == kube.WireGetScheme && clusterOf(p.origins(p.Receivers(scheme.Node, scheme.Env), 0))&foreign != 0 {
				return false
			}
		}
		blocks := controls
		if len(n.In) > 4 {
			for _, option := range p.Eval(n.In[4], env) {
				blocks = wireOf(option) == kube.WireBlockDeletion && slices.Equal(texts(p.arg(option, 1)), []string{"true"})
			}
		}
		return blocks
	})
}

func (p *Program) needFinalizers(n *values.Node, owner int, blocks func(*values.Env) bool) {
	for _, c := range p.Contexts(n, func(env *values.Env) { p.kinds(p.Eval(n.Arg(owner), env)) }) {
		owners, _ := p.kinds(p.Eval(n.Arg(owner), c.Env))
		for _, kind := range owners {
			if blocks(c.Env) {
				p.needOwner(siteOf(c.Chain...), kind)
			}
		}
	}
}

func (p *Program) needOwner(site Site, owner Kind) {
	// A reference does not show which account sends it.
	if slices.ContainsFunc(p.otherAccounts, isConfigCopy) {
		return
	}
	p.need(request{Site: site, kind: owner}, Need{
		Subresource: "finalizers", Verbs: []string{"update"}, What: "an owner reference that blocks deletion", Effect: OwnerRefused,
		Scope: func() Scope { return OneNamespace },
	})
}

// needNamedOwner reads the owner that a hand-written reference names, by constants or by the kind of an object.
func (p *Program) needNamedOwner(at *values.Node, names func(*values.Env) (versions, kinds []values.Value)) {
	for _, c := range p.Contexts(at, func(env *values.Env) { names(env) }) {
		versions, kinds := names(c.Env)
		owners, _ := p.kinds(kinds)
		for _, pair := range combine(p.groupsOfVersions(versions), texts(kinds)) {
			owners = append(owners, Kind{Resource: p.catalog.OfKind(pair[0], pair[1])})
		}
		for _, owner := range owners {
			p.needOwner(siteOf(c.Chain...), owner)
		}
	}
}

// readAppliedOwner reads the references that are given to an apply configuration.
func (p *Program) readAppliedOwner(n *values.Node) {
	given := func(method string, env *values.Env) (all []values.Value) {
		for _, call := range p.accessors(p.Eval(n.Arg(1), env), method) {
			all = append(all, p.arg(call, 1)...)
		}
		return all
	}
	if slices.Equal(texts(given("WithBlockOwnerDeletion", nil)), []string{"true"}) {
		p.needNamedOwner(n, func(env *values.Env) (versions, kinds []values.Value) {
			return given("WithAPIVersion", env), given("WithKind", env)
		})
	}
}

// readNewOwners reads a write of an existing object, to which the same function gives other references.
func (p *Program) readNewOwners(r request) {
	object := r.call.Arg(2)
	if object.Op != inventory.OpBox || object.In[0].Op == inventory.OpObject && len(object.In[0].In) == 0 {
		return
	}
	if slices.ContainsFunc(r.call.Func.Effects, func(store *values.Node) bool {
		// References that are copied from another object are often the same ones.
		return store.Op == inventory.OpStore && store.Name == kube.MetaOwners && store.In[0] == object.In[0] && !isCopy(store.In[1])
	}) {
		p.need(r, Need{
			Verbs: []string{"delete"}, What: "changing an object's owner references", Effect: OwnerRefused,
			Scope: func() Scope { return p.writeScope(object, r.env) },
		})
	}
}

// isCopy reports whether references are read from an object, as a field or by its getter.
func isCopy(references *values.Node) bool {
	return references.Op == inventory.OpField || references.Op == inventory.OpResult && references.In[0].Call.Method != ""
}

// readStoredReferences reads what is put into the references of an object, or of metadata that a creation later uses.
func (p *Program) readStoredReferences(store *values.Node) {
	var children []Kind
	for _, c := range p.creations {
		if store.In[0].Op == inventory.OpObject {
			stores, _ := p.StoresTo(c.object(), kube.MetaOwners)
			if slices.ContainsFunc(stores, func(s values.Store) bool { return s.Node == store }) {
				children = addOnce(children, c.kind)
			}
		}
	}
	if len(children) == 0 {
		children = p.kindsOrUnknown(p.Eval(store.In[0], nil))
	}
	for _, v := range p.madeReferences(p.Eval(store.In[1], nil)) {
		reference := Reference{Site: siteOf(store)}
		switch {
		case wireOf(v) == kube.WireControllerRef:
			if reference.Controls = true; v.Node.Func == store.Func {
				reference.Site = siteOf(v.Node)
			}
		case v.Sort == values.Object:
			flags := p.Field([]values.Value{v}, kube.RefController)
			reference.Controls, reference.Plain = slices.Equal(texts(flags), []string{"true"}), !mayBeTrue(flags)
		}
		for _, reference.Child = range children {
			p.references = append(p.references, reference)
		}
	}
}

// madeReferences looks through the variables that references are copied into.
func (p *Program) madeReferences(references []values.Value) (made []values.Value) {
	queue := slices.Clone(references)
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		if v.Sort != values.Object || len(v.Node.In) == 0 || len(texts(p.Field([]values.Value{v}, kube.RefController))) > 0 {
			made = append(made, v)
			continue
		}
		for _, copied := range v.Node.In {
			queue = addOnce(queue, p.Eval(copied, v.Env)...)
		}
	}
	return made
}
