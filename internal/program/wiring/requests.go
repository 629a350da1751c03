package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/api"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Need is what one call asks of a role.
type Need struct {
	Site
	api.Resource
	Subresource string
	// Verbs are all needed. Where it is unknown whether a read is cached, all of Otherwise will do as well.
	Verbs, Otherwise []string
	// Perhaps are verbs that the call needs only in some states of the cluster.
	Perhaps []string
	// What names the call for a message, as in "a cached Get".
	What   string
	Effect Effect
	// Scope is worked out when asked for, which is rare.
	Scope func() Scope
	// Flags are words in the flags that may switch the need on, as for leader election.
	Flags []string

	ownWork bool
}

// An Effect is what a refusal costs.
type Effect uint8

// The effects.
const (
	Refused Effect = iota
	// Degraded means that events or metrics are lost, and the program goes on.
	Degraded
	// OwnerRefused happens only where the server enforces the permissions of owner references.
	OwnerRefused
)

// Name returns the resource as a rule has it.
func (n Need) Name() string {
	if n.Subresource != "" {
		return n.Plural + "/" + n.Subresource
	}
	return n.Plural
}

const getMethod = "Get"

var listAndWatch = []string{"list", "watch"}

// A request is a call on a client, in one context and for one kind.
type request struct {
	Site
	call    *values.Node
	env     *values.Env
	clients []values.Value
	origins []origin
	kind    Kind
}

// A reader says how to read the calls of one wire.
type reader struct {
	clients func(env *values.Env) []values.Value
	kinds   func(env *values.Env) ([]Kind, bool)
	// also evaluates what else decides where a finding stands.
	also func(env *values.Env)
	each func(request)
}

func (p *Program) readCall(n *values.Node) {
	object := func(i int) func(*values.Env) ([]Kind, bool) {
		return func(env *values.Env) ([]Kind, bool) { return p.kinds(p.Eval(n.Arg(i), env)) }
	}
	r := reader{clients: func(env *values.Env) []values.Value { return p.Receivers(n, env) }}
	switch n.Call.Wire {
	case kube.WireRequest:
		r.kinds, r.each = object(2), p.readRequest
		switch n.Call.Method {
		case getMethod:
			r.kinds = object(3)
		case "List":
			r.also = func(env *values.Env) { p.fieldKeys(p.Eval(n.Arg(3), env)) }
		}
	case kube.WireSubRequest:
		r.kinds, r.each = object(2), p.readSubRequest
	case kube.WireCreateOrUpdate, kube.WireCreateOrPatch:
		r.kinds, r.each = object(3), p.readUpsert
		r.clients = func(env *values.Env) []values.Value {
			clients, wrapped := p.Embedded(p.Eval(n.Arg(2), env), "Create/3")
			if len(clients) == 0 && !wrapped {
				return []values.Value{{}}
			}
			return clients
		}
	case kube.WireTyped, kube.WireDynamic, kube.WireInformer:
		r.each = p.readGenerated
		r.kinds = func(env *values.Env) ([]Kind, bool) {
			kinds := []Kind{}
			if n.Call.Kind == "" {
				// Where the client comes from does not decide the kind.
				var clients []values.Value
				p.Aside(func() { clients = p.Receivers(n, env) })
				kinds = p.dynamicKinds(clients)
			} else if kind, ok := p.typedKind(n.Call.Kind); ok {
				kinds = append(kinds, kind)
			}
			return kinds, len(kinds) == 0
		}
	case kube.WireFor, kube.WireOwns, kube.WireWatches:
		r.kinds, r.each = object(1), p.readInformer
		r.clients = func(env *values.Env) []values.Value { return p.builderManagers(n, env) }
	case kube.WireSource:
		r.kinds, r.each = object(2), p.readInformer
		r.clients = func(env *values.Env) []values.Value { return p.Eval(n.Arg(1), env) }
	case kube.WireGetInformer:
		r.kinds, r.each = object(2), p.readInformer
	case kube.WireIndexField:
		at := len(n.In) - 3
		r.kinds, r.each = object(at), p.readInformer
		p.readIndex(n, at)
	case kube.WireRecord, kube.WireRecordNew:
		p.readRecord(n)
		return
	default:
		return
	}
	p.follow(n, r)
}

// follow reads a call in each context that settles its kind and its client.
func (p *Program) follow(n *values.Node, r reader) {
	contexts := p.Contexts(n, func(env *values.Env) {
		if r.kinds(env); r.also != nil {
			r.also(env)
		}
		var origins []origin
		p.Aside(func() { origins = p.origins(r.clients(env), 0) })
		// Which of several readers a field holds is seldom settled by a caller.
		isGiven := isRead(n) && n.In[0].Op == inventory.OpParam
		if clusterOf(origins)&local != 0 && slices.ContainsFunc(origins, func(o origin) bool {
			return o.cluster == foreign && !p.hasOneConfig || isGiven && o.via != origins[0].via
		}) {
			p.origins(r.clients(env), 0)
		}
	})
	var cause Cause
	counts, resolved := false, false
	for _, c := range contexts {
		clients := r.clients(c.Env)
		if len(clients) == 0 {
			continue
		}
		counts = true
		origins := p.origins(clients, 0)
		kinds, _ := r.kinds(c.Env)
		// Kinds that are pooled from all uses of a helper cannot be paired with one client.
		if c.Merged && len(c.Chain) > 1 && len(kinds) > 1 && p.hasRemoteConfig {
			origins = append(origins, origin{cluster: untraced})
		}
		switch {
		case !slices.ContainsFunc(kinds, func(k Kind) bool { return k.Plural != "" }):
			if cause == "" || !resolved {
				cause = UnknownKind
			}
		case clusterOf(origins) == foreign:
			cause = OtherCluster
		case !p.isLocal(origins):
			cause = UnknownClient
		default:
			resolved = true
		}
		for _, kind := range kinds {
			if p.isLocal(origins) {
				r.each(request{siteOf(c.Chain...), n, c.Env, clients, origins, kind})
			}
		}
	}
	if counts {
		p.Requests++
		if cause != "" && (!resolved || cause != OtherCluster) {
			p.Unresolved = append(p.Unresolved, Unresolved{n.Place(), cause})
		}
	}
}

func isRead(n *values.Node) bool {
	return n.Call.Wire == kube.WireRequest && (n.Call.Method == getMethod || n.Call.Method == "List")
}

func (p *Program) need(r request, n Need) {
	// A quota or a namespace's deletion also forbids a create, so a test for that says nothing of the role.
	if r.expectsRefusal {
		n.Perhaps = addOnce(slices.Clone(n.Perhaps), slices.Concat(n.Verbs, n.Otherwise)...)
		n.Verbs, n.Otherwise = slices.DeleteFunc(slices.Clone(n.Verbs), func(verb string) bool { return verb != "create" }), nil
	}
	if n.Site, n.Resource = r.Site, r.kind.Resource; n.Plural != "" && !kube.EveryoneMay(n.Group, n.Plural) {
		p.Needs = append(p.Needs, n)
	}
}

func (p *Program) readRequest(r request) {
	method := r.call.Call.Method
	p.use(r)
	switch method {
	case getMethod:
		p.needRead(r, method, "get", func() Scope { return p.namespaceScope(p.Field(p.Eval(r.call.Arg(2), r.env), kube.KeyNamespace)) })
		return
	case "List":
		p.readLookup(r)
		p.needRead(r, "List", "list", func() Scope { return p.listScope(p.Eval(r.call.Arg(3), r.env)) })
		return
	}
	need := Need{Verbs: []string{kube.RequestVerb(method)}, What: method, Scope: func() Scope { return p.writeScope(r.call.Arg(2), r.env) }}
	switch {
	case method == "DeleteAllOf" || method == "Watch":
		need.Scope = func() Scope { return p.listScope(p.Eval(r.call.Arg(3), r.env)) }
	case method == "Apply" || method == "Patch" && slices.ContainsFunc(p.Eval(r.call.Arg(3), r.env), func(v values.Value) bool { return kube.IsApplyPatch(v.Name) }):
		need.Perhaps = []string{"create"}
		p.noteCreation(r, 2)
	case method == "Create":
		p.noteCreation(r, 2)
	case method == "Update" || method == "Patch":
		p.readNewOwners(r)
	}
	p.need(r, need)
}

func (p *Program) needRead(r request, what, verb string, scope func() Scope) {
	switch c := p.caching(r.origins, r.kind); {
	case c == cached:
		p.need(r, Need{Verbs: listAndWatch, What: "a cached " + what, Scope: func() Scope { return p.cacheScope(r.origins) }})
	case c == live:
		p.need(r, Need{Verbs: []string{verb}, What: "an uncached " + what, Scope: scope})
	case verb == "get":
		p.need(r, Need{Verbs: []string{verb}, Otherwise: listAndWatch, What: what, Scope: scope})
	default:
		p.need(r, Need{Verbs: []string{verb}, Perhaps: []string{"watch"}, What: what, Scope: scope})
	}
}

func (p *Program) readSubRequest(r request) {
	p.use(r)
	var names []string
	for _, v := range r.clients {
		if v.Sort == values.Returned && v.Node.Call.Method == kube.SubResourceMethod {
			names = addOnce(names, texts(p.arg(v, 1))...)
		} else if v.Sort == values.Returned && v.Node.Call.Method == kube.StatusField {
			names = addOnce(names, "status")
		}
	}
	for _, name := range names {
		// A helper for any object sends the status only of those that have one.
		if name == "status" && len(r.Through) > 0 && kube.IsBuiltIn(r.kind.Type) && !kube.HasStatusSubresource(r.kind.Type) {
			continue
		}
		method := r.call.Call.Method
		p.need(r, Need{
			Subresource: name, Verbs: []string{kube.RequestVerb(method)}, What: method + " of the " + name,
			Scope: func() Scope { return p.writeScope(r.call.Arg(2), r.env) },
		})
	}
}

func (p *Program) readUpsert(r request) {
	what, verb := "CreateOrUpdate", "update"
	scope := func() Scope { return p.writeScope(r.call.Arg(3), r.env) }
	if r.call.Call.Wire == kube.WireCreateOrPatch {
		what, verb = "CreateOrPatch", "patch"
		status := Need{Subresource: "status", Perhaps: []string{verb}, What: what + " that sets the status", Scope: scope}
		for _, v := range p.Eval(r.call.Arg(4), r.env) {
			if mutate := p.Func(v.Name); mutate != nil && slices.Contains(mutate.SetsStatus, r.kind.Type) {
				status.Verbs, status.Perhaps = status.Perhaps, nil
				p.need(r, status)
			}
		}
	}
	p.use(r)
	p.noteCreation(r, 3)
	p.needRead(r, "Get in "+what, "get", scope)
	p.need(r, Need{Verbs: []string{"create", verb}, What: what, Scope: scope})
}

func (p *Program) readGenerated(r request) {
	method := r.call.Call.Method
	if r.call.Call.Wire == kube.WireInformer {
		p.need(r, Need{Verbs: listAndWatch, What: "an informer", Scope: func() Scope { return p.informerScope(r.clients, r.kind) }})
		return
	}
	verb, subresource, _ := kube.TypedVerb(method)
	need := Need{Subresource: subresource, Verbs: []string{verb}, What: method, Scope: func() Scope { return p.accessorScope(r.clients) }}
	// The subresources come last, after the options.
	if verb == "patch" && subresource == "" && method != "Apply" || r.call.Call.Wire == kube.WireDynamic && kube.TakesSubresources(method) {
		if last := p.Eval(r.call.Arg(len(r.call.In)-1), r.env); len(last) > 0 {
			if len(texts(last)) != 1 {
				return
			}
			need.Subresource = last[0].Name
		}
	}
	switch method {
	case "Apply":
		need.Perhaps = []string{"create"}
	case "Create":
		p.noteCreation(r, 2)
	}
	p.need(r, need)
}

func (p *Program) readInformer(r request) {
	what := r.call.Call.Method
	if what == "" {
		what = "a source of events"
	}
	p.use(r)
	p.need(r, Need{Verbs: listAndWatch, What: what, Scope: func() Scope { return p.cacheScope(r.origins) }})
}

// readRecord takes a recorder for the program's own unless it is a stand-in of the library's.
func (p *Program) readRecord(n *values.Node) {
	// A recorder drops an event about nil.
	if about := n.Arg(1); about.Op == inventory.OpUnion && len(about.In) == 0 {
		return
	}
	if !slices.ContainsFunc(p.Receivers(n, nil), func(v values.Value) bool {
		return v.Sort == values.Unknown || v.Sort == values.Returned && kube.MakesRecorder(v.Name)
	}) {
		return
	}
	group := ""
	if n.Call.Wire == kube.WireRecordNew {
		group = kube.EventsGroup
	}
	p.Needs = append(p.Needs, Need{
		Site: siteOf(n), Resource: p.catalog.OfPlural(group, "events"), Verbs: []string{"create", "patch"},
		What: "recording and repeating an event", Effect: Degraded,
		Scope: func() Scope {
			if len(p.managers) == 0 {
				return p.writeScope(n.Arg(1), nil)
			}
			return p.objectScope()
		},
	})
}

func (p *Program) readReviews() {
	for _, store := range p.Stores(kube.ReviewedResource) {
		for _, v := range p.Eval(store.In[1], nil) {
			if v.Sort == values.Const {
				p.Reviewed = addOnce(p.Reviewed, v.Name)
			}
		}
	}
}

// IsOwnWork reports whether the libraries need it for themselves, as for leader election, which often has a role of its own.
func (n Need) IsOwnWork() bool { return n.ownWork }
