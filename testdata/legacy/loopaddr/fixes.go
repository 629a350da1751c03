package loopaddr

func keepsComments(tools []Tool) (all []*Tool) {
	for _, tool := range tools { // all of them
		// The order matters.
		all = append(all, &tool) // want loopaddr
	}
	return all
}

func copiesEachOnce(pairs map[string]string) (all []*string) {
	for key, value := range pairs {
		all = append(all, &key)   // want loopaddr
		all = append(all, &value) // want loopaddr
		all = append(all, &value) // want loopaddr
	}
	return all
}

func copiesWhatPointsToAChange(head *Tool) (jobs []func()) {
	for tool := head; tool != nil; tool = tool.Owner {
		tool.Weight++
		jobs = append(jobs, func() { println(tool.Name) }) // want loopaddr
	}
	return jobs
}

func noFixIfTheBodyCounts(n int) (all []*int) {
	for i := 0; i < n; i++ {
		all = append(all, &i) // want loopaddr
		i += 2
	}
	return all
}

type cursor struct{ at int }

func (c *cursor) advance() { c.at++ }

func noFixIfAMethodCounts(n int) (all []*cursor) {
	for c := (cursor{}); c.at < n; {
		all = append(all, &c) // want loopaddr
		c.advance()
	}
	return all
}

func noFixIfTheNameIsDeclaredLater(tools []Tool) (all []*Tool) {
	for _, tool := range tools {
		all = append(all, &tool) // want loopaddr
		tool := tool.Name
		println(tool)
	}
	return all
}
