package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A loop whose count is known runs pass by pass. In any other, two passes stand for all, and more
// follow while they reach new code. Where further passes could do what those have not, all that they
// can change is unknown afterwards, which no pass can change any more.

func (x *executor) runLoop(r *region) {
	x.clock++
	loop := &Loop{Parent: x.loop, Start: x.Now()}
	again, leaving, floor := x.again, x.leaving, x.Left()-maxUnrolling
	x.loop = loop
	for unreached, more := len(x.SSA.Blocks), true; more; {
		deservesPass := func() bool {
			before := unreached
			unreached = len(x.unreachedIn(r))
			return x.Hears == Everything && (loop.pass == 0 && r.height <= 2 ||
				loop.counted && loop.pass+1 < maxPasses && x.Left() > floor ||
				loop.pass > 0 && loop.pass+1 < maxExploring && 0 < unreached && unreached < before)
		}
		// A loop that tests last must know that before its last pass.
		if x.leaving = nil; !testsFirst(r) {
			if more = deservesPass(); !more {
				x.leaving = r
			}
		}
		x.runBlocks(r, r.blocks)
		if loop.pass == 0 {
			loop.Again = x.joined(x.arriving[r.header.Index])
		}
		more = len(x.arriving[r.header.Index]) > 0 && (testsFirst(r) && deservesPass() || !testsFirst(r) && more)
		x.again = again || !loop.counted
		loop.pass++
	}
	if testsFirst(r) {
		// Only the condition runs once more. It may take several blocks.
		x.leaving = r
		for _, b := range r.blocks {
			if x.regionOf[b.Index] == r && (b == r.header || x.exits(b) && isCondition(b)) {
				x.runBlock(b)
			}
			x.arriving[b.Index] = nil
		}
	}
	x.arriving[r.header.Index] = nil
	x.loop, x.again, x.leaving = loop.Parent, again, leaving
}

// testsFirst reports whether the loop's header is its condition, and not its body.
func testsFirst(r *region) bool {
	return r.header.Comment != "rangeint.body" && len(r.header.Succs) == 2
}

func isCondition(b *ssa.BasicBlock) bool {
	return b.Comment == "cond.true" || b.Comment == "cond.false"
}

func (x *executor) exits(b *ssa.BasicBlock) bool {
	return slices.ContainsFunc(b.Succs, func(next *ssa.BasicBlock) bool {
		return !x.regionOf[b.Index].contains(x.regionOf[next.Index])
	})
}

// allBlocks lists those of a loop, and of the loops in it.
func (x *executor) allBlocks(r *region) (blocks []*ssa.BasicBlock) {
	for _, b := range r.blocks {
		if inner := x.regionOf[b.Index]; inner != r {
			blocks = append(blocks, x.allBlocks(inner)...)
		} else {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (x *executor) unreachedIn(r *region) []*ssa.BasicBlock {
	return slices.DeleteFunc(x.allBlocks(r), func(b *ssa.BasicBlock) bool { return x.reached[b.Index] })
}

func (x *executor) branch(instr *ssa.If) {
	b, c := x.block, x.Holds(x.value(instr.Cond))
	r := x.regionOf[b.Index]
	if r == x.whole || !x.exits(b) || !counts(instr.Cond) || !(b == r.header && testsFirst(r) || slices.Contains(b.Succs, r.header)) {
		x.fork(c)
		return
	}
	staysIf := truth(r.contains(x.regionOf[b.Succs[0].Index]))
	known, small := x.knowsCount(instr.Cond)
	if x.loop.counted = known && small; r != x.leaving && (!known || small || x.loop.pass == 0) {
		x.fork(c)
		return
	}
	goesOn := c ^ staysIf ^ 1
	if _, isRange := instr.Cond.(*ssa.Extract); isRange && known {
		goesOn = bdd.True
	}
	if r != x.leaving {
		x.fork(staysIf) // it is left only after the passes that stand for all
		return
	}
	unseen := x.unreachedIn(r)
	if known {
		unseen = x.allBlocks(r)
	}
	x.leave(r, b.Succs[staysIf], x.And(goesOn, truth(len(unseen) > 0)), unseen)
}

func (x *executor) fork(c Cond) {
	yes, no := x.divide(x.path, c)
	x.jump(x.block.Succs[0], yes)
	x.jump(x.block.Succs[1], no)
}

// knowsCount reports whether the program spells out how many passes a loop makes, and whether they can all be run.
func (x *executor) knowsCount(cond ssa.Value) (known, small bool) {
	test, ok := cond.(*ssa.BinOp)
	if !ok {
		// The entries of a map come in any order, so a literal is not run through.
		next := cond.(*ssa.Extract).Tuple.(*ssa.Next)
		m := x.value(next.Iter)
		return m.Kind == summary.Fresh && isFollowed(m.Type) && len(m.Written()) > 3 && m.Written()[0].Field() == nil && m.Written()[0].Args[1].Kind == summary.Const, false
	}
	a, b := x.constant(x.value(test.X)), x.constant(x.value(test.Y))
	return x.literal(a) == bdd.True && x.literal(b) == bdd.True, max(a.Int-b.Int, b.Int-a.Int) <= maxPasses
}

// leave ends a loop. Where it would go on, the blocks that are unseen may do anything that they can.
func (x *executor) leave(r *region, exit *ssa.BasicBlock, goesOn Cond, unseen []*ssa.BasicBlock) {
	if !x.Overlap(x.path, goesOn) {
		x.jump(exit, x.path)
		return
	}
	x.When(goesOn, func() {
		x.Strays()
		x.havocBy(TooManyPasses, x.changedBy(unseen)...)
	})
	widen := func(v *Value) *Value { return x.Choice(goesOn, x.Unknown(v.Type), v) }
	for _, instr := range r.header.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok && testsFirst(r) {
			x.define(phi, widen(x.value(phi)))
		}
	}
	x.jump(exit, x.path)
	if !testsFirst(r) {
		left := x.arriving[exit.Index]
		for i, v := range left[len(left)-1].phis {
			left[len(left)-1].phis[i] = widen(v)
		}
	}
}

// changedBy lists the values through which some blocks may write.
func (x *executor) changedBy(blocks []*ssa.BasicBlock) (changed []*Value) {
	seen := map[ssa.Value]bool{}
	var add func(operand ssa.Value)
	add = func(operand ssa.Value) {
		if seen[operand] {
			return
		}
		seen[operand] = true
		if r := x.registers[operand]; r != nil {
			changed = append(changed, r.value)
		}
		// What one pass has read from a collection stands for what the others would.
		if instr, ok := operand.(ssa.Instruction); ok && (x.registers[operand] == nil || x.regionOf[x.block.Index].contains(x.regionOf[instr.Block().Index])) {
			for _, inner := range instr.Operands(nil) {
				add(*inner)
			}
		}
	}
	for _, b := range blocks {
		for _, instr := range b.Instrs {
			switch instr := instr.(type) {
			case *ssa.Store:
				add(instr.Addr)
			case *ssa.MapUpdate:
				add(instr.Map)
			case ssa.CallInstruction:
				if call := instr.Common(); !x.lib.Harmless(&Call{Callee: ssautil.Callee(call), Signature: call.Signature()}) {
					for _, operand := range instr.Operands(nil) {
						add(*operand)
					}
				}
			}
		}
	}
	return changed
}
