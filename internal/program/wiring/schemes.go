package wiring

import (
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Use is a typed object that reaches a scheme.
type Use struct {
	Site
	Kind Kind
	// schemes is worked out when asked for.
	schemes func() []values.Value
}

// A registration adds API packages to schemes.
type registration struct {
	schemes []values.Value
	// packages has anything if the call may add any, and builtIns for client-go's groups.
	packages []string
}

const (
	anything = "*"
	builtIns = "built-ins"
)

func packageOf(name string) string {
	slash := strings.LastIndexByte(name, '/') + 1
	base, _, _ := strings.Cut(name[slash:], ".")
	return name[:slash] + base
}

func (p *Program) use(r request) {
	if r.kind.Form == Typed {
		p.Uses = append(p.Uses, Use{r.Site, r.kind, func() []values.Value { return p.schemesOf(r.origins) }})
	}
}

var defaultScheme = values.Value{Sort: values.Library, Name: kube.DefaultScheme}

func (p *Program) schemesOf(origins []origin) (schemes []values.Value) {
	for _, o := range origins {
		field := map[kube.Wire]string{kube.WireManager: kube.ManagerScheme, kube.WireClient: kube.ClientScheme}[wireOf(o.maker)]
		if field == "" {
			return []values.Value{{}}
		}
		given := p.Field(p.arg(o.maker, 2), field)
		if len(given) == 0 {
			given = []values.Value{defaultScheme}
		}
		schemes = addOnce(schemes, given...)
	}
	return schemes
}

// identify reduces each scheme to the call that made it, or to a library's variable. Any other is unknown.
func (p *Program) identify(schemes []values.Value) (identities []values.Value) {
	queue := slices.Clone(schemes)
	for i := 0; i < len(queue); i++ {
		switch v := queue[i]; {
		case wireOf(v) == kube.WireNewScheme:
			identities = addOnce(identities, values.Value{Sort: values.Returned, Node: v.Node})
		case wireOf(v) == kube.WireGetScheme:
			queue = addOnce(queue, p.schemesOf(p.origins(p.Receivers(v.Node, v.Env), 0))...)
		case v.Sort == values.Library && v.Name == kube.DefaultScheme:
			identities = addOnce(identities, defaultScheme)
		default:
			identities = addOnce(identities, values.Value{})
		}
	}
	if len(identities) == 0 {
		return []values.Value{{}}
	}
	return identities
}

func (p *Program) readRegistration(n *values.Node) {
	var packages []string
	scheme := n.Arg(int(n.Call.Scheme) - 1)
	switch {
	case n.Call.Wire == kube.WireKnownTypes:
		scheme = n.In[0]
		for _, object := range p.Eval(n.Arg(2), nil) {
			if object.Sort != values.Boxed {
				object.Name = anything
			}
			packages = addOnce(packages, packageOf(object.Name))
		}
		// Whoever adds this package names its builder, and is judged by that.
		if slices.Contains(p.identify(p.Eval(scheme, nil)), values.Value{}) {
			packages = slices.DeleteFunc(packages, func(path string) bool { return path == n.Func.Package.Path })
		}
	case n.Call.Scheme == 0:
		return
	case n.Name == "" || n.Call.Method == "AddToScheme":
		packages = p.added(p.Eval(n.In[0], nil), 0)
		if n.Call.Interface != "" && len(p.Callees(n)) > 0 {
			packages = nil
		}
	default:
		packages = p.addedBy(n.Name, n.Call.InKinds)
	}
	if len(packages) > 0 {
		p.registrations = append(p.registrations, registration{p.identify(p.Eval(scheme, nil)), packages})
	}
}

// added returns the packages that functions or builders register, but for what their own calls show.
func (p *Program) added(adders []values.Value, depth int) (packages []string) {
	if depth > maxOrigin {
		return []string{anything}
	}
	for _, v := range adders {
		switch {
		case v.Sort == values.Function && len(v.Node.In) > 0 && p.Func(v.Name) == nil:
			packages = addOnce(packages, p.added(p.Eval(v.Node.In[0], v.Env), depth+1)...)
		case v.Sort == values.Function || v.Sort == values.Library:
			packages = addOnce(packages, p.addedBy(v.Name, v.Node.Index == 1)...)
		case wireOf(v) == kube.WireSchemeBuilder:
			packages = addOnce(packages, p.added(p.arg(v, 1), depth+1)...)
		default:
			packages = addOnce(packages, anything)
		}
	}
	return packages
}

func (p *Program) addedBy(name string, declaresKinds bool) []string {
	switch path := packageOf(name); {
	case kube.AddsBuiltIns(path):
		return []string{builtIns}
	case declaresKinds:
		return []string{path}
	case p.Func(name) != nil || kube.IsCore(name):
		return nil
	}
	return []string{anything}
}

// Lacks reports whether the type of a use is missing from every scheme that can be asked, all of which are in sight.
func (p *Program) Lacks(u Use) bool {
	schemes := p.identify(u.schemes())
	isBuiltIn := kube.InDefaultScheme(u.Kind.Type)
	if slices.Contains(schemes, values.Value{}) || isBuiltIn && slices.Contains(schemes, defaultScheme) {
		return false
	}
	return !slices.ContainsFunc(p.registrations, func(r registration) bool {
		return slices.ContainsFunc(r.schemes, func(s values.Value) bool { return s.Sort == values.Unknown || slices.Contains(schemes, s) }) &&
			slices.ContainsFunc(r.packages, func(path string) bool {
				return path == anything || path == packageOf(u.Kind.Type) || path == builtIns && isBuiltIn
			})
	})
}

// readUncached notes that the manager looks up each type that its client is not to cache.
func (p *Program) readUncached(manager values.Value) {
	for _, object := range p.uncached(p.arg(manager, 2)) {
		kinds, _ := p.kinds([]values.Value{object})
		for _, kind := range kinds {
			p.use(request{Site: siteOf(object.Node), kind: kind, origins: []origin{{maker: manager}}})
		}
	}
}
