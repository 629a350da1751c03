package summary

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
)

// String prints a line for each step and result, in the terms of Go where it can.
func (s *Summary) String() string {
	var lines []string
	for _, step := range s.Steps {
		lines = append(lines, s.StepString(step))
	}
	if s.Returns != bdd.True {
		lines = append(lines, "returns if "+s.CondString(s.Returns))
	}
	for _, result := range s.Results {
		lines = append(lines, "result "+s.NodeString(result))
	}
	if s.Acts {
		lines = append(lines, "acts")
	}
	return strings.Join(lines, "\n")
}

// StepString prints what happens, to what, and on which paths.
func (s *Summary) StepString(step Step) string {
	p := printer{s, maxPrinted}
	text := strings.TrimSpace(strings.TrimSpace(step.Kind+" "+step.Note) + " " + p.list(step.Args))
	if step.Cond != bdd.True {
		text += " if " + s.CondString(step.Cond)
	}
	return text
}

// NodeString prints a value.
func (s *Summary) NodeString(node int) string { return (&printer{s, maxPrinted}).node(node) }

// CondString prints a condition. ?N is a choice that callers can't see into, and ~N one that was too costly to keep.
func (s *Summary) CondString(c bdd.Cond) string { return (&printer{s, maxPrinted}).cond(c, "") }

// maxPrinted bounds the values and tests in one text, since both are graphs.
const maxPrinted = 60

type printer struct {
	*Summary
	left int
}

func (p *printer) list(nodes []int) string {
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		texts[i] = p.node(node)
	}
	return strings.Join(texts, ", ")
}

var wrappers = map[Kind]string{Fresh: "new", Snapshot: "content", Copy: "copy", Echo: "echo", Blur: "blur"}

func (p *printer) node(i int) string {
	if p.left--; p.left < 0 {
		return "…"
	}
	switch n := &p.Nodes[i]; n.Kind {
	case Input:
		return n.Text
	case Global:
		return "&" + n.Text
	case Outcome:
		return "outcome"
	case Zero:
		if n.Type.Nilable() {
			return "nil"
		}
		return "zero"
	case Const:
		if n.Type.Is(Int) {
			return strconv.FormatInt(n.Int, 10)
		}
		return strconv.Quote(n.Text)
	case Truth:
		return p.cond(n.Cond, "()")
	case Choice:
		return fmt.Sprintf("(%s ? %s : %s)", p.cond(n.Cond, ""), p.node(n.Args[0]), p.node(n.Args[1]))
	case Part:
		return p.selection(n)
	case Address:
		return "&" + p.selection(n)
	case Record:
		return p.record(n)
	case Fresh, Snapshot, Copy, Echo, Blur:
		return wrappers[n.Kind] + "(" + p.list(n.Args) + ")"
	case Closure, Derived, Mark:
		return strings.TrimSpace(cmp.Or(n.Tag, "func")+" "+n.Text) + "(" + p.list(n.Args) + ")"
	default:
		if n.NonNil && n.Type.Nilable() {
			return "something"
		}
		return "unknown"
	}
}

// selection leaves out the dereferences that Go does too.
func (p *printer) selection(n *Node) string {
	operand := strings.TrimLeft(p.node(n.Args[0]), "&*")
	switch {
	case len(n.Fields) == 0:
		return operand + "[" + p.node(n.Args[1]) + "]"
	case n.Fields[0].Name == ContentName:
		return "*" + operand
	}
	return operand + "." + n.Fields[0].Name
}

func (p *printer) record(n *Node) string {
	fields := make([]string, len(n.Fields))
	for i, field := range n.Fields {
		fields[i] = field.Name + ": " + p.node(n.Args[i+1])
	}
	base := ""
	if p.Nodes[n.Args[0]].Kind != Unknown {
		base = p.node(n.Args[0])
	}
	return base + "{" + strings.Join(fields, ", ") + "}"
}

// cond puts c in parentheses if it has an operator other than the one around it.
func (p *printer) cond(c bdd.Cond, around string) string {
	if c <= bdd.True {
		return strconv.FormatBool(c == bdd.True)
	}
	if p.left--; p.left < 0 {
		return "…"
	}
	branch := p.Branches[c>>1-1]
	then, otherwise := branch.Then^c&1, branch.Else^c&1
	var operator, text string
	join := func(op string, rest bdd.Cond, holds bool) {
		operator, text = op, p.cond(rest, op)+" "+op+" "+p.atom(branch.Atom, holds)
	}
	switch {
	case then <= bdd.True && otherwise <= bdd.True:
		return p.atom(branch.Atom, then == bdd.True)
	case otherwise == bdd.False:
		join("&&", then, true)
	case then == bdd.False:
		join("&&", otherwise, false)
	case then == bdd.True:
		join("||", otherwise, true)
	case otherwise == bdd.True:
		join("||", then, false)
	default:
		operator, text = "?", fmt.Sprintf("%s ? %s : %s", p.atom(branch.Atom, true), p.cond(then, "()"), p.cond(otherwise, "()"))
	}
	if around != "" && around != operator {
		return "(" + text + ")"
	}
	return text
}

// spellings have each test's form for when it holds, and for when it fails.
var spellings = map[Test][2]string{
	Nil: {"%s == nil", "%s != nil"}, Holds: {"%s", "!%s"}, Empty: {"len(%s) == 0", "len(%s) > 0"},
	Equal: {"%s == %s", "%s != %s"}, Less: {"%s < %s", "%s >= %s"}, Free: {"?%d", "!?%d"}, Vague: {"~%d", "!~%d"},
}

func (p *printer) atom(i int, holds bool) string {
	a := p.Atoms[i]
	format := spellings[a.Test][1]
	if holds {
		format = spellings[a.Test][0]
	}
	switch a.Test {
	case Free, Vague:
		return fmt.Sprintf(format, i)
	case Equal, Less:
		return fmt.Sprintf(format, p.node(a.A), p.node(a.B))
	}
	return fmt.Sprintf(format, p.node(a.A))
}
