package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/summary"
)

// A Loop is one execution of a loop.
type Loop struct {
	Parent *Loop
	// Start is the time at which it began.
	Start int
	// Again is the condition under which the first pass is followed by another.
	Again Cond

	order *Value // the Unordered mark of what it ranges over, or a slice that may hold one
	pass  int
}

// A region is a natural loop, or the whole function.
type region struct {
	parent *region
	header *ssa.BasicBlock
	// blocks are its own and the headers of the loops directly in it, each after those that lead to it.
	blocks []*ssa.BasicBlock
	height int
}

func (r *region) contains(inner *region) bool {
	for inner != nil && inner != r {
		inner = inner.parent
	}
	return inner != nil
}

// regions returns the whole function's region, and the innermost one of each block.
func regions(fn *ssa.Function) (*region, []*region) {
	order := postorder(fn)
	of := make([]*region, len(fn.Blocks))
	for _, header := range order { // inner loops come first
		var work []*ssa.BasicBlock
		for _, tail := range header.Preds {
			if header.Dominates(tail) {
				work = append(work, tail)
			}
		}
		if len(work) == 0 {
			continue
		}
		loop := &region{header: header, height: 1}
		of[header.Index] = loop
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			inner := of[b.Index]
			for inner != nil && inner.parent != nil {
				inner = inner.parent
			}
			if inner == nil {
				of[b.Index] = loop
				work = append(work, b.Preds...)
			} else if inner != loop {
				inner.parent, loop.height = loop, max(loop.height, inner.height+1)
				work = append(work, inner.header.Preds...)
			}
		}
	}
	whole := new(region)
	for _, b := range slices.Backward(order) {
		if of[b.Index] == nil {
			of[b.Index] = whole
		}
		r := of[b.Index]
		if r.blocks = append(r.blocks, b); r.header == b {
			if r.parent == nil {
				r.parent = whole
			}
			r.parent.blocks = append(r.parent.blocks, b)
		}
	}
	return whole, of
}

// postorder takes the last successor first, so that its reverse follows the source.
func postorder(fn *ssa.Function) (order []*ssa.BasicBlock) {
	seen := make([]bool, len(fn.Blocks))
	var visit func(b *ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		seen[b.Index] = true
		for _, next := range slices.Backward(b.Succs) {
			if !seen[next.Index] {
				visit(next)
			}
		}
		order = append(order, b)
	}
	visit(fn.Blocks[0])
	return order
}

// counts reports whether a loop's condition must fail sooner or later, so that the
// loop can be left after the passes that stand for all.
func counts(cond ssa.Value) bool {
	switch cond := cond.(type) {
	case *ssa.BinOp:
		return cond.Op == token.LSS || cond.Op == token.LEQ || cond.Op == token.GTR || cond.Op == token.GEQ
	case *ssa.Extract:
		_, isRange := cond.Tuple.(*ssa.Next)
		return isRange
	}
	return false
}

// Order returns the Unordered mark in v that has not been settled, or nil.
func (f *Func) Order(v *Value, time int) (mark *Value) {
	if f.unordered {
		f.Walk(v, time, func(v *Value) bool {
			if mark == nil && v.Marked(Unordered) && !v.Settled {
				mark = v
			}
			return mark == nil && KeepsOrder(v)
		})
	}
	return mark
}

// KeepsOrder reports whether the order of what v is made of shows in v.
func KeepsOrder(v *Value) bool {
	return v.Kind != summary.Closure && (v.Kind != summary.Derived || v.Tag != Opaque && v.Tag != Length)
}

// Unorder returns a new Unordered mark.
func (f *Func) Unorder(trail *Trail) *Value {
	f.unordered = true
	return f.Mark(Unordered, nil, trail)
}

// accumulated marks v if storing it makes what is at place grow in the order of a map.
func (f *Func) accumulated(place, v *Value) *Value {
	if place.indexed {
		return v
	}
	for loop := f.loop; loop != nil; loop = loop.Parent {
		if loop.order != nil && place.Root().Time < loop.Start {
			v = f.grown(v, f.Read(place), loop)
		}
	}
	return v
}

// grown marks v with the loop's order if v is old with something added.
func (f *Func) grown(v, old *Value, loop *Loop) *Value {
	if loop.order == nil || !v.Type.Is(summary.Slice) && !v.Type.Is(summary.String) {
		return v
	}
	var adds func(v *Value, depth int) bool
	seen := map[*Value]bool{}
	adds = func(v *Value, depth int) bool {
		if v == old || seen[v] {
			return v == old && depth > 0
		}
		if v.Kind == summary.Derived && KeepsOrder(v) {
			depth++
		} else if v.Kind != summary.Choice {
			return false
		}
		seen[v] = true
		return len(seen) < maxWalk && slices.ContainsFunc(v.Args, func(arg *Value) bool { return adds(arg, depth) })
	}
	if !adds(v, 0) {
		return v
	}
	return f.Ordered(v, loop.order)
}

// Ordered returns the slice or string v with an Unordered mark in it, and otherwise the same.
func (f *Func) Ordered(v, mark *Value) *Value {
	if v.Type.Is(summary.String) {
		return f.Derive(Mixed, v.Type, v, mark)
	}
	nothing := f.Fresh(v.Type, f.Record(f.Unknown(nil), []*Field{heldField}, mark))
	nothing.Args = append(nothing.Args, f.Int(0))
	return f.Derive(Append, v.Type, v, nothing)
}

// HasUnordered reports whether any value of the function has an Unordered mark.
func (f *Func) HasUnordered() bool { return f.unordered }
