package verify

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// helperPackage is what generated programs call in another package.
const helperPackage = `package helper

type Box struct{ M map[string]int }

func Put(m map[string]int) { m["k"] = 1 }

func PutIf(m map[string]int, put bool) {
	if put {
		m["k"] = 1
	}
}

func Ensure(m map[string]int) map[string]int {
	if m == nil {
		return map[string]int{}
	}
	return m
}

func MakeIf(allocate bool) map[string]int {
	if !allocate {
		return nil
	}
	return map[string]int{}
}

func Init(m *map[string]int) {
	if *m == nil {
		*m = map[string]int{}
	}
}

func Has(m map[string]int) bool { return len(m) > 0 }
`

// A generator writes one program, a function of three booleans and a count, with its own helpers.
type generator struct {
	*rand.Rand
	name string
	// guarded programs have a guard for each write.
	guarded bool
	// maps are those in scope.
	maps    []string
	helpers []string
}

func generate(random *rand.Rand, name string, guarded bool) string {
	g := &generator{Rand: random, name: name, guarded: guarded, maps: []string{"x", "y", "box.M"}}
	body := g.expand("x := VALUE\ny := VALUE\nbox := &helper.Box{" + g.pick("", "M: x", "M: map[string]int{}") + "}\n_, _, _ = x, y, box\n")
	body += g.block(2) + g.block(2)
	return fmt.Sprintf("package programs\n\nimport \"example.com/libraries/helper\"\n\nfunc %s(a, b, c bool, n int) {\n%s}\n%s",
		name, body, strings.Join(g.helpers, ""))
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand fills in a template. MAP is the same map throughout, and FLAG the same input.
func (g *generator) expand(template string) string {
	for strings.Contains(template, "VALUE") {
		template = strings.Replace(template, "VALUE",
			g.pick("map[string]int(nil)", "map[string]int{}", `map[string]int{"k": 1}`, "make(map[string]int)", "helper.MakeIf("+g.flag()+")"), 1)
	}
	return strings.NewReplacer("MAP", g.pick(g.maps...), "OTHER", g.pick(g.maps...), "FLAG", g.flag()).Replace(template)
}

func (g *generator) flag() string { return g.pick("a", "b", "c", "!a", "!b", "!c") }

func (g *generator) condition() string {
	test := func() string {
		return g.expand(g.pick("FLAG", "FLAG", "FLAG", "MAP == nil", "MAP != nil", "len(MAP) > 0", "len(MAP) == 0", "helper.Has(MAP)"))
	}
	return g.pick(test(), test(), test()+" && "+test(), test()+" || "+test())
}

func (g *generator) block(depth int) (block string) {
	for range 1 + g.IntN(2) {
		block += g.statement(depth)
	}
	return block
}

func (g *generator) statement(depth int) string {
	kinds := []func() string{g.write, g.write, g.assignment}
	if depth > 0 {
		inner := func() string { return g.block(depth - 1) }
		kinds = append(kinds,
			func() string { return "if " + g.condition() + " {\n" + inner() + "}\n" },
			func() string { return "if " + g.condition() + " {\n" + inner() + "} else {\n" + inner() + "}\n" },
			func() string { return "if " + g.condition() + " {\n" + g.pick("", inner()) + "return\n}\n" },
			func() string { return "for range n {\n" + inner() + "}\n" },
			func() string { return g.call(depth - 1) },
		)
	}
	return kinds[g.IntN(len(kinds))]()
}

func (g *generator) assignment() string {
	// A helper makes no nil of its own, so what it can do is what its caller has it do.
	if !g.inHelper() && g.IntN(2) == 0 {
		return g.expand("MAP = VALUE\n")
	}
	return g.expand(g.pick("MAP = OTHER\n", "MAP = map[string]int{}\n", "MAP = helper.Ensure(OTHER)\n", "helper.Init(&MAP)\n"))
}

func (g *generator) inHelper() bool { return g.maps[0] == "m" }

func (g *generator) write() string {
	write := g.pick("MAP[\"k\"] = 1\n", "MAP[\"j\"]++\n", "helper.Put(MAP)\n", "helper.PutIf(MAP, FLAG)\n")
	if !g.guarded && g.IntN(3) > 0 {
		return g.expand(write)
	}
	return g.expand(g.pick(
		"if MAP == nil {\nMAP = map[string]int{}\n}\n"+write,
		"if len(MAP) == 0 {\nMAP = make(map[string]int)\n}\n"+write,
		"MAP = helper.Ensure(MAP)\n"+write,
		"helper.Init(&MAP)\n"+write,
		"if MAP == nil {\nreturn\n}\n"+write,
		"if MAP != nil {\n"+write+"}\n",
		"if helper.Has(MAP) {\n"+write+"}\n",
		"if _, ok := MAP[\"k\"]; ok {\n"+write+"}\n",
		"if MAP[\"k\"] == 1 {\n"+write+"}\n",
		"for range MAP {\n"+write+"break\n}\n",
		"if FLAG {\nMAP = map[string]int{}\n}\nif FLAG {\n"+write+"}\n",
		"if FLAG {\nhelper.Init(&MAP)\n}\nhelper.PutIf(MAP, FLAG)\n",
	))
}

// call returns a call of a new helper, which shares the box with its caller.
func (g *generator) call(depth int) string {
	outer := g.maps
	g.maps = []string{"m", "box.M"}
	body := g.block(depth)
	g.maps = outer
	name := fmt.Sprintf("%sHelper%d", g.name, len(g.helpers))
	g.helpers = append(g.helpers, fmt.Sprintf("\nfunc %s(m map[string]int, box *helper.Box, a, b, c bool, n int) {\n%s}\n", name, body))
	return g.expand(name + "(MAP, box, " + g.pick("a, b, c", "b, c, a", "!a, c, b") + ", n)\n")
}
