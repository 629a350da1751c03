package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// An Index is a call of IndexField. The zero Kind and the empty Key are unknown.
type Index struct {
	Site
	Kind Kind
	Key  string
}

// A Lookup is a List by a field, which the manager's cache answers.
type Lookup Index

func (p *Program) readIndex(n *values.Node, object int) {
	read := func(env *values.Env) (kinds []Kind, keys []string) {
		kinds, open := p.kinds(p.Eval(n.Arg(object), env))
		if open {
			kinds = append(kinds, Kind{})
		}
		for _, key := range p.Eval(n.Arg(object+1), env) {
			if key.Sort != values.Const {
				key.Name = ""
			}
			keys = addOnce(keys, key.Name)
		}
		if len(keys) == 0 {
			keys = []string{""}
		}
		return kinds, keys
	}
	for _, c := range p.Contexts(n, func(env *values.Env) { read(env) }) {
		kinds, keys := read(c.Env)
		for _, kind := range kinds {
			for _, key := range keys {
				p.Indexes = append(p.Indexes, Index{siteOf(c.Chain...), kind, key})
			}
		}
	}
}

func (p *Program) readLookup(r request) {
	ofManager := !slices.ContainsFunc(r.origins, func(o origin) bool { return wireOf(o.maker) != kube.WireManager })
	if keys := p.fieldKeys(p.Eval(r.call.Arg(3), r.env)); len(keys) > 0 && ofManager && p.caching(r.origins, r.kind) == cached {
		for _, key := range keys {
			p.Lookups = append(p.Lookups, Lookup{r.Site, r.kind, key})
		}
	}
}

// fieldKeys returns the constant fields by which the options of a List select.
func (p *Program) fieldKeys(options []values.Value) (keys []string) {
	var selectors []values.Value
	for _, option := range options {
		switch one := []values.Value{option}; {
		case option.Sort != values.Boxed:
		case option.Name == kube.MatchingFields:
			selectors = append(selectors, p.Unbox(option)...)
		case option.Name+".FieldSelector" == kube.ListFieldSelector:
			selectors = append(selectors, p.Field(one, kube.ListFieldSelector)...)
		case option.Name+".Selector" == kube.FieldsSelector:
			selectors = append(selectors, p.Field(one, kube.FieldsSelector)...)
		}
	}
	fields := values.Keys(selectors)
	for _, selector := range selectors {
		if wireOf(selector) == kube.WireFieldTerm {
			fields = append(fields, p.arg(selector, 1)...)
		}
	}
	for _, field := range fields {
		if field.Sort == values.Const && field.Name != "" {
			keys = addOnce(keys, field.Name)
		}
	}
	return keys
}
