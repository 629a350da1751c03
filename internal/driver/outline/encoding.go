package outline

import (
	"encoding/binary"
	"errors"
	"go/token"
)

// Encode returns the outline in a form that only the same program can decode.
func (p Package) Encode() []byte {
	var e encoder
	e.number(len(p))
	for _, f := range p {
		e.text(f.Name)
		e.number(len(f.imports))
		for _, spec := range f.imports {
			e.text(spec.name)
			e.text(spec.path)
		}
		e.number(len(f.decls))
		for _, d := range f.decls {
			e.number(int(d.keyword))
			e.number(d.line)
			e.number(d.column)
			e.text(d.text)
		}
	}
	return e
}

// Decode is the inverse of Encode.
func Decode(data []byte) (Package, error) {
	r := decoder{data: data, asText: string(data)}
	p := make(Package, r.length())
	for i := range p {
		f := File{Name: r.text(), imports: make([]importSpec, r.length())}
		for j := range f.imports {
			f.imports[j] = importSpec{name: r.text(), path: r.text()}
		}
		f.decls = make([]decl, r.length())
		for j := range f.decls {
			d := decl{keyword: token.Token(r.number()), line: r.number(), column: r.number(), text: r.text()}
			d.names = declaredNames(d.keyword, d.text)
			f.decls[j] = d
		}
		p[i] = f
	}
	if r.failed || r.offset != len(data) {
		return nil, errors.New("malformed outline")
	}
	return p, nil
}

type encoder []byte

func (e *encoder) number(n int) { *e = binary.AppendUvarint(*e, uint64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	*e = append(*e, s...)
}

type decoder struct {
	data []byte
	// asText is data again, so that all strings share one allocation.
	asText string
	offset int
	failed bool
}

func (r *decoder) number() int {
	n, size := binary.Uvarint(r.data[r.offset:])
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.offset += size
	return int(n)
}

// length reads a count of things that take at least a byte each.
func (r *decoder) length() int {
	n := r.number()
	if n < 0 || n > len(r.data)-r.offset {
		r.failed = true
		return 0
	}
	return n
}

func (r *decoder) text() string {
	n := r.length()
	r.offset += n
	return r.asText[r.offset-n : r.offset]
}
