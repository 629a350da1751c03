package flow

import (
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// EventsString prints a line for each event.
func (f *Func) EventsString() string {
	lines := make([]string, len(f.Events))
	for i, e := range f.Events {
		lines[i] = f.EventString(e)
	}
	return strings.Join(lines, "\n")
}

// EventString prints an event as a summary prints a step.
func (f *Func) EventString(e *Event) string {
	t := f.newTranscript()
	step := summary.Step{Kind: e.Kind.name, Note: e.Note, Cond: t.cond(e.Cond), Args: t.values(e.Args)}
	if e.Call != nil {
		step.Note = e.Call.Name()
	}
	return t.StepString(step)
}

// ValueString prints a value.
func (f *Func) ValueString(v *Value) string {
	t := f.newTranscript()
	return t.NodeString(t.value(v))
}

// CondString prints a condition.
func (f *Func) CondString(c Cond) string {
	t := f.newTranscript()
	return t.CondString(t.cond(c))
}

// A transcript has values and conditions in the form of a summary, with nothing left out, so that one printer serves both.
type transcript struct {
	*summary.Summary
	f        *Func
	nodes    map[*Value]int
	branches map[Cond]Cond
}

func (f *Func) newTranscript() *transcript {
	return &transcript{&summary.Summary{Atoms: make([]summary.Atom, len(f.atoms))}, f, map[*Value]int{}, map[Cond]Cond{}}
}

func (t *transcript) values(values []*Value) (nodes []int) {
	for _, v := range values {
		nodes = append(nodes, t.value(v))
	}
	return nodes
}

func (t *transcript) value(v *Value) int {
	i, ok := t.nodes[v]
	if ok || v == nil {
		return i
	}
	i = len(t.Nodes)
	t.nodes[v], t.Nodes = i, append(t.Nodes, summary.Node{})
	n := summary.Node{Kind: v.Kind, NonNil: v.NonNil, Type: v.Type, Tag: v.Tag, Text: v.Text, Int: v.Int, Fields: v.Fields, Args: t.values(v.Args)}
	if v.Kind == summary.Truth || v.Kind == summary.Choice {
		n.Cond = t.cond(v.Cond)
	}
	t.Nodes[i] = n
	return i
}

func (t *transcript) cond(c Cond) Cond {
	if c <= bdd.True {
		return c
	}
	written, ok := t.branches[c&^1]
	if !ok {
		v, lo, hi := t.f.Split(c &^ 1)
		a := t.f.atoms[v-1]
		t.Atoms[v-1] = summary.Atom{Test: a.test, A: t.value(a.a), B: t.value(a.b)}
		branch := summary.Branch{Atom: int(v - 1), Else: t.cond(lo), Then: t.cond(hi)}
		t.Branches = append(t.Branches, branch)
		written = Cond(len(t.Branches)) << 1
		t.branches[c&^1] = written
	}
	return written ^ c&1
}
