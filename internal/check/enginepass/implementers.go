package enginepass

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/engine/calls"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// An implementersFact passes on what a package knows of the interfaces that its importers can meet, since
// hosts give facts for one import only, and leave out the types that nothing refers to. Only own packages have one.
type implementersFact struct {
	// Methods are sorted, since a map's encoding is not the same each time.
	Methods []implementedMethod
	// Generated names the exported types of generated files that have methods.
	Generated []string
}

type implementedMethod struct {
	Interface, Type, Name string
	Pointer               bool
	Summary               []byte
}

func (*implementersFact) AFact() {}

func (*implementersFact) String() string { return "implementers" }

func (f *facts) imports(source *source) calls.Imports {
	imports := calls.Imports{Own: map[string]bool{}, Implementers: map[string][]*calls.Implementer{}}
	generated := map[*types.Package][]string{}
	for _, pkg := range slices.SortedFunc(slices.Values(f.pass.Pkg.Imports()), byPath) {
		fact := new(implementersFact)
		if !f.pass.ImportPackageFact(pkg, fact) {
			continue
		}
		imports.Own[pkg.Path()], generated[pkg] = true, fact.Generated
		for _, method := range fact.Methods {
			implementer := &calls.Implementer{Name: method.Type, Pointer: method.Pointer, Methods: map[string][]byte{method.Name: method.Summary}}
			imports.Implementers[method.Interface] = append(imports.Implementers[method.Interface], implementer)
		}
	}
	imports.Generated = func(name *types.TypeName) bool {
		return source.isGenerated(name) || slices.Contains(generated[name.Pkg()], name.Name())
	}
	return imports
}

func byPath(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) }

func (s *scheduler) exportImplementers() {
	fact, pass := new(implementersFact), s.facts.pass
	passed := s.calls.Passed(func(target calls.Target) []byte {
		if known := s.Summary(target.Code, target.Method); known != nil {
			return summary.Encode(known, s.facts.sites.remote)
		}
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(passed)) {
		for _, i := range passed[name] {
			for _, method := range slices.Sorted(maps.Keys(i.Methods)) {
				fact.Methods = append(fact.Methods, implementedMethod{name, i.Name, method, i.Pointer, i.Methods[method]})
			}
		}
	}
	for _, name := range pass.Pkg.Scope().Names() {
		if object, ok := pass.Pkg.Scope().Lookup(name).(*types.TypeName); ok && object.Exported() && s.source.isGenerated(object) {
			if named, ok := object.Type().(*types.Named); ok && named.NumMethods() > 0 {
				fact.Generated = append(fact.Generated, name)
			}
		}
	}
	pass.ExportPackageFact(fact)
}
