package values

import (
	"slices"
)

// Bounds on following a call's callers. Past them, a context stands for all further callers.
const (
	maxChain    = 10
	maxContexts = 1500
)

// A Context is one way to arrive at a call.
type Context struct {
	// Chain starts with the call, and goes on with the calls that lead to it.
	Chain []*Node
	Env   *Env
	// Merged says that the answer still depends on callers, which are out of sight or past the bounds.
	Merged bool
}

// Stand returns the outermost call, at which all that was asked for is known.
func (c Context) Stand() *Node { return c.Chain[len(c.Chain)-1] }

type link struct {
	fn   *Func
	call *Node
}

// Contexts follows a call's callers for as long as what ask evaluates depends on them.
// It leaves out those in which a guard keeps the call from running.
func (p *Program) Contexts(call *Node, ask func(*Env)) []Context {
	var found []Context
	for queue, visited := [][]link{nil}, 0; len(queue) > 0; visited++ {
		links := queue[0]
		queue = queue[1:]
		c, feasible := p.context(call, links)
		if !feasible {
			continue
		}
		p.current.open = nil
		ask(c.Env)
		fn := nextOpen(c, links, p.current.open)
		p.current.open = nil
		var callers []*Node
		if fn != nil && len(links) < maxChain && visited+len(queue) < maxContexts {
			callers = p.Callers(fn)
		}
		for _, caller := range callers {
			if !slices.Contains(c.Chain, caller) {
				queue = append(queue, append(slices.Clip(links), link{fn, caller}))
			}
		}
		if len(callers) == 0 {
			c.Merged = fn != nil
			found = append(found, c)
		}
	}
	return found
}

func (p *Program) context(call *Node, links []link) (c Context, feasible bool) {
	for _, l := range slices.Backward(links) {
		own, _ := p.targets(l.call, c.Env)
		if !p.allMayPass(l.call.Guards, c.Env) || !slices.ContainsFunc(own, func(t target) bool { return t.fn == l.fn }) {
			return c, false
		}
		c.Env = p.bind(l.fn, l.call, c.Env, c.Env)
	}
	c.Chain = []*Node{call}
	for _, l := range links {
		c.Chain = append(c.Chain, l.call)
	}
	return c, p.allMayPass(call.Guards, c.Env)
}

// nextOpen returns the function around a call of the chain whose callers decide the answer, or nil.
func nextOpen(c Context, links []link, open []*Func) *Func {
	for _, call := range slices.Backward(c.Chain) {
		for fn := call.Func; fn != nil; fn = fn.Parent {
			if slices.Contains(open, fn) && !slices.ContainsFunc(links, func(l link) bool { return l.fn == fn }) {
				return fn
			}
		}
	}
	return nil
}
