package inventory

import (
	"go/ast"
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/base/claim"
	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// Optional is what a package does with the pointer fields of API types.
type Optional struct {
	Uses  []Use
	Rules []Rule
	// Filters name the functions that may decide which events a controller gets. Admitters name those that
	// may default or refuse an object whatever they are called: they answer admission requests, or a scheme has them.
	Filters, Admitters []string
	// Internal names the structs of a package that has the internal version of an API group.
	Internal []string
}

// A Use is one thing that a function does with a field, or with a parameter that may be given one.
type Use struct {
	Kind UseKind
	// Func is named as in Code.
	Func string
	// If Field has no name, the use is of what a method named Getter returns, or else of the parameter Param,
	// which counts from the receiver.
	Field  claim.Field
	Getter string
	Param  int
	// Callee and Arg are those of a use that Passes.
	Callee string
	Arg    int
	// Modes are what holds of other fields wherever the use happens.
	Modes []Mode
	At    Span
}

// A UseKind says what is done.
type UseKind uint8

// The kinds of use.
const (
	Builds   UseKind = iota // it is set in a struct that the function has made
	Stores                  // it is set in any other, or its address is given away
	Defaults                // it is set if it is nil
	Demands                 // an error is made if it is nil
	Notes                   // something is called or appended only if it is nil
	Collects                // it is put into a table
	Returns                 // a method without parameters returns it
	Counts                  // it is counted among the members of a union by a function that makes errors, or its struct is compared
	Tests                   // it is compared with nil
	Decides                 // it is compared with nil, in a function whose one result is a boolean
	Follows                 // it is dereferenced
	Passes                  // it is an argument
	Doubts                  // an error is made on one answer of the predicate Callee; there is no Field
	Asks                    // a branch rests on what Callee says of a struct, which is the Field's owner; At spans one side of it
	Reads                   // the field is the status, and such a function looks at it
)

// A Mode is the outcome of a test. Within names the structs on the way to its field.
type Mode struct {
	claim.Test
	Passes bool
	Within []string
}

// A Rule is a marker that validates a struct, or the field of it that is named.
type Rule struct {
	Owner, Field string
	// Text is CEL, or else a list of members of which one must be set, spelled as CEL would.
	Text string
	At   Span
}

func readOptional(pass *analysis.Pass, pkg *ssa.Package, places *places) (o Optional) {
	r := &useReader{places: places, reader: typeReader{pass: pass, own: map[*types.Package]bool{}}, seen: map[useKey]bool{}}
	for _, literal := range pkg.Func("init").AnonFuncs {
		r.function(literal)
	}
	for _, file := range pass.Files {
		if isTest(pass.Fset.Position(file.Package).Filename) {
			continue
		}
		o.Rules = append(o.Rules, rulesOf(pass, file, places)...)
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && !kube.IsCopyMethod(decl.Name.Name) {
				object, _ := pass.TypesInfo.Defs[decl.Name].(*types.Func)
				if fn := pkg.Prog.FuncValue(object); fn != nil && len(fn.Blocks) > 0 {
					r.function(fn)
				} else if fn != nil && decl.Body != nil && IsDefaulter(fn.Name()) {
					r.generated(pass.TypesInfo, decl, funcName(fn))
				}
			}
		}
	}
	o.Uses, o.Filters, o.Admitters = r.uses, r.filters, r.admitters
	o.Internal = internalStructs(pass.Pkg)
	return o
}

// internalStructs lists the exported structs of a package whose objects have no JSON names, and so are never sent.
func internalStructs(pkg *types.Package) (names []string) {
	isInternal := false
	for _, name := range pkg.Scope().Names() {
		declared, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || !declared.Exported() {
			continue
		}
		fields, ok := declared.Type().Underlying().(*types.Struct)
		if !ok {
			continue
		}
		names = append(names, name)
		if fields.NumFields() > 2 && kube.TypeName(fields.Field(1).Type()) == kube.ObjectMeta && fields.Field(1).Embedded() && fields.Tag(1)+fields.Tag(2) == "" {
			isInternal = true
		}
	}
	if !isInternal {
		return nil
	}
	return names
}

// IsDefaulter reports whether a function's name says that it fills in an object.
func IsDefaulter(name string) bool {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	return strings.Contains(name, "default") || strings.Contains(name, "mutat")
}

func rulesOf(pass *analysis.Pass, file *ast.File, places *places) (rules []Rule) {
	for spec, list := range markers.OfTypes(file) {
		fields, ok := spec.Type.(*ast.StructType)
		if !ok {
			continue
		}
		add := func(field string, list []markers.Marker) {
			for _, marker := range list {
				if text := markers.Demand(marker); text != "" {
					rules = append(rules, Rule{pass.Pkg.Path() + "." + spec.Name.Name, field, text, places.span(marker.Comment.Pos(), marker.Comment.End())})
				}
			}
		}
		add("", list)
		for field, list := range markers.OfFields(file, fields) {
			name := ""
			if len(field.Names) > 0 {
				name = field.Names[0].Name
			}
			add(name, list)
		}
	}
	return rules
}

// apiField describes the index-th field of a struct, or of what a pointer points to, if it is sent as JSON.
func apiField(owner types.Type, index int) (field claim.Field, ok bool) {
	fields := structOf(owner)
	if fields == nil || fields.Tag(index) == "" {
		return field, false
	}
	tag, ok := reflect.StructTag(fields.Tag(index)).Lookup("json")
	name, _, _ := strings.Cut(tag, ",")
	return claim.Field{Owner: kube.TypeName(owner), Name: fields.Field(index).Name(), JSON: name}, ok && kube.Named(owner) != nil
}
