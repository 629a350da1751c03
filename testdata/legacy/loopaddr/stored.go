package loopaddr

import (
	"sync"

	"example.com/legacy/loopaddr/shed"
)

type Tool = shed.Tool

func appended(tools []Tool) (all []*Tool) {
	for _, tool := range tools {
		all = append(all, &tool) // want loopaddr
	}
	return all
}

func byIndex(tools []Tool) []*Tool {
	all := make([]*Tool, len(tools))
	for i, tool := range tools {
		all[i] = &tool // want loopaddr
	}
	return all
}

func byKey(tools map[string]Tool) map[string]*Tool {
	all := map[string]*Tool{}
	for name, tool := range tools {
		all[name] = &tool // want loopaddr
	}
	return all
}

func asKey(tools []Tool, seen map[*Tool]bool) {
	for _, tool := range tools {
		seen[&tool] = true // want loopaddr
	}
}

func grouped(tools []Tool) map[int][]*Tool {
	groups := map[int][]*Tool{}
	for _, tool := range tools {
		groups[tool.Weight] = append(groups[tool.Weight], &tool) // want loopaddr
	}
	return groups
}

func keys(tools map[string]Tool) (names []*string) {
	for name := range tools {
		names = append(names, &name) // want loopaddr
	}
	return names
}

func counter(n int) (all []*int) {
	for i := 0; i < n; i++ {
		all = append(all, &i) // want loopaddr
	}
	return all
}

func received(in <-chan Tool, out chan<- *Tool) {
	for tool := range in {
		out <- &tool // want loopaddr
	}
}

func selected(tools []Tool, out chan<- *Tool, stop <-chan struct{}) {
	for _, tool := range tools {
		select {
		case out <- &tool: // want loopaddr
		case <-stop:
			return
		}
	}
}

type card struct {
	name, other *string
	size        *int
	extra       any
}

func twoFields(tools []Tool) []card {
	cards := make([]card, len(tools))
	for i, tool := range tools {
		cards[i] = card{
			name: &tool.Name,      // want loopaddr
			size: &tool.Grip.Size, // want loopaddr
		}
	}
	return cards
}

func twoVariables(pairs map[string]string) (cards []*card) {
	for key, value := range pairs {
		cards = append(cards, &card{
			name:  &key,   // want loopaddr
			other: &value, // want loopaddr
		})
	}
	return cards
}

func filledInSteps(tools []Tool) (cards []card) {
	for _, tool := range tools {
		var c card
		c.extra = &tool // want loopaddr
		if shed.Weigh(&tool) > 0 {
			cards = append(cards, c)
		}
	}
	return cards
}

func throughLocals(tools []Tool) (all []*Tool) {
	for _, tool := range tools {
		kept := &tool // want loopaddr
		looked := &tool
		if looked.Weight > 0 {
			again := kept
			all = append(all, again)
		}
	}
	return all
}

func fieldThroughLocal(tools []Tool) (names []*string) {
	for _, tool := range tools {
		p := &tool // want loopaddr
		names = append(names, &p.Name)
	}
	return names
}

func arrays(tools []Tool) (whole, parts [][]byte, firsts []*byte) {
	for _, tool := range tools {
		whole = append(whole, tool.Serial[:]) // want loopaddr
	}
	for _, tool := range tools {
		parts = append(parts, tool.Serial[:2]) // want loopaddr
	}
	for _, tool := range tools {
		firsts = append(firsts, &tool.Serial[0]) // want loopaddr
	}
	return whole, parts, firsts
}

func heaviest(tools []Tool) (best *Tool) {
	for _, tool := range tools {
		if best == nil || tool.Weight > best.Weight {
			best = &tool // want loopaddr
		}
	}
	return best
}

func matchWithoutBreak(tools []Tool, rack *shed.Rack) {
	for _, tool := range tools {
		if tool.Name == "hoe" {
			rack.Last = &tool // want loopaddr
		}
	}
}

func matchThenContinue(tools []Tool) (hoe *Tool, others int) {
	for _, tool := range tools {
		if tool.Name == "hoe" {
			hoe = &tool // want loopaddr
			continue
		}
		others++
	}
	return hoe, others
}

func previous(tools []Tool) bool {
	var before *Tool
	for _, tool := range tools {
		if before != nil && before.Weight > tool.Weight {
			return false
		}
		before = &tool // want loopaddr
	}
	return true
}

func previousInField(tools []Tool, rack *shed.Rack) bool {
	for _, tool := range tools {
		if rack.Last != nil && rack.Last.Weight > tool.Weight {
			return false
		}
		rack.Last = &tool // want loopaddr
	}
	return true
}

func breaksInnerOnly(tools []Tool, wanted []string) (all []*Tool) {
	for _, tool := range tools {
		for _, name := range wanted {
			if tool.Name == name {
				all = append(all, &tool) // want loopaddr
				break
			}
		}
	}
	return all
}

func savedInInnerLoop(tools []Tool, wanted []string) (found *Tool) {
	for _, tool := range tools {
		for _, name := range wanted {
			if tool.Name == name {
				found = &tool // want loopaddr
				break
			}
		}
	}
	return found
}

func deeplyNested(sheds [][][][]Tool) (all []*Tool, shelves []*[][][]Tool) {
	for _, walls := range sheds {
		for _, racks := range walls {
			for _, tools := range racks {
				for _, tool := range tools {
					all = append(all, &tool)          // want loopaddr
					shelves = append(shelves, &walls) // want loopaddr
				}
			}
		}
	}
	return all, shelves
}

func collectedForEachRack(racks [][]Tool, use func([]*Tool)) {
	for _, tools := range racks {
		var all []*Tool
		for _, tool := range tools {
			all = append(all, &tool) // want loopaddr
		}
		use(all)
	}
}

func inLiteral(tools []Tool) (all []*Tool) {
	shed.Now(func() {
		for _, tool := range tools {
			all = append(all, &tool) // want loopaddr
		}
	})
	return all
}

func generic[T any](items []T) (all []*T) {
	for _, item := range items {
		all = append(all, &item) // want loopaddr
	}
	return all
}

var favourite *Tool

func inPackageVariable(tools []Tool) {
	for _, tool := range tools {
		if tool.Weight == 0 {
			favourite = &tool // want loopaddr
		}
	}
}

func inSyncMap(tools []Tool, m *sync.Map) {
	for _, tool := range tools {
		m.Store(tool.Name, &tool) // want loopaddr
	}
}

func inOtherElements(tools []Tool, cards []*card) {
	for i, tool := range tools {
		cards[i].name = &tool.Name // want loopaddr
	}
}

func chained(tools []Tool) (head *Tool) {
	for _, tool := range tools {
		tool.Owner = head
		head = &tool // want loopaddr
	}
	return head
}

func innerLoopComesLast(tools []Tool, wanted []string) (all []*Tool) {
	for _, tool := range tools {
		for _, name := range wanted {
			if tool.Name == name {
				all = append(all, &tool) // want loopaddr
			}
		}
	}
	return all
}
