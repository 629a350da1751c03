package loopaddr

import (
	"sync"
	"time"

	"example.com/legacy/loopaddr/shed"
)

func keptByCallees(tools []Tool, rack *shed.Rack, stack *shed.Stack[*Tool]) {
	for _, tool := range tools {
		rack.Hang(&tool) // want loopaddr
	}
	for _, tool := range tools {
		rack.Index(&tool) // want loopaddr
	}
	for _, tool := range tools {
		rack.HangAll(&tool) // want loopaddr
	}
	for _, tool := range tools {
		tool.HangOn(rack) // want loopaddr
	}
	for _, tool := range tools {
		stack.Push(&tool) // want loopaddr
	}
	for _, tool := range tools {
		shed.Lose(&tool) // want loopaddr
	}
	for _, tool := range tools {
		shed.Sharpen(&tool) // want loopaddr
	}
}

func hangTwiceRemoved(rack *shed.Rack, tool *Tool) { tool.HangOn(rack) }

func keptFarDown(tools []Tool, rack *shed.Rack) {
	for _, tool := range tools {
		if shed.Weigh(&tool) > 0 {
			hangTwiceRemoved(rack, &tool) // want loopaddr
		}
	}
}

func keptByLocalClosure(tools []Tool) (all []*Tool) {
	add := func(tool *Tool) { all = append(all, tool) }
	for _, tool := range tools {
		add(&tool) // want loopaddr
	}
	return all
}

func with(all []*Tool, tool *Tool) []*Tool { return append(all, tool) }

func namer(tool *Tool) func() string { return func() string { return tool.Name } }

func handedBack(tools []Tool) (all []any, listed []*Tool) {
	for _, tool := range tools {
		all = append(all, shed.Lend(&tool)) // want loopaddr
	}
	for _, tool := range tools {
		all = append(all, shed.LendValue(&tool)) // want loopaddr
	}
	for _, tool := range tools {
		all = append(all, shed.Same(&tool)) // want loopaddr
	}
	for _, tool := range tools {
		all = append(all, shed.NameOf(&tool)) // want loopaddr
	}
	for _, tool := range tools {
		all = append(all, namer(&tool)) // want loopaddr
	}
	for _, tool := range tools {
		listed = with(listed, &tool) // want loopaddr
	}
	return all, listed
}

func handedBackThroughLocal(tools []Tool) (loans []*shed.Loan) {
	for _, tool := range tools {
		loan := shed.Lend(&tool) // want loopaddr
		if shed.Weigh(&tool) > 0 {
			loans = append(loans, loan)
		}
	}
	return loans
}

func closures(tools []Tool, rack *shed.Rack, jobs map[string]func()) (all []func() string) {
	for _, tool := range tools {
		all = append(all, func() string { return tool.Name }) // want loopaddr
	}
	for _, tool := range tools {
		all = append(all, tool.Label) // want loopaddr
	}
	for _, tool := range tools {
		jobs[tool.Name] = func() { println(tool.Weight) } // want loopaddr
	}
	for _, tool := range tools {
		rack.Later(func() { println(tool.Weight) }) // want loopaddr
	}
	for _, tool := range tools {
		time.AfterFunc(time.Second, func() { println(tool.Weight) }) // want loopaddr
	}
	for _, tool := range tools {
		job := func() { println(tool.Weight) } // want loopaddr
		rack.Later(job)
	}
	for _, tool := range tools {
		p := &tool // want loopaddr
		rack.Later(func() { println(p.Weight) })
	}
	return all
}

func pointersAreCapturedToo(tools []*Tool, rack *shed.Rack) {
	for _, tool := range tools {
		rack.Later(func() { println(tool.Weight) }) // want loopaddr
	}
}

func spawned(tools []Tool) {
	var wg sync.WaitGroup
	for i, tool := range tools {
		wg.Add(1)
		go func() { // want loopaddr
			defer wg.Done()
			println(i, tool.Name)
		}()
	}
	wg.Wait()
	for _, tool := range tools {
		go shed.Weigh(&tool) // want loopaddr
	}
	for _, tool := range tools {
		go tool.Label() // want loopaddr
	}
	for i := 0; i < 3; i++ {
		go func() { println(i) }() // want loopaddr
	}
}

func spawnedInsideLiteral(tools []Tool) {
	for _, tool := range tools {
		func() {
			go shed.Weigh(&tool) // want loopaddr
		}()
	}
}

func deferred(tools []Tool) {
	for _, tool := range tools {
		defer shed.Weigh(&tool) // want loopaddr
	}
	for _, tool := range tools {
		defer tool.Label() // want loopaddr
	}
	for _, tool := range tools {
		defer func() { println(tool.Name) }() // want loopaddr
	}
}
