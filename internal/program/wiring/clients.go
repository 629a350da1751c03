package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// maxOrigin bounds the chain of calls that makes a client.
const maxOrigin = 12

// A cluster says under whose rights a client acts.
type cluster uint8

const (
	local cluster = 1 << iota
	// foreign is another cluster or account, or a client that an unknown library made.
	foreign
	// untraced is a client that could not be followed to where it is made.
	untraced
)

// An origin is where a client comes from.
type origin struct {
	cluster cluster
	// via is how it reads: through WireGetClient, WireGetCache, WireGetReader, WireClient, or none of these.
	via kube.Wire
	// maker is the call that made its manager, or the client itself.
	maker values.Value
}

func (p *Program) origins(clients []values.Value, depth int) (all []origin) {
	if len(clients) == 0 || depth > maxOrigin {
		return []origin{{cluster: untraced}}
	}
	for _, v := range clients {
		if slices.Contains(p.otherAccounts, v.Node) {
			// A copy is made for the other account. The original may also serve the program's own.
			if all = addOnce(all, origin{cluster: foreign}); isConfigCopy(v.Node) {
				continue
			}
		}
		all = addOnce(all, p.originsOf(v, depth+1)...)
	}
	return all
}

func (p *Program) originsOf(v values.Value, depth int) (all []origin) {
	switch v.Sort {
	case values.Boxed:
		return p.origins(p.Unbox(v), depth)
	case values.Returned:
	case values.Object:
		// A config that is filled in by hand, or a library's client that wraps others.
		return []origin{{cluster: foreign}}
	default:
		return []origin{{cluster: untraced}}
	}
	call := v.Node.Call
	switch wire := wireOf(v); {
	case wire == kube.WireLocalConfig || kube.IsInjected(v.Name):
		return []origin{{cluster: local}}
	case wire == kube.WireRemoteConfig:
		return []origin{{cluster: foreign}}
	case wire == kube.WireCopyConfig:
		return p.origins(p.arg(v, 1), depth)
	case wire == kube.WireManager:
		// A manager serves the cluster that it runs in, unless it is seen not to.
		if p.runsInSecond || clusterOf(p.origins(p.arg(v, 1), depth)) == foreign && p.hasRemoteConfig {
			return []origin{{cluster: foreign, maker: v}}
		}
		return []origin{{cluster: local, maker: v}}
	case wire == kube.WireGetClient || wire == kube.WireGetReader || wire == kube.WireGetCache:
		for _, o := range p.origins(p.Receivers(v.Node, v.Env), depth) {
			if o.cluster == untraced && len(p.managers) == 1 && !p.hasSecondCluster {
				o = origin{cluster: local, maker: p.managers[0]}
			}
			o.via = wire
			all = addOnce(all, o)
		}
		return all
	case wire == kube.WireCluster && p.hasSecondCluster && !p.hasManagersConfig(v, depth):
		return []origin{{cluster: foreign, maker: v}}
	case call.Config > 0 || wire == kube.WireClient:
		for _, o := range p.origins(p.arg(v, max(1, int(call.Config)-1)), depth) {
			if o.via, o.maker = wire, v; wire == kube.WireCache {
				o.via = kube.WireGetCache
			}
			all = addOnce(all, o)
		}
		return all
	case v.Node.Name == "" && kube.IsCore(v.Name):
		return p.origins(p.boundReceivers(v), depth)
	case call.Method != "":
		if receivers := p.Receivers(v.Node, v.Env); kube.IsCore(v.Name) || !slices.Contains(receivers, values.Value{}) {
			return p.origins(receivers, depth)
		}
		return []origin{{cluster: untraced}}
	case kube.MakesInformers(v.Name):
		return p.origins(p.arg(v, 1), depth)
	}
	return []origin{{cluster: foreign}}
}

// boundReceivers returns those of the method values whose call returned v.
func (p *Program) boundReceivers(v values.Value) (receivers []values.Value) {
	for _, method := range p.arg(v, 0) {
		if method.Sort == values.Function && method.Name == v.Name {
			receivers = addOnce(receivers, p.Eval(method.Node.Arg(0), method.Env)...)
		}
	}
	return receivers
}

// findSecondCluster looks for a cluster beside the manager's. Its config is mostly read from a file just as the manager's is.
func (p *Program) findSecondCluster() {
	for _, n := range p.calls {
		v := values.Value{Sort: values.Returned, Name: n.Name, Node: n}
		if n.Call.Wire != kube.WireCluster || len(p.managers) == 0 || p.hasManagersConfig(v, 0) {
			continue
		}
		p.hasSecondCluster, p.hasRemoteConfig = true, true
		configs := p.arg(v, 1)
		if len(configs) > 0 && !slices.ContainsFunc(configs, func(config values.Value) bool { return !kube.IsPodsConfig(config.Name) }) {
			p.runsInSecond = true
		}
	}
}

// hasManagersConfig reports whether a cluster is made from what a manager was given, or hands out.
func (p *Program) hasManagersConfig(cluster values.Value, depth int) bool {
	configs := p.arg(cluster, 1)
	return !slices.ContainsFunc(p.origins(configs, depth), func(o origin) bool { return wireOf(o.maker) != kube.WireManager }) ||
		slices.ContainsFunc(p.managers, func(manager values.Value) bool { return slices.Equal(p.arg(manager, 1), configs) })
}

// findOwnConfig is for a program with no manager whose every client may be local or not. One of them must be its own.
func (p *Program) findOwnConfig() {
	if !p.hasRemoteConfig || len(p.managers) > 0 {
		return
	}
	var all cluster
	for _, n := range p.calls {
		if wire := n.Call.Wire; wire >= kube.WireRequest && wire <= kube.WireInformer {
			c := clusterOf(p.origins(p.Receivers(n, nil), 0)) &^ untraced
			if c == local || c == foreign {
				return
			}
			all |= c
		}
	}
	p.hasOneConfig = all&local != 0
}

func clusterOf(origins []origin) (all cluster) {
	for _, o := range origins {
		all |= o.cluster
	}
	return all
}

// isLocal takes an untraced client for a local one in a program that makes no other.
func (p *Program) isLocal(origins []origin) bool {
	c := clusterOf(origins)
	return c == local || p.hasOneConfig && c != foreign || c&foreign == 0 && !p.hasRemoteConfig
}

// accessors returns the calls of the named methods on the way from a client's maker to the clients.
func (p *Program) accessors(clients []values.Value, methods ...string) (found []values.Value) {
	for _, v := range p.lineage(clients, methods...) {
		if slices.Contains(methods, v.Node.Call.Method) {
			found = append(found, v)
		}
	}
	return found
}

// lineage returns the calls that gave the values, and those that gave their receivers, up to one of the named methods.
func (p *Program) lineage(start []values.Value, last ...string) (calls []values.Value) {
	queue := slices.Clone(start)
	for i := 0; i < len(queue) && i < 1000; i++ {
		switch v := queue[i]; v.Sort {
		case values.Boxed:
			queue = addOnce(queue, p.Unbox(v)...)
		case values.Returned:
			if calls = append(calls, v); v.Node.Call.Method != "" && !slices.Contains(last, v.Node.Call.Method) {
				queue = addOnce(queue, p.Receivers(v.Node, v.Env)...)
			}
		}
	}
	return calls
}

// A caching says whether a read is served from an informer.
type caching uint8

const (
	cached caching = 1 << iota
	live
	either = cached | live
)

func (p *Program) caching(origins []origin, kind Kind) (all caching) {
	p.Aside(func() {
		for _, o := range origins {
			all |= p.cachingOf(o, kind)
		}
	})
	return all
}

func (p *Program) cachingOf(o origin, kind Kind) caching {
	switch {
	case o.via == kube.WireGetCache:
		return cached
	case o.via == kube.WireGetReader:
		return live
	case o.maker.Sort != values.Returned:
		return either
	}
	options := p.arg(o.maker, 2)
	if o.via == kube.WireClient && len(p.Field(options, kube.ClientCache)) == 0 {
		return live
	}
	if o.via != kube.WireGetClient || len(p.Field(options, kube.ManagerNewClient))+len(p.Field(options, kube.OldManagerBuilder)) > 0 {
		return either
	}
	if kind.Form == Unstructured {
		if mayBeTrue(p.Field(p.cacheOptions(options), kube.CacheUnstructured)) {
			return either
		}
		return live
	}
	uncached := p.uncached(options)
	kinds, open := p.kinds(uncached)
	switch {
	case slices.ContainsFunc(kinds, func(k Kind) bool { return k.Type == kind.Type && k.Resource == kind.Resource }):
		return live
	case open && len(uncached) > 0, slices.ContainsFunc(kinds, func(k Kind) bool { return k.Resource == kind.Resource }):
		return either
	}
	return cached
}

func (p *Program) cacheOptions(managerOptions []values.Value) []values.Value {
	return p.Field(p.Field(managerOptions, kube.ManagerClient), kube.ClientCache)
}

// uncached returns the objects whose kinds the manager's client reads from the server.
func (p *Program) uncached(managerOptions []values.Value) []values.Value {
	return slices.Concat(p.Field(p.cacheOptions(managerOptions), kube.CacheDisableFor), p.Field(managerOptions, kube.OldManagerUncached))
}

// limitsCache reports whether a manager may keep its informers to some namespaces.
func (p *Program) limitsCache(manager values.Value) bool {
	options := p.arg(manager, 2)
	cache := p.Field(options, kube.ManagerCache)
	return slices.ContainsFunc(slices.Concat(
		p.Field(options, kube.OldManagerNamespace), p.Field(options, kube.ManagerNewCache),
		p.Field(cache, kube.CacheNamespaces), p.Field(cache, kube.OldCacheNamespaces),
	), isNotEmpty)
}

func mayBeTrue(flags []values.Value) bool {
	return slices.ContainsFunc(flags, func(v values.Value) bool { return v.Sort != values.Const || v.Name != "false" })
}
