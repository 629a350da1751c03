package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Controller is one use of the builder.
type Controller struct {
	Watches []Watch
	// Filters are the places of the generation predicates that apply to all its watches but the raw ones.
	Filters []values.Place
	// Open says that it may have watches that are not in sight.
	Open bool

	reconcilers []values.Value
}

// A Watch is one source of a controller's events.
type Watch struct {
	Site
	// Kind is zero if it is unknown.
	Kind Kind
	// Wire is WireFor, WireOwns, WireWatches or WireSource.
	Wire       kube.Wire
	EveryOwner bool
	// Filters are the places of its own generation predicates.
	Filters []values.Place
}

// builders returns the calls that started the builder on which a method is called.
func (p *Program) builders(call *values.Node, env *values.Env) []values.Value {
	return slices.DeleteFunc(p.lineage(p.Eval(call.In[0], env)), func(v values.Value) bool { return wireOf(v) != kube.WireBuilder })
}

func (p *Program) builderManagers(call *values.Node, env *values.Env) (managers []values.Value) {
	for _, start := range p.builders(call, env) {
		managers = addOnce(managers, p.arg(start, 1)...)
	}
	if len(managers) == 0 || slices.Contains(managers, values.Value{}) {
		if len(p.managers) == 1 {
			return p.managers
		}
		return []values.Value{{}}
	}
	return managers
}

func (p *Program) readControllers() {
	byStart := map[*values.Node]*Controller{}
	allOpen := false
	for _, n := range p.calls {
		if n.Call.Wire < kube.WireFor || n.Call.Wire > kube.WireComplete {
			continue
		}
		starts := p.builders(n, nil)
		allOpen = allOpen || len(starts) == 0
		for _, start := range starts {
			c := byStart[start.Node]
			if c == nil {
				c = new(Controller)
				byStart[start.Node], p.Controllers = c, append(p.Controllers, c)
			}
			p.readBuilderCall(c, n)
		}
	}
	for _, c := range p.Controllers {
		c.Open = c.Open || allOpen
	}
}

func (p *Program) readBuilderCall(c *Controller, n *values.Node) {
	switch n.Call.Wire {
	case kube.WireEventFilter:
		c.Filters = append(c.Filters, p.generationFilters(p.Eval(n.Arg(1), nil), 0)...)
	case kube.WireComplete:
		c.reconcilers = append(c.reconcilers, p.Eval(n.Arg(1), nil)...)
		// The controller that Build returns can be given more watches.
		c.Open = c.Open || n.Call.Method == "Build"
	case kube.WireRawSource:
		for _, source := range p.Eval(n.Arg(1), nil) {
			if wireOf(source) != kube.WireSource {
				c.Open = true
				continue
			}
			for _, kind := range p.kindsOrUnknown(p.arg(source, 2)) {
				c.Watches = append(c.Watches, Watch{Site: siteOf(source.Node), Kind: kind, Wire: kube.WireSource, Filters: p.generationFilters(p.arg(source, 4), 0)})
			}
		}
	default:
		for _, context := range p.Contexts(n, func(env *values.Env) { p.kinds(p.Eval(n.Arg(1), env)) }) {
			w := Watch{Site: siteOf(context.Chain...), Wire: n.Call.Wire}
			options := p.Eval(n.Arg(2), context.Env)
			if n.Call.Wire == kube.WireWatches {
				options = p.Eval(n.Arg(3), context.Env)
			}
			w.Filters = p.generationFilters(options, 0)
			w.EveryOwner = slices.ContainsFunc(options, p.mayMatchEveryOwner)
			for _, w.Kind = range p.kindsOrUnknown(p.Eval(n.Arg(1), context.Env)) {
				c.Watches = append(c.Watches, w)
			}
		}
	}
}

func (p *Program) mayMatchEveryOwner(option values.Value) bool {
	return slices.ContainsFunc(p.Unbox(option), func(v values.Value) bool { return v.Sort == values.Unknown || v.Name == kube.EveryOwner })
}

// generationFilters returns the generation predicates that must pass for all the given ones to pass.
func (p *Program) generationFilters(predicates []values.Value, depth int) (places []values.Place) {
	if depth > maxOrigin {
		return nil
	}
	for _, v := range predicates {
		switch {
		case v.Sort == values.Boxed && kube.IsGenerationPredicate(v.Name):
			places = addOnce(places, v.Node.Place())
		case v.Sort == values.Boxed:
			places = addOnce(places, p.generationFilters(p.Unbox(v), depth+1)...)
		case wireOf(v) == kube.WirePredicates || wireOf(v) == kube.WireAnd:
			places = addOnce(places, p.generationFilters(p.arg(v, 1), depth+1)...)
		}
	}
	return places
}

// Work is what a controller's reconciler does.
type Work struct {
	References []Reference
	// Created are the kinds that it creates. Fresh are those of them that it only ever builds in sight.
	Created, Fresh []Kind
	RequeuesByTime bool
}

// WorkOf returns false if the reconciler is not in sight.
func (p *Program) WorkOf(c *Controller) (Work, bool) {
	roots, complete := p.Methods(c.reconcilers, kube.ReconcileMethod+"/2")
	if !complete {
		return Work{}, false
	}
	below := p.Below(roots...)
	isBelow := func(s Site) bool {
		return !slices.ContainsFunc(s.funcs, func(f *values.Func) bool { return !below[f] })
	}
	var w Work
	for _, reference := range p.references {
		if isBelow(reference.Site) {
			w.References = append(w.References, reference)
		}
	}
	var stale []Kind
	for _, creation := range p.creations {
		if isBelow(creation.Site) {
			w.Created = addOnce(w.Created, creation.kind)
			if _, outside := p.StoresTo(creation.object(), kube.MetaOwners); outside {
				stale = append(stale, creation.kind)
			}
		}
	}
	w.Fresh = slices.DeleteFunc(slices.Clone(w.Created), func(k Kind) bool { return slices.Contains(stale, k) })
	w.RequeuesByTime = slices.ContainsFunc(p.Stores(kube.RequeueAfter), func(store *values.Node) bool { return below[store.Func] })
	return w, true
}
