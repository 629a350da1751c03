// Package wiring reads from a program's values what it asks of the API server, and how its
// clients, schemes, indexes and controllers are set up.
package wiring

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/api"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

// A Program is a main package that starts a manager, an informer or a webhook server.
type Program struct {
	*values.Program
	Needs []Need
	// Requests counts the calls on a client or informer. Unresolved are those of them of which no need is known.
	Requests   int
	Unresolved []Unresolved
	// Uses are the places where a scheme is asked for a type.
	Uses        []Use
	Indexes     []Index
	Lookups     []Lookup
	Controllers []*Controller
	// Reviewed are the resources about which it asks the server what is allowed.
	Reviewed []string

	catalog *api.Catalog
	// runtimeMinor is the minor version of controller-runtime.
	runtimeMinor int
	managers     []values.Value
	// calls are those that can run, and the direct calls that those of function values stand for.
	calls []*values.Node
	// limited says that the informers can be kept to some namespaces.
	limited, hasRemoteConfig bool
	// hasOneConfig says that flags choose between a local config and others, and that all clients share the result.
	hasOneConfig bool
	// hasSecondCluster says that it sets up a cluster from another config than its manager's, and runsInSecond that this is the local one.
	hasSecondCluster, runsInSecond bool

	// otherAccounts are the places that make a config which is then given other credentials.
	otherAccounts []*values.Node

	creations     []creation
	references    []Reference
	registrations []registration
}

// A Site is a call, and the calls that lead to it from where its kind is known.
type Site struct {
	// At is where a finding stands, and Through the way from there to the library.
	At      values.Place
	Through []values.Place
	// funcs are those that the way leads through.
	funcs []*values.Func
	// expectsRefusal says that the error of a call on the way is tested for Forbidden.
	expectsRefusal bool
}

func siteOf(chain ...*values.Node) Site {
	var s Site
	for _, n := range slices.Backward(chain) {
		s.funcs = append(s.funcs, n.Func)
		s.expectsRefusal = s.expectsRefusal || n.Call != nil && n.Call.ExpectsRefusal
		if place := n.Place(); !s.At.Pos.IsValid() {
			s.At = place
		} else if place.Pos.IsValid() {
			s.Through = append(s.Through, place)
		}
	}
	return s
}

// An Unresolved call has needs that are not known.
type Unresolved struct {
	At    values.Place
	Cause Cause
}

// A Cause says why a call's needs are not known.
type Cause string

// The causes.
const (
	UnknownKind   Cause = "the kind is not known"
	UnknownClient Cause = "the client may be another cluster's"
	OtherCluster  Cause = "the client is another cluster's, or a library's"
)

// Read returns nil for a main package that is no such program. The words are those of the workloads' command lines.
func Read(code *values.Code, main string, catalog *api.Catalog, runtimeMinor int, words map[string]bool) *Program {
	reach := code.Reach(main, nil, nil)
	if !slices.ContainsFunc(reach.Funcs, serves) {
		return nil
	}
	tools := toolCommands(reach, words)
	if len(tools) > 0 {
		reach = code.Reach(main, tools, nil)
	}
	if off := slices.Concat(reach.SwitchedOff(), toolCalls(reach)); len(off) > 0 {
		reach = code.Reach(main, tools, off)
	}
	p := &Program{Program: reach, catalog: catalog, runtimeMinor: runtimeMinor}
	p.findCalls()
	for _, n := range p.calls {
		switch n.Call.Wire {
		case kube.WireManager:
			p.managers = append(p.managers, values.Value{Sort: values.Returned, Name: n.Name, Node: n})
		case kube.WireRemoteConfig:
			p.hasRemoteConfig = true
		}
	}
	p.findOtherAccounts()
	p.hasRemoteConfig = p.hasRemoteConfig || len(p.Stores(kube.ConfigHost))+len(p.otherAccounts) > 0
	p.findSecondCluster()
	p.findOwnConfig()
	p.limited = slices.ContainsFunc(p.managers, p.limitsCache)
	for _, n := range p.calls {
		p.readRegistration(n)
		p.readCall(n)
	}
	for _, manager := range p.managers {
		p.readUncached(manager)
	}
	p.readElections()
	p.readReviews()
	p.readReferences()
	p.readControllers()
	return p
}

func (p *Program) findCalls() {
	for _, f := range p.Funcs {
		for _, n := range f.Effects {
			if p.Runs(n) {
				p.calls = append(append(p.calls, p.libraryCallsBehind(n)...), n)
			}
		}
	}
}

// libraryCallsBehind spells a call of a function value as a direct call of each library function that it can be.
func (p *Program) libraryCallsBehind(n *values.Node) (direct []*values.Node) {
	if n.Name != "" {
		return nil
	}
	for _, v := range p.Eval(n.In[0], nil) {
		isLibrarys := v.Sort == values.Library || v.Sort == values.Function && len(v.Node.In) == 0 && p.Func(v.Name) == nil
		if wire := kube.WireNamed(v.Name); isLibrarys && (wire != kube.NoWire || kube.MaySetOwner(v.Name)) {
			direct = append(direct, n.Calling(v.Name, wire))
		}
	}
	return direct
}

// wireOf returns the wire of the call that returned v.
func wireOf(v values.Value) kube.Wire {
	switch {
	case v.Sort != values.Returned:
		return kube.NoWire
	case v.Node.Name == "":
		return kube.WireNamed(v.Name)
	}
	return v.Node.Call.Wire
}

// arg returns an operand of the call that returned v.
func (p *Program) arg(v values.Value, i int) []values.Value { return p.Eval(v.Node.Arg(i), v.Env) }

// texts returns the values as text, or nothing unless all are constants.
func texts(all []values.Value) (constants []string) {
	for _, v := range all {
		if v.Sort != values.Const {
			return nil
		}
		constants = addOnce(constants, v.Name)
	}
	return constants
}

func addOnce[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
