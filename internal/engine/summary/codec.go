package summary

import (
	"encoding/binary"
	"errors"
	"go/token"
)

// Encode returns the bytes of s, the same for equal summaries. remote makes a remote site of a position.
func Encode(s *Summary, remote func(token.Pos) Site) []byte {
	c := codec{remote: remote, written: map[any]int{}}
	c.summary(s)
	return c.data
}

var errTruncated = errors.New("truncated function summary")

// Decode reads what Encode wrote.
func Decode(data []byte) (*Summary, error) {
	c := codec{data: data, reading: true}
	s := new(Summary)
	c.summary(s)
	return s, c.err
}

// A codec reads or writes, so that one description of the format serves both.
// gob would cost more in type descriptions than most summaries weigh.
type codec struct {
	data    []byte
	reading bool
	err     error
	remote  func(token.Pos) Site
	written map[any]int // strings and pointers already written, by number
	read    []any
	depth   int // of the summaries of closures
}

func (c *codec) summary(s *Summary) {
	list(c, &s.Nodes, c.node)
	list(c, &s.Atoms, func(a *Atom) {
		number(c, &a.Test)
		number(c, &a.A)
		number(c, &a.B)
	})
	list(c, &s.Branches, func(b *Branch) {
		number(c, &b.Atom)
		number(c, &b.Then)
		number(c, &b.Else)
	})
	list(c, &s.Steps, func(step *Step) {
		c.text(&step.Kind)
		c.text(&step.Note)
		c.flag(&step.Effect)
		c.flag(&step.Loose)
		c.flag(&step.Async)
		number(c, &step.Cond)
		c.indices(&step.Args)
		c.trail(&step.Trail)
	})
	c.indices(&s.Results)
	number(c, &s.Returns)
	number(c, &s.Params)
	c.flag(&s.Acts)
	c.flag(&s.Strays)
}

func (c *codec) node(n *Node) {
	number(c, &n.Kind)
	c.flag(&n.NonNil)
	c.flag(&n.Travels)
	c.typ(&n.Type)
	c.text(&n.Tag)
	c.text(&n.Text)
	number(c, &n.Int)
	number(c, &n.Cond)
	c.indices(&n.Args)
	list(c, &n.Fields, func(field **Field) {
		shared(c, field, func(f *Field) {
			c.text(&f.Name)
			c.text(&f.JSON)
			c.typ(&f.Owner)
			c.typ(&f.Type)
			number(c, &f.Traits)
		})
	})
	c.trail(&n.Trail)
	const deepest = 2
	inner := n.Summary
	if c.depth >= deepest {
		inner = nil
	}
	c.depth++
	if shared(c, &inner, c.summary); c.reading {
		n.Summary = inner
	}
	c.depth--
}

func (c *codec) typ(p **Type) {
	shared(c, p, func(t *Type) {
		c.text(&t.Name)
		number(c, &t.Shape)
		number(c, &t.Traits)
		c.typ(&t.Elem)
	})
}

func (c *codec) trail(p **Trail) {
	shared(c, p, func(t *Trail) {
		site := &t.Site
		switch {
		case c.reading:
			site.Remote = new(token.Position)
		case site.Remote == nil:
			site = new(c.remote(site.Pos))
		}
		c.text(&site.Remote.Filename)
		number(c, &site.Remote.Line)
		number(c, &site.Remote.Column)
		c.text(&site.Cover)
		c.text(&t.Text)
		c.text(&t.Subject)
		c.trail(&t.Inner)
	})
}

func (c *codec) indices(p *[]int) { list(c, p, func(i *int) { number(c, i) }) }

func (c *codec) flag(p *bool) {
	n := 0
	if *p {
		n = 1
	}
	if number(c, &n); c.reading {
		*p = n != 0
	}
}

func (c *codec) text(p *string) {
	if earlier(c, p) {
		return
	}
	size := c.size(len(*p))
	if !c.reading {
		c.data = append(c.data, *p...)
		return
	}
	*p, c.data = string(c.data[:size]), c.data[size:]
	c.read = append(c.read, *p)
}

// size codes a length, which can't exceed the bytes that are left.
func (c *codec) size(n int) int {
	if number(c, &n); c.reading && (n < 0 || n > len(c.data)) {
		c.err, c.data = errTruncated, nil
		return 0
	}
	return n
}

// earlier codes a zero or repeated value by its number, and reports whether it was one.
func earlier[T comparable](c *codec, p *T) bool {
	const first = -1
	var zero T
	id := 0
	if !c.reading && *p != zero {
		if id = c.written[*p]; id == 0 {
			c.written[*p], id = len(c.written)+1, first
		}
	}
	if number(c, &id); c.reading && id > 0 && id <= len(c.read) {
		*p, _ = c.read[id-1].(T)
	}
	return id != first
}

func shared[T any](c *codec, p **T, code func(*T)) {
	if earlier(c, p) {
		return
	}
	if c.reading {
		*p = new(T)
		c.read = append(c.read, *p)
	}
	code(*p)
}

func list[T any](c *codec, p *[]T, code func(*T)) {
	if size := c.size(len(*p)); c.reading && size > 0 {
		*p = make([]T, size)
	}
	for i := range *p {
		code(&(*p)[i])
	}
}

func number[T ~int | ~int32 | ~int64 | ~uint8 | ~uint16](c *codec, p *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*p))
		return
	}
	n, size := binary.Varint(c.data)
	if size <= 0 {
		c.err, c.data = errTruncated, nil
		return
	}
	*p, c.data = T(n), c.data[size:]
}
