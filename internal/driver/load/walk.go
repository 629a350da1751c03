package load

import (
	"runtime"
	"sync"
)

// Walk calls visit for each package after it has returned for the package's imports.
// It makes as many calls at once as there are processors.
func (g *Graph) Walk(visit func(*Package)) {
	walk(g.Packages, func(p *Package) []*Package { return p.Imports }, visit)
}

// walk visits each package after those that it waits for, which must be among them.
func walk(packages []*Package, waitsFor func(*Package) []*Package, visit func(*Package)) {
	var (
		mu      sync.Mutex
		pending = make(map[*Package]int, len(packages))
		waiting = make(map[*Package][]*Package, len(packages))
		ready   = make(chan *Package, len(packages))
		left    sync.WaitGroup
	)
	for _, p := range packages {
		for _, first := range waitsFor(p) {
			waiting[first] = append(waiting[first], p)
			pending[p]++
		}
		if pending[p] == 0 {
			ready <- p
		}
	}
	left.Add(len(packages))
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for p := range ready {
				visit(p)
				mu.Lock()
				for _, next := range waiting[p] {
					if pending[next]--; pending[next] == 0 {
						ready <- next
					}
				}
				mu.Unlock()
				left.Done()
			}
		}()
	}
	left.Wait()
	close(ready)
}

// Closure returns all that p imports, directly or not, each after its own imports.
func (p *Package) Closure() []*Package {
	var order []*Package
	seen := map[*Package]bool{}
	var visit func(*Package)
	visit = func(p *Package) {
		for _, imported := range p.Imports {
			if !seen[imported] {
				seen[imported] = true
				visit(imported)
				order = append(order, imported)
			}
		}
	}
	visit(p)
	return order
}
