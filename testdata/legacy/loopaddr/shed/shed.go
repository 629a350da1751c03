// Package shed has helpers that keep an address, and helpers that don't.
package shed

type Tool struct {
	Name   string
	Weight int
	Serial [4]byte
	Grip   Grip
	Parts  []string
	Owner  *Tool
}

type Grip struct{ Size int }

func (t *Tool) Label() string { return t.Name }

func (t Tool) Copy() Tool { return t }

func (t *Tool) HangOn(r *Rack) { r.Hang(t) }

type Rack struct {
	tools  []*Tool
	byName map[string]*Tool
	jobs   []func()
	Last   *Tool
}

func (r *Rack) Hang(t *Tool) { r.tools = append(r.tools, t) }

func (r *Rack) Index(t *Tool) { r.byName[t.Name] = t }

func (r *Rack) HangAll(tools ...*Tool) { r.tools = append(r.tools, tools...) }

func (r *Rack) HangCopy(t *Tool) {
	copied := *t
	r.Hang(&copied)
}

func (r *Rack) Later(job func()) { r.jobs = append(r.jobs, job) }

func Now(job func()) { job() }

func Weigh(t *Tool) int { return t.Weight }

type Loan struct{ Tool *Tool }

func Lend(t *Tool) *Loan { return &Loan{Tool: t} }

func LendValue(t *Tool) Loan { return Loan{Tool: t} }

func Same(t *Tool) *Tool { return t }

func NameOf(t *Tool) *string { return &t.Name }

func Namer(t *Tool) func() string { return func() string { return t.Name } }

func To[T any](v T) *T { return &v }

type Stack[T any] struct{ items []T }

func (s *Stack[T]) Push(item T) { s.items = append(s.items, item) }

var lost []*Tool

func Lose(t *Tool) { lost = append(lost, t) }

func Sharpen(t *Tool) { go func() { println(t.Name) }() }
