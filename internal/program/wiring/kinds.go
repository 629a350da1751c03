package wiring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/api"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Form says how an object is held. The cache keeps an informer for each.
type Form uint8

// The forms.
const (
	Typed Form = iota
	Unstructured
	MetadataOnly
	Applied
)

// A Kind is what a call works on.
type Kind struct {
	// Resource has no Plural if the Go type is known, and its group is not.
	api.Resource
	// Type is the Go type of one typed object.
	Type string
	Form Form
}

// kinds returns the kinds of the objects or lists, and whether there may be others.
func (p *Program) kinds(objects []values.Value) (kinds []Kind, open bool) {
	for _, v := range objects {
		var found []Kind
		switch {
		case v.Sort != values.Boxed && v.Sort != values.Object:
		case v.Name == strings.TrimSuffix(kube.OldSourceType, ".Type"):
			found, _ = p.kinds(p.Field([]values.Value{v}, kube.OldSourceType))
		case kube.IsUntyped(v.Name):
			found = p.untypedKinds(v)
		default:
			if path, kind := kube.AppliedKind(v.Name); kind != "" {
				found = []Kind{{Resource: p.catalog.OfApplied(path, kind), Form: Applied}}
			} else if kind, ok := p.typedKind(v.Name); ok {
				found = []Kind{kind}
			}
		}
		open = open || len(found) == 0 || found[0].Plural == ""
		kinds = addOnce(kinds, found...)
	}
	return kinds, open || len(objects) == 0
}

func (p *Program) typedKind(typeName string) (Kind, bool) {
	resource, item, ok := p.catalog.OfType(typeName)
	return Kind{Resource: resource, Type: item}, ok
}

// untypedKinds reads the kind that is set on an unstructured or metadata-only object.
func (p *Program) untypedKinds(v values.Value) (kinds []Kind) {
	form, objects := Unstructured, p.Unbox(v)
	if strings.HasPrefix(v.Name, kube.MetadataOnly) {
		form = MetadataOnly
	}
	var pairs [][2]string
	for _, object := range objects {
		one := []values.Value{object}
		for _, gvk := range p.Field(one, kube.MetaGVK) {
			pairs = append(pairs, p.groupAndName(gvk, kube.KindGroup, kube.KindKind)...)
		}
		pairs = append(pairs, combine(p.groupsOfVersions(p.Field(one, kube.MetaVersion)), texts(p.Field(one, kube.MetaKind)))...)
	}
	for _, pair := range pairs {
		if strings.HasSuffix(v.Name, "List") {
			pair[1] = strings.TrimSuffix(pair[1], "List")
		}
		kinds = addOnce(kinds, Kind{Resource: p.catalog.OfKind(pair[0], pair[1]), Form: form})
	}
	return kinds
}

// groupAndName reads a GroupVersionKind or a GroupVersionResource.
func (p *Program) groupAndName(v values.Value, groupField, nameField string) (pairs [][2]string) {
	switch one := []values.Value{v}; {
	case v.Sort == values.Object:
		for _, copied := range v.Node.In {
			for _, source := range p.Eval(copied, v.Env) {
				if source.Sort == values.Returned {
					pairs = append(pairs, p.groupAndName(source, groupField, nameField)...)
				}
			}
		}
		typed, _ := p.kinds(slices.DeleteFunc(p.Field(one, nameField), func(v values.Value) bool { return kube.IsUntyped(v.Name) }))
		for _, kind := range typed {
			if kind.Plural != "" {
				pairs = append(pairs, [2]string{kind.Group, kind.Kind})
			}
		}
		groups := p.Field(one, groupField)
		if len(groups) == 0 {
			groups = []values.Value{{Sort: values.Const}}
		}
		return append(pairs, combine(texts(groups), texts(p.Field(one, nameField)))...)
	case wireOf(v) == kube.WireWithKind:
		return combine(p.groups(p.arg(v, 0)), texts(p.arg(v, 1)))
	case wireOf(v) == kube.WireParseKind:
		return combine(p.groupsOfVersions(p.arg(v, 1)), texts(p.arg(v, 2)))
	}
	return nil
}

// combine gives nothing where it would have to guess which group goes with which name.
func combine(groups, names []string) (pairs [][2]string) {
	if len(groups) == 1 {
		for _, name := range names {
			if name != "" {
				pairs = append(pairs, [2]string{groups[0], name})
			}
		}
	}
	return pairs
}

// groups returns the groups of GroupVersions, or nothing unless all are known.
func (p *Program) groups(versions []values.Value) (groups []string) {
	for _, v := range versions {
		var found []string
		switch {
		case v.Sort == values.Library:
			if group, ok := p.catalog.GroupOf(v.Name[:strings.LastIndexByte(v.Name, '.')]); ok {
				found = []string{group}
			}
		case v.Sort == values.Object:
			named := p.Field([]values.Value{v}, v.Name+".Group")
			if found = texts(named); len(named) == 0 {
				found = []string{""}
			}
		}
		if len(found) == 0 {
			return nil
		}
		groups = addOnce(groups, found...)
	}
	return groups
}

func (p *Program) groupsOfVersions(apiVersions []values.Value) (groups []string) {
	for _, v := range apiVersions {
		var found []string
		if group, _, hasGroup := strings.Cut(v.Name, "/"); v.Sort == values.Const && hasGroup {
			found = []string{group}
		} else if v.Sort == values.Const {
			found = []string{""}
		} else if wireOf(v) == kube.WireGroupVersion {
			found = p.groups(p.arg(v, 0))
		}
		if len(found) == 0 {
			return nil
		}
		groups = addOnce(groups, found...)
	}
	return groups
}

// dynamicKinds finds the resource that was given to an accessor on the way to a dynamic client or generic informer.
func (p *Program) dynamicKinds(clients []values.Value) (kinds []Kind) {
	var accessors []values.Value
	p.Aside(func() { accessors = p.accessors(clients, "Resource", "ForResource") })
	for _, accessor := range accessors {
		for _, gvr := range p.arg(accessor, 1) {
			for _, pair := range p.groupAndName(gvr, kube.ResourceGroup, kube.ResourceName) {
				kinds = addOnce(kinds, Kind{Resource: p.catalog.OfPlural(pair[0], pair[1]), Form: Unstructured})
			}
		}
	}
	return kinds
}

// Name returns the kind as messages write it.
func (k Kind) Name() string { return cmp.Or(k.Kind, k.Plural) }
