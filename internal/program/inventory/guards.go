package inventory

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// maxGuards bounds the tests that are kept for a block.
const maxGuards = 24

// A guard is a test that has passed wherever a block runs. Guards keep a helper that switches on
// its argument from seeming to do everything to every kind.
type guard struct {
	subject ssa.Value
	node    Ref
	test    *Test
}

func (l *lowerer) guardsOf(block *ssa.BasicBlock) []guard {
	guards, ok := l.guards[block]
	if ok || block.Idom() == nil {
		return guards
	}
	// The subject of a test may lead back here, through a loop.
	l.guards[block] = nil
	guards = l.guardsOf(block.Idom())
	if subject, test := l.entryTest(block); test != nil && len(guards) < maxGuards {
		node := l.add(block.Parent(), Node{Op: OpTest, In: []Ref{l.value(subject)}, Test: test})
		guards = append(slices.Clip(guards), guard{subject, node, test})
	}
	l.guards[block] = guards
	return guards
}

// entryTest returns what every edge into the block says of one value.
func (l *lowerer) entryTest(block *ssa.BasicBlock) (subject ssa.Value, all *Test) {
	for _, from := range block.Preds {
		branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
		if !ok || from.Succs[0] == from.Succs[1] {
			return nil, nil
		}
		tested, test := l.testOf(branch.Cond)
		if test == nil {
			return nil, nil
		}
		test.Negated = test.Negated != (from.Succs[1] == block)
		if all == nil {
			subject, all = tested, test
			continue
		}
		if tested != subject || test.Negated || all.Negated || test.Interface != "" || all.Interface != "" {
			return nil, nil
		}
		all.Types, all.Consts = append(all.Types, test.Types...), append(all.Consts, test.Consts...)
	}
	return subject, all
}

func (l *lowerer) testOf(condition ssa.Value) (ssa.Value, *Test) {
	switch c := condition.(type) {
	case *ssa.Extract:
		if assertion, ok := c.Tuple.(*ssa.TypeAssert); ok && followed(assertion.X.Type()) && typeParamOf(assertion.AssertedType) == nil {
			if types.IsInterface(assertion.AssertedType) {
				return unconverted(assertion.X), &Test{Interface: l.interfaceOf(assertion.AssertedType)}
			}
			return unconverted(assertion.X), &Test{Types: []string{kube.TypeName(assertion.AssertedType)}}
		}
	case *ssa.Parameter:
		return c, &Test{Consts: []string{"true"}}
	case *ssa.BinOp:
		// A field or variable may change in ways that the stage does not see.
		param, isParam := c.X.(*ssa.Parameter)
		if other, ok := c.Y.(*ssa.Const); ok && isParam && (c.Op == token.EQL || c.Op == token.NEQ) {
			if text, ok := constText(other); ok {
				return param, &Test{Consts: []string{text}, Negated: c.Op == token.NEQ}
			}
		}
	}
	return nil, nil
}

func unconverted(v ssa.Value) ssa.Value {
	if changed, ok := v.(*ssa.ChangeInterface); ok {
		return unconverted(changed.X)
	}
	return v
}

// narrowed lowers a value without the types that the block's guards rule out.
func (l *lowerer) narrowed(v ssa.Value, block *ssa.BasicBlock) Ref {
	ref := l.value(v)
	if ref > Nothing && types.IsInterface(v.Type()) {
		for _, g := range l.guardsOf(block) {
			if g.subject == unconverted(v) {
				ref = l.add(block.Parent(), Node{Op: OpTest, In: []Ref{ref}, Test: g.test})
			}
		}
	}
	return ref
}

// guarded lowers a value that leaves a block, so that it counts only where the block can run.
func (l *lowerer) guarded(v ssa.Value, block *ssa.BasicBlock) Ref {
	in := []Ref{l.narrowed(v, block)}
	if in[0] <= Nothing {
		return in[0]
	}
	for _, g := range l.guardsOf(block) {
		in = append(in, g.node)
	}
	if len(in) == 1 {
		return in[0]
	}
	return l.add(block.Parent(), Node{Op: OpWhen, In: in})
}

// switchesOf returns the tests of the receiver's fields on the way to a block.
func switchesOf(block *ssa.BasicBlock) (switches []Switch) {
	fn := block.Parent()
	if fn.Signature.Recv() == nil {
		return nil
	}
	for _, b := range branchesTo(block) {
		if len(switches) == maxGuards {
			break
		}
		tested, on, isHook := b.cond, b.taken, false
		if test, ok := tested.(*ssa.BinOp); ok && isNil(test.Y) {
			if _, isHook = test.X.Type().Underlying().(*types.Signature); isHook {
				tested, on = test.X, on == (test.Op == token.NEQ)
			}
		}
		if load, ok := tested.(*ssa.UnOp); ok && load.Op == token.MUL {
			if address, ok := load.X.(*ssa.FieldAddr); ok && address.X == fn.Params[0] {
				if f := fieldOf(address.X.Type(), address.Field); f.followed && !f.tagged {
					switches = append(switches, Switch{f.name, on, isHook})
				}
			}
		}
	}
	return switches
}
