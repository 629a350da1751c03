package flow_test

import (
	"fmt"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/dev/testfunc"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

const preamble = `
type T struct { M map[string]int; N int; Next *T; List []int }
var unknown func(*T)
func guard(t *T) { if t.M == nil { t.M = map[string]int{} } }
`

func TestSummaries(t *testing.T) {
	testfunc.Check(t, preamble, []testfunc.Case{
		{Name: "a path through fields is one value", Source: `func F(t *T) bool { next := t.Next; return next.N == t.Next.N }`, Want: `
deref t
deref t.Next
result true`},
		{Name: "two branches on one test go the same way", Source: `func F(on bool) int { n := 1; if on { n = 2 }; if on { return n }; return 2 }`, Want: `result 2`},
		{Name: "a write to a parameter's map is a need", Source: `func F(m map[string]int, on bool) { if on { m["k"] = 1 } }`, Want: `
mapwrite m if on
write &m["k"], {#value: 1, #present: true} if on
quiet &m.#filled, true if on`},
		{Name: "a callee's guard is replayed", Source: `func F(t *T) bool { guard(t); return t.M == nil }`, Want: `
deref t
write &t.M, new(zero) if t.M == nil
result false`},
		{Name: "a result stays tied to its flag", Source: `func F(n int) (*T, bool) { if n < 0 { return nil, false }; return &T{N: 1}, true }`, Want: `
result (n < 0 ? nil : new(zero{N: 1}))
result n >= 0`},
		{Name: "a panic does not return", Source: `func F(n int) { if n < 3 { panic(n) } }`, Want: `returns if n >= 3`},
		{Name: "an unknown call blurs its argument", Source: `func F(t *T) { unknown(t) }`, Want: `
havoc example.com/libraries.unknown t
acts`},
		{Name: "a deferred function sets the result", Source: `func F() (n int) { defer func() { n = 2 }(); return 1 }`, Want: `result 2`},
		{Name: "a struct copy does not write back", Source: `func F(t T) int { u := t; u.N = 1; return t.N }`, Want: `result t.N`},
	}, func(f *flow.Func) string { return f.Summary.String() })
}

func TestEvents(t *testing.T) {
	testfunc.Check(t, preamble, []testfunc.Case{
		{Name: "a branch", Source: `func F(p *int, n int) { if n > 0 { *p = n } }`, Want: `
deref p if n >= 1
write p, n if n >= 1
return`},
		{Name: "a join", Source: `func F(a, b *int, on bool) int { if on { a = b }; return *a }`, Want: `
deref (!on ? a : b)
return (!on ? *a : *b)`},
	}, (*flow.Func).EventsString)
}

func TestStretches(t *testing.T) {
	testfunc.Check(t, preamble, []testfunc.Case{
		{Name: "reading", Source: `func F(m map[string]int) int { return m["k"] }`, Want: "true"},
		{Name: "a new map", Source: `func F(m map[string]int) { map[string]int{}["k"] = 1 }`, Want: "true"},
		{Name: "a map of another type", Source: `func F(m map[string]int, other map[string]bool) { other["k"] = true }`, Want: "true"},
		{Name: "a map that may be the same", Source: `func F(m, other map[string]int) { other["k"] = 1 }`, Want: "false"},
		{Name: "an unknown call", Source: `func F(m map[string]int) { unknown(nil) }`, Want: "false"},
		{Name: "a callee's package variable", Source: `var all map[string]int; func reset() { clear(all) }; func F(m map[string]int) { reset() }`, Want: "false"},
	}, func(f *flow.Func) string {
		return fmt.Sprint(len(f.SSA.Params) > 0 && f.Stretch(f.SSA.Pos(), f.SSA.Syntax().End()).Keeps(f.SSA.Params[0]))
	})
}
