package loopaddr

import (
	"encoding/json"
	"fmt"
	"sort"
	"sync"

	"example.com/legacy/loopaddr/shed"
)

func lent(tools []Tool, rack *shed.Rack, visit func(*Tool), sink interface{ Take(*Tool) }) (texts []string, copies []Tool, data [][]byte) {
	for _, tool := range tools {
		rack.HangCopy(&tool)
		visit(&tool)
		sink.Take(&tool)
		texts = append(texts, tool.Label(), fmt.Sprint(&tool), shed.Lend(&tool).Tool.Name, *shed.NameOf(&tool), string(tool.Serial[:]))
		copies = append(copies, *shed.Same(&tool), tool.Copy())
		encoded, _ := json.Marshal(&tool)
		data = append(data, encoded, append([]byte(nil), tool.Serial[:]...))
	}
	return texts, copies, data
}

func bytesAreCopied(tools []Tool, buffer []byte) (all []byte) {
	for _, tool := range tools {
		all = append(all, tool.Serial[:]...)
		copy(buffer, tool.Serial[:])
	}
	return all
}

func elementsAreCopied(grips [][2]shed.Grip, buffer []shed.Grip) (all []shed.Grip) {
	for _, pair := range grips {
		all = append(all, pair[:]...)
		copy(buffer, pair[:])
	}
	return all
}

func copiedFirst(tools []Tool) (all []*Tool, names []*string, getters []func() Tool) {
	for i, tool := range tools {
		copied := tool
		all = append(all, &copied, &tools[i], shed.To(tool), tool.Owner)
		names = append(names, shed.To(tool.Name), &tool.Parts[0], &tool.Owner.Name)
		getters = append(getters, tool.Copy)
	}
	for _, tool := range tools {
		tool := tool
		all = append(all, &tool)
	}
	return all, names, getters
}

func pointers(tools []*Tool) (all []any) {
	for _, tool := range tools {
		all = append(all, &tool.Name, tool.Label, tool.Serial[:])
	}
	return all
}

func leavesTheLoop(tools []Tool, rack *shed.Rack) (found *Tool, all []*Tool) {
	for _, tool := range tools {
		if tool.Weight == 0 {
			rack.Hang(&tool)
			all = append(all, &tool)
			break
		}
	}
search:
	for _, tool := range tools {
		switch tool.Name {
		case "hoe":
			found = &tool
			break search
		case "rake":
			go shed.Weigh(&tool)
			return &tool, nil
		case "axe":
			found = &tool
			goto end
		}
	}
end:
	return found, all
}

func leavesByItsOwnResult(tools []Tool) (found *Tool) {
	for _, tool := range tools {
		if tool.Name == "hoe" {
			found = &tool
		}
		if found != nil {
			break
		}
	}
	return found
}

func leavesByFlag(tools []Tool) (found *Tool) {
	for _, tool := range tools {
		done := false
		for _, part := range tool.Parts {
			if part == "blade" {
				found, done = &tool, true
				break
			}
		}
		if done {
			break
		}
	}
	return found
}

func firstOfEachRack(racks [][]Tool) (firsts []*Tool) {
	for _, tools := range racks {
		var first *Tool
		for _, tool := range tools {
			if tool.Weight > 0 {
				first = &tool
				break
			}
		}
		firsts = append(firsts, first)
	}
	return firsts
}

func lastOne(tools []Tool) (last *Tool) {
	for _, tool := range tools {
		last = &tool
	}
	return last
}

func scratchVariable(tools []Tool) (total int) {
	var current *Tool
	for _, tool := range tools {
		if tool.Weight < 0 {
			continue
		}
		current = &tool
		total += shed.Weigh(current)
	}
	return total
}

func scratchField(tools []Tool, send func(*card)) {
	request := &card{}
	for _, tool := range tools {
		if tool.Weight < 0 {
			continue
		}
		request.name = &tool.Name
		send(request)
	}
}

func livesForOneIteration(tools []Tool, use func(...any)) {
	for _, tool := range tools {
		var batch []*Tool
		for range tool.Parts {
			batch = append(batch, &tool)
		}
		rack := &shed.Rack{}
		rack.Hang(&tool)
		use(batch, rack, map[string]*Tool{tool.Name: &tool}, card{name: &tool.Name})
	}
}

func reusedBuffer(tools []Tool, use func([]*Tool)) {
	var batch []*Tool
	for _, tool := range tools {
		batch = append(batch[:0], &tool)
		use(batch)
	}
}

func closuresThatEndInTime(tools []Tool) {
	for _, tool := range tools {
		shed.Now(func() { println(tool.Name) })
		sort.Slice(tool.Parts, func(a, b int) bool { return tool.Parts[a] < tool.Parts[b] })
		func() {
			defer func() { println(tool.Name) }()
		}()
		defer println(tool.Name)
		go func(tool Tool) { println(tool.Name) }(tool)
		go tool.Copy()
	}
}

func waitsInEachIteration(tools []Tool) {
	for _, tool := range tools {
		var wg sync.WaitGroup
		for range tool.Parts {
			wg.Add(1)
			go func() {
				defer wg.Done()
				println(tool.Name)
			}()
		}
		wg.Wait()
	}
	for _, tool := range tools {
		done := make(chan int)
		go func() { done <- shed.Weigh(&tool) }()
		<-done
	}
}
