package summary

import (
	"go/token"
	"reflect"
	"testing"
)

// fill sets every field that is stored, each to another value, so that a field that the codec forgets shows.
func fill(v reflect.Value, next *int, depth int) {
	*next++
	switch {
	case v.Type() == reflect.TypeFor[token.Pos]():
	case v.Type() == reflect.TypeFor[Site]():
		v.Set(reflect.ValueOf(Site{Remote: &token.Position{Filename: "a.go", Line: *next, Column: 2}}))
	case v.CanInt():
		v.SetInt(int64(-*next))
	case v.CanUint():
		v.SetUint(uint64(*next%255 + 1))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(string(rune('a' + *next%26))) // some repeat
	case v.Type() == reflect.TypeFor[*Summary]() && depth < 2:
	case v.Kind() == reflect.Pointer && depth > 0:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next, depth-1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), next, depth)
		fill(v.Index(1), next, depth)
	case v.Kind() == reflect.Struct:
		for declared, field := range v.Fields() {
			// Asks and Partial stay in their package.
			if field.CanSet() && declared.Name != "Asks" && declared.Name != "Partial" {
				fill(field, next, depth)
			}
		}
	}
}

func filled() *Summary {
	s := new(Summary)
	fill(reflect.ValueOf(s).Elem(), new(int), 3)
	return s
}

func TestEveryFieldRoundTrips(t *testing.T) {
	shared := filled()
	shared.Nodes[1].Type, shared.Steps[1].Trail = shared.Nodes[0].Type, shared.Nodes[0].Trail
	for name, want := range map[string]*Summary{"empty": {}, "filled": filled(), "shared": shared} {
		if got, err := Decode(Encode(want, nil)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v\nwant %+v", name, got, err, want)
		}
	}
}

func TestSitesBecomeRemote(t *testing.T) {
	fset := token.NewFileSet()
	file := fset.AddFile("a.go", -1, 100)
	file.AddLine(10)
	got, err := Decode(Encode(&Summary{Nodes: []Node{{Trail: &Trail{Site: Site{Pos: file.Pos(14)}}}}}, func(pos token.Pos) Site {
		return Site{Remote: new(fset.Position(pos))}
	}))
	if err != nil {
		t.Fatal(err)
	}
	if site := got.Nodes[0].Trail.Site; site.Pos.IsValid() || site.Remote.String() != "a.go:2:5" {
		t.Errorf("got %v and %v, want only a.go:2:5", site.Pos, site.Remote)
	}
}

func TestTruncationIsAnError(t *testing.T) {
	data := Encode(filled(), nil)
	for size := range len(data) {
		if _, err := Decode(data[:size]); err == nil {
			t.Fatalf("the first %d of %d bytes decode", size, len(data))
		}
	}
}
