package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// readElections finds what the libraries need for themselves: leader election, and guarded metrics.
func (p *Program) readElections() {
	for _, manager := range p.managers {
		options := p.arg(manager, 2)
		stores, _ := p.StoresTo(options, kube.ManagerElection)
		for _, store := range stores {
			if !mayBeTrue(p.Eval(store.In[1], store.Env)) || len(p.Field(options, kube.ManagerOwnLock)) > 0 {
				continue
			}
			locks := slices.DeleteFunc(texts(p.Field(options, kube.ManagerLock)), func(lock string) bool { return lock == "" })
			if len(locks) != 1 {
				locks = []string{kube.DefaultLock(p.runtimeMinor)}
			}
			first := len(p.Needs)
			p.needLock(store.Node, locks[0])
			p.needOwn(store.Node, "", "events", "leader election, which records an event,", Degraded, "create")
			if len(texts(p.Eval(store.In[1], store.Env))) != 1 {
				p.setFlag(first, "elect")
			}
		}
	}
	for _, f := range p.Funcs {
		for _, n := range f.Effects {
			switch {
			case n.Op == inventory.OpObject && n.Name == kube.LeaseLock:
				p.needLock(n, "leases")
			case n.Call != nil && n.Call.Wire == kube.WireLock:
				if locks := texts(p.Eval(n.Arg(1), nil)); len(locks) == 1 {
					p.needLock(n, locks[0])
				} else {
					p.needLock(n, "leases")
				}
			}
		}
	}
	for _, store := range p.Stores(kube.MetricsFilter) {
		if slices.ContainsFunc(p.Eval(store.In[1], nil), func(v values.Value) bool { return kube.WireNamed(v.Name) == kube.WireMetricsAuth }) {
			p.needOwn(store, kube.AuthenticationGroup, "tokenreviews", "the filter of the metrics server", Degraded, "create")
			p.needOwn(store, kube.AuthorizationGroup, "subjectaccessreviews", "the filter of the metrics server", Degraded, "create")
			p.setFlag(len(p.Needs)-2, "secure", ":8443")
		}
	}
}

func (p *Program) needLock(at *values.Node, lock string) {
	for _, resource := range kube.LockResources(lock) {
		p.needOwn(at, resource[0], resource[1], "leader election", Refused, "get", "create", "update")
	}
}

func (p *Program) needOwn(at *values.Node, group, plural, what string, effect Effect, verbs ...string) {
	p.Needs = append(p.Needs, Need{
		Site: siteOf(at), Resource: p.catalog.OfPlural(group, plural), Verbs: verbs, What: what, Effect: effect, ownWork: true,
		Scope: func() Scope { return OneNamespace },
	})
}

func (p *Program) setFlag(first int, words ...string) {
	for i := range p.Needs[first:] {
		p.Needs[first+i].Flags = words
	}
}
