package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A Loop is one execution of a loop.
type Loop struct {
	Parent *Loop
	// Start is the time at which it began.
	Start int
	// Again is the condition under which the first pass is followed by another.
	Again Cond
	// Walks is what the library wants to remember of the collection that the loop walks, or nil.
	Walks *Value

	// slice is the one that it walks, if any.
	slice *Value
	// counted is set if the program spells out how many passes it makes, so that each is run.
	counted bool
	pass    int
}

// Within reports whether l, which may be nil, is outer or lies in it.
func (l *Loop) Within(outer *Loop) bool {
	for l != nil && l != outer {
		l = l.Parent
	}
	return l != nil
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
