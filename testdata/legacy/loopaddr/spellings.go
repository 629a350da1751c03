package loopaddr

import (
	"context"
	"fmt"
	"sync/atomic"

	"example.com/legacy/loopaddr/shed"
)

type wrapped struct {
	Tool
	note string
}

func promoted(all []wrapped) (names []*string, labels []func() string) {
	for _, w := range all {
		names = append(names, &w.Name)   // want loopaddr
		labels = append(labels, w.Label) // want loopaddr
	}
	return names, labels
}

func parenthesisedAndConverted(weights []int) (all []*int) {
	type kilos int
	var converted []*kilos
	for _, weight := range weights {
		all = append(all, (&(weight)))                   // want loopaddr
		converted = append(converted, (*kilos)(&weight)) // want loopaddr
	}
	println(len(converted))
	return all
}

func nestedLiterals(tools []Tool) (all []map[string][]*card) {
	for _, tool := range tools {
		all = append(all, map[string][]*card{"only": {{extra: shed.Loan{Tool: &tool}}}}) // want loopaddr
	}
	return all
}

func prependedAndSpread(tools []Tool) (front, spread []*Tool) {
	for _, tool := range tools {
		front = append([]*Tool{&tool}, front...) // want loopaddr
	}
	for _, tool := range tools {
		batch := []*Tool{&tool} // want loopaddr
		spread = append(spread, batch...)
	}
	return front, spread
}

func throughPointerParameter(tools []Tool, out *[]*Tool, best **Tool) {
	for _, tool := range tools {
		*out = append(*out, &tool) // want loopaddr
	}
	for _, tool := range tools {
		if tool.Weight > 0 {
			*best = &tool // want loopaddr
		}
	}
}

func firstMatchGoesOn(tools []Tool) (first *Tool, count int) {
	for _, tool := range tools {
		if first == nil {
			first = &tool // want loopaddr
		}
		count++
	}
	return first, count
}

func oneOfTwo(tools []Tool) (light, heavy *Tool) {
	for _, tool := range tools {
		switch {
		case tool.Weight < 3:
			light = &tool // want loopaddr
		case tool.Weight > 9:
			heavy = &tool // want loopaddr
		}
	}
	return light, heavy
}

func savedOnBothWays(tools []Tool) (found *Tool) {
	for _, tool := range tools {
		if tool.Name == "hoe" {
			found = &tool
			break
		}
		if tool.Name == "rake" {
			found = &tool // want loopaddr
		}
	}
	return found
}

func capturedVariable(tools []Tool) func() *Tool {
	var found *Tool
	for _, tool := range tools {
		if tool.Weight > 0 {
			found = &tool // want loopaddr
		}
	}
	return func() *Tool { return found }
}

func inLocalStruct(tools []Tool) shed.Rack {
	var rack shed.Rack
	for _, tool := range tools {
		if tool.Weight > 0 {
			rack.Last = &tool // want loopaddr
			fmt.Println(&rack)
		}
	}
	return rack
}

func sameKeyEachTime(tools []Tool, byKind map[string]*Tool) {
	for _, tool := range tools {
		if tool.Weight > 9 {
			byKind["heavy"] = &tool // want loopaddr
		}
	}
}

func closureInsideClosure(tools []Tool, rack *shed.Rack) {
	for _, tool := range tools {
		shed.Now(func() { // want loopaddr
			rack.Hang(&tool)
		})
	}
}

func closureFromOtherPackage(tools []Tool) (all []func() string) {
	for _, tool := range tools {
		all = append(all, shed.Namer(&tool)) // want loopaddr
	}
	return all
}

func endless(next func() Tool) (all []*Tool) {
	for tool := next(); ; tool = next() {
		if tool.Name == "" {
			return all
		}
		all = append(all, &tool) // want loopaddr
	}
}

func declaredInTheBody(next func() (Tool, bool)) (all []*Tool) {
	for {
		tool, ok := next()
		if !ok {
			return all
		}
		all = append(all, &tool)
	}
}

func onlyReadThrough(ctx context.Context, tools []Tool, total *atomic.Int64) (names []string, errs []error, grips []shed.Grip) {
	for _, tool := range tools {
		p := &tool
		names, grips = append(names, p.Name), append(grips, p.Grip)
		errs = append(errs, fmt.Errorf("%v: %w", p, ctx.Err()))
		total.Add(int64(p.Weight))
	}
	return names, errs, grips
}

func savedThenFails(tools []Tool, rack *shed.Rack) error {
	for _, tool := range tools {
		if tool.Weight < 0 {
			rack.Last = &tool
			return fmt.Errorf("%s floats", tool.Name)
		}
		if tool.Weight > 99 {
			rack.Hang(&tool)
			panic("too heavy")
		}
	}
	return nil
}

func copiedUnderTheSameNameInABranch(tools []Tool) (all []*Tool) {
	for _, tool := range tools {
		if tool := tool; tool.Weight > 0 {
			all = append(all, &tool)
		}
	}
	return all
}

func emptiedInEachIteration(tools []Tool, use func([]*Tool)) {
	var batch []*Tool
	for _, tool := range tools {
		for range tool.Parts {
			batch = append(batch, &tool)
		}
		use(batch)
		batch = nil
	}
}
