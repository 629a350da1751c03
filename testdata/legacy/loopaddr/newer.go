//go:build go1.22

package loopaddr

func ownVariableForEachIteration(tools []Tool) (all []*Tool) {
	for i, tool := range tools {
		all = append(all, &tool)
		go func() { println(i) }()
	}
	return all
}
