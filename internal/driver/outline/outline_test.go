package outline

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// awkward has what could mislead a scanner that does not parse.
const awkward = "\uFEFF" + `// Package p has a { in a comment.
package p

import "unsafe"
import (u "unsafe"; _ "unsafe")

const (
	A, B = iota, "}" // )
	C, D
	_, _
	/* a
	comment */ E, F
	Rune, Quote = '{', '\''
	Size        = unsafe.Sizeof(hidden{a: 1}) + u.Sizeof(0)
	Count       = len([...]string{"a", 5: "}", key: ""})
	Float       = 1. +
		0x1p-2
)
const key = 7
const Raw = ` + "`{\n\\`" + `

type hidden struct{ a, b int }

type (
	Tagged struct {
		hidden ` + "`json:\"}\"`" + ` // }
		Next /* ; */ *Tagged /*
		*/ Last func(...hidden) struct{}
	}
	Set[T interface{ ~int | ~string }, _ any] map[T]struct{}
	Größe interface {
		M() interface{ N() }
	}
	alias = Tagged
)

func (alias) ThroughAlias() {}
func (t *(Tagged)) Parenthesised() {}
func (s Set[T, _]) Has(T) bool { return "\"}" == "/*" }
func (hidden) method() struct{} { /* } */ return struct{}{} }

var Made, Ok = map[string]hidden{"{": {}}[""], true
var Called = func() *hidden { if true { return nil }; return nil }()
var Table = [...]struct{ f func() int }{{func() int { n := 0; n++
	return n }}, {}}
var (
	One = 1; Two = []int{1,
		2}[0] + One
	Chained = hidden{}.
		method()
)

func Generic[T ~[]E, E any](T) (_ E) { for { } }
func
Late() {}; func Last(
	a int, // first
) {
	_ = 1 / 2 // }
}`

// describe type-checks a file, and spells out its exported objects and all that they lead to.
func describe(t *testing.T, src []byte) []string {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", src, 0)
	if err != nil {
		t.Fatalf("%v in\n%s", err, src)
	}
	config := types.Config{IgnoreFuncBodies: true, Importer: unsafeOnly{}}
	pkg, err := config.Check("p", fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatalf("%v in\n%s", err, src)
	}
	var lines []string
	add := func(object types.Object) {
		lines = append(lines, fmt.Sprint(fset.Position(object.Pos()).Line, object, object.Type().Underlying()))
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		add(object)
		if c, ok := object.(*types.Const); ok {
			lines = append(lines, c.Val().ExactString())
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			add(method.Obj())
		}
	}
	return lines
}

type unsafeOnly struct{}

func (unsafeOnly) Import(string) (*types.Package, error) { return types.Unsafe, nil }

func TestOutlineHasTypesAndLinesOfSource(t *testing.T) {
	for _, src := range []string{awkward, strings.ReplaceAll(awkward, "\n", "\r\n")} {
		outline := Package{Scan("p.go", src)}.Select(token.IsExported)
		if got, want := describe(t, outline[0].Source("p")), describe(t, []byte(src)); !slices.Equal(got, want) {
			t.Errorf("the outline has\n%s\nbut the source\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

// declared lists the top-level names of a file with their lines.
func declared(t *testing.T, name string, src []byte) []string {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	add := func(ids ...*ast.Ident) bool {
		for _, id := range ids {
			names = append(names, fmt.Sprint(id.Name, ":", fset.PositionFor(id.Pos(), false).Line))
		}
		return false
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return add(node.Name)
		case *ast.TypeSpec:
			return add(node.Name)
		case *ast.ValueSpec:
			return add(node.Names...)
		}
		return true
	})
	return names
}

func TestScanAgreesWithParserOnStandardLibrary(t *testing.T) {
	for _, dir := range []string{"go/types", "net/http", "reflect", "runtime", "slices"} {
		names, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", dir, "*.go"))
		if len(names) == 0 {
			t.Fatalf("no source of %s", dir)
		}
		for _, name := range names {
			src, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := declared(t, name, Scan(name, string(src)).Source("p")), declared(t, name, src); !slices.Equal(got, want) {
				t.Errorf("%s: the outline has %v, but the source %v", name, got, want)
			}
		}
	}
}

func TestSelectAndUses(t *testing.T) {
	selected := Package{Scan("a.go", `package p
import ("x/v2"; named "y"; "z")
type T struct{ f field; g []x.G }
func Unwanted() z.Z { return nil }
`), Scan("b.go", `package p
import named "y"
type field int
func (T) M(rest ...named.Y) { inBody(named.InBody) }
func inBody(any) {}
`), Scan("c.go", "package p\nvar Other int\n")}.Select(func(name string) bool { return name == "T" })

	var names []string
	for _, file := range selected {
		names = append(names, declared(t, file.Name, file.Source("p"))...)
	}
	if want := []string{"T:3", "field:3", "M:4"}; !slices.Equal(names, want) || len(selected) != 2 {
		t.Errorf("selected %v in %d files, want %v in 2", names, len(selected), want)
	}
	uses := maps.Collect(selected.Uses(func(path string) string { return path[:1] }))
	if want := map[string]string{"x/v2": "G", "y": "Y"}; !maps.Equal(uses, want) {
		t.Errorf("uses are %v, want %v", uses, want)
	}
}

func TestDotImportMayGiveAnyName(t *testing.T) {
	var uses []string
	for path, name := range (Package{Scan("a.go", `package p; import . "x"; var V T`)}).Uses(nil) {
		uses = append(uses, path+"."+name)
	}
	if !slices.Contains(uses, "x.T") {
		t.Errorf("uses are %v, want x.T among them", uses)
	}
}

func TestFingerprint(t *testing.T) {
	const src = "package p\ntype T struct {\n\tA int `a`\n}\nfunc F(T) { print(1) }\n"
	tests := []struct {
		from, to string
		same     bool
	}{
		{"print(1)", "\nprint(2)\n", true},
		{"\tA", "\t// A comment.\n\tA", true},
		{"`a`", "`b`", false},
		{"F(T)", "F(*T)", false},
		{"A int", "A\nint", false},
	}
	for _, test := range tests {
		edited := strings.Replace(src, test.from, test.to, 1)
		if same := (Package{Scan("", src)}).Fingerprint() == (Package{Scan("", edited)}).Fingerprint(); same != test.same {
			t.Errorf("with %q for %q, same = %t", test.to, test.from, same)
		}
	}
}

func TestEveryPrefixScansAndSurvivesEncoding(t *testing.T) {
	for i := range len(awkward) + 1 {
		scanned := Package{Scan("p.go", awkward[:i])}
		decoded, err := Decode(scanned.Encode())
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(decoded.Select(token.IsExported).Encode(), scanned.Select(token.IsExported).Encode()) {
			t.Fatalf("encoding changed the outline of %q", awkward[:i])
		}
	}
}

func TestDecodeRejectsTruncatedData(t *testing.T) {
	data := Package{Scan("p.go", awkward)}.Encode()
	for i := range data {
		if _, err := Decode(data[:i]); err == nil {
			t.Fatalf("decoded the first %d of %d bytes", i, len(data))
		}
	}
}
