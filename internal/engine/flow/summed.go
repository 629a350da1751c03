package flow

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A summary says of a computed value only what it carries on some path. Bit i of such a
// value's Int is set if it carries Args[i] on all paths.

// Summed reports whether v is a summary's word for something that is made of its Args.
func (v *Value) Summed() bool {
	return v.Kind == summary.Derived && (v.Text == byCall || v.Tag == Holds && v.Type == nil)
}

const byCall = "a call"

// SureArgs lists what a Summed value is made of on all paths.
func (v *Value) SureArgs() (sure []*Value) {
	for i, arg := range v.Args {
		if v.Int>>i&1 != 0 {
			sure = append(sure, arg)
		}
	}
	return sure
}

// summed completes the node for v with what that carries.
func (m *summariser) summed(n summary.Node, v *Value, carried []*Value, under Cond) int {
	n.Kind, n.Args = summary.Derived, m.parts(carried, under, 0)
	if !slices.ContainsFunc(carried, func(inner *Value) bool { return inner.travels || inner.Type.Is(summary.String) }) {
		return m.node(n)
	}
	const most = 16
	for roots, i := []*Value{v}, 0; i < len(roots) && i < most; i++ {
		m.walk(roots[i], m.end, maxWalk/4, func(inner *Value) bool {
			switch at := slices.Index(carried, inner); {
			case at >= 0:
				n.Int |= 1 << at
			case inner.Summed():
				roots = append(roots, inner.SureArgs()...)
			case inner.Kind == summary.Choice:
				if only := m.Narrow(inner, under); only.Kind != summary.Choice {
					roots = append(roots, only)
				}
			default:
				return ShowsParts(inner) && inner.Kind != summary.Blur && inner.Kind != summary.Copy
			}
			return false
		})
	}
	return m.node(n)
}

// isGiven reports whether v is a parameter, or what a captured variable holds.
func (m *summariser) isGiven(v *Value) bool {
	return v.Kind == summary.Input || v.Field() == Content && v.Parent().Kind == summary.Input && int(v.Parent().Int) >= m.s.Params
}
