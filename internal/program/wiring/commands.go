package wiring

import (
	"maps"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/program/inventory"
	"github.com/ctrlvet/ctrlvet/internal/program/values"
)

func serves(f *values.Func) bool { return slices.ContainsFunc(f.Effects, startsServing) }

func startsServing(n *values.Node) bool {
	return n.Call != nil && slices.Contains([]kube.Wire{kube.WireManager, kube.WireServes, kube.WireInformer}, n.Call.Wire)
}

func leadsToServing(p *values.Program, roots ...*values.Func) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.Below(roots...))), serves)
}

// A command is one that cobra can run.
type command struct {
	run, maker *values.Func
	// isReturned says that its maker returns it, and so is there for nothing else.
	isReturned bool
	// isUnnamed says that it is a subcommand, and on no workload's command line.
	isUnnamed bool
}

// toolCommands returns the functions behind the commands that people run with their own rights: those that serve nothing
// while others do, and the subcommands that no workload names while it can run another.
func toolCommands(p *values.Program, words map[string]bool) (tools []*values.Func) {
	commands := commandsOf(p, words)
	kept := slices.DeleteFunc(slices.Clone(commands), func(c command) bool { return !leadsToServing(p, c.run) })
	if len(kept) == 0 {
		return nil
	}
	if named := slices.DeleteFunc(slices.Clone(kept), func(c command) bool { return c.isUnnamed }); len(named) > 0 && len(words) > 0 {
		kept = named
	}
	var runs []*values.Func
	for _, c := range kept {
		runs = append(runs, c.run)
	}
	deployed := p.Below(runs...)
	for _, c := range commands {
		if deployed[c.run] {
			continue
		}
		tools = append(tools, c.run)
		if below := p.Below(c.maker); c.isReturned && !slices.ContainsFunc(kept, func(other command) bool { return below[other.maker] }) {
			tools = append(tools, c.maker)
		}
	}
	return tools
}

// toolCalls returns the calls of the hand-written subcommands that serve nothing. Those run as a job, or with a person's rights.
func toolCalls(p *values.Program) (tools []*values.Node) {
	for _, f := range p.Funcs {
		selected, serving := []*values.Node{}, map[string]bool{}
		for _, n := range f.Effects {
			if p.Runs(n) && n.Call.Subcommand != "" {
				selected = append(selected, n)
				serving[n.Call.Subcommand] = serving[n.Call.Subcommand] || startsServing(n) || leadsToServing(p, p.Callees(n)...)
			}
		}
		tools = append(tools, slices.DeleteFunc(selected, func(n *values.Node) bool { return serving[n.Call.Subcommand] })...)
	}
	return tools
}

func commandsOf(p *values.Program, words map[string]bool) (commands []command) {
	added := subcommands(p)
	for _, store := range slices.Concat(p.Stores(kube.CommandRun), p.Stores(kube.CommandRunError)) {
		c := command{maker: store.Func}
		made := literals(p, store.In[0])
		isAmong := func(others []*values.Node) bool {
			return slices.ContainsFunc(made, func(n *values.Node) bool { return slices.Contains(others, n) })
		}
		usages := texts(p.Field(p.Eval(store.In[0], nil), kube.CommandUse))
		c.isUnnamed = len(usages) > 0 && isAmong(added) &&
			!slices.ContainsFunc(usages, func(usage string) bool {
				name, _, _ := strings.Cut(usage, " ")
				return words[name]
			})
		c.isReturned = len(c.maker.Results) > 0 && isAmong(literals(p, c.maker.Results[0]))
		for _, c.run = range unwrapped(p, store.In[1]) {
			commands = append(commands, c)
		}
	}
	return commands
}

// unwrapped returns the own functions that a value is, or that were given to the wrapper which returned it.
func unwrapped(p *values.Program, n *values.Node) (funcs []*values.Func) {
	if n.Op == inventory.OpResult {
		for _, argument := range n.In[0].In[1:] {
			funcs = append(funcs, functions(p, argument)...)
		}
	}
	if len(funcs) > 0 {
		return funcs
	}
	return functions(p, n)
}

func functions(p *values.Program, n *values.Node) (funcs []*values.Func) {
	for _, v := range p.Eval(n, nil) {
		if f := p.Func(v.Name); v.Sort == values.Function && f != nil {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

// subcommands returns where the commands are made that are added to others.
func subcommands(p *values.Program) (added []*values.Node) {
	for _, f := range p.Funcs {
		for _, n := range f.Effects {
			if p.Runs(n) && n.Call.Wire == kube.WireSubcommands {
				added = append(added, literals(p, n.Arg(1))...)
			}
		}
	}
	return added
}

// literals returns the structs that a value can be, and those that are copied into them.
func literals(p *values.Program, n *values.Node) (made []*values.Node) {
	for _, v := range p.Eval(n, nil) {
		if v.Sort == values.Object {
			made = append(append(made, v.Node), v.Node.In...)
		}
	}
	return made
}
