// Package inventory records what the whole-program stage needs to know of one package.
//
// It is the stage's only sight of Go code, and is cached, so it holds names and no types. Each part
// has its own file and its own field of Package; a new check that needs more adds one.
package inventory

import (
	"go/token"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/check/enginepass"
)

// A Package is the inventory of one own package, test files aside.
type Package struct {
	Path  string
	Files []File
	// Markers are the +kubebuilder:rbac comments.
	Markers []Marker
	// Code is where values come from and go to.
	Code Code
	// Optional is what its code and markers say of optional fields.
	Optional Optional
}

// A Span is a stretch of one file. File is an index into Files, plus one; the zero Span is nowhere.
type Span struct {
	File                             int32
	Line, Column, EndLine, EndColumn int32
}

// Analyzer reports nothing. Its result is a *Package.
var Analyzer = &analysis.Analyzer{
	Name:       "ctrlvetinventory",
	Doc:        "record a package for ctrlvet's whole-program checks",
	Requires:   []*analysis.Analyzer{enginepass.SSA},
	ResultType: reflect.TypeFor[*Package](),
	Run:        run,
}

func run(pass *analysis.Pass) (any, error) {
	p := &Package{Path: pass.Pkg.Path()}
	if !owncode.Is(pass) {
		return p, nil
	}
	places := &places{fset: pass.Fset, files: map[string]int32{}}
	for _, file := range pass.Files {
		if name := pass.Fset.Position(file.Package).Filename; !isTest(name) {
			places.files[name] = int32(len(p.Files) + 1)
			p.Files = append(p.Files, describeFile(pass.Fset, file, pass.Files, places))
			p.Markers = append(p.Markers, markersOf(pass.Fset, file, places)...)
		}
	}
	p.Code = lowerPackage(pass, enginepass.SSAOf(pass), places)
	p.Optional = readOptional(pass, enginepass.SSAOf(pass), places)
	return p, nil
}

// places turns positions into spans.
type places struct {
	fset  *token.FileSet
	files map[string]int32
}

func (p *places) span(pos, end token.Pos) Span {
	from, to := p.fset.Position(pos), p.fset.Position(max(pos, end))
	file := p.files[from.Filename]
	if file == 0 {
		return Span{}
	}
	return Span{file, int32(from.Line), int32(from.Column), int32(to.Line), int32(to.Column)}
}
