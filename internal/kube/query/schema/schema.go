// Package schema holds the markers of a package against the schema that controller-gen makes of its types.
package schema

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/kube"
	"github.com/ctrlvet/ctrlvet/internal/kube/markers"
)

// Constraints is the fact about a type or a field whose markers shape its schema.
type Constraints struct{ Markers []string }

// AFact implements analysis.Fact.
func (*Constraints) AFact() {}

// A Fault is a marker that contradicts the Go types.
type Fault struct {
	Marker *ast.Comment
	// Use is what the marker is for, and Subject the path or the name of the field.
	Use     Use
	Subject string
	Reason  string
	// Declared is the place of the type or field that the marker contradicts.
	Declared token.Pos
}

// A Use is what a marker is for.
type Use uint8

// The uses.
const (
	Column Use = iota
	Selectable
	ScaleSpec
	ScaleStatus
	Default
)

// The types of a schema.
const (
	object  = "object"
	array   = "array"
	text    = "string"
	integer = "integer"
	number  = "number"
	boolean = "boolean"
)

const (
	validation = "kubebuilder:validation:"
	preserve   = "kubebuilder:pruning:PreserveUnknownFields"
)

var constraining = []string{
	validation + "Type", validation + "Schemaless", validation + "XIntOrString", validation + "EmbeddedResource", validation + "XEmbeddedResource",
	validation + "XPreserveUnknownFields", preserve, validation + "Enum", validation + "Minimum", validation + "Maximum", validation + "ExclusiveMinimum",
	validation + "ExclusiveMaximum", validation + "MinLength", validation + "MaxLength", validation + "Pattern", validation + "items",
}

type reader struct {
	pass   *analysis.Pass
	faults []Fault
}

// Faults lists those of a package, and exports the facts that its importers need for theirs.
func Faults(pass *analysis.Pass) []Fault {
	r := &reader{pass: pass}
	var checks []func()
	derived := map[types.Object]types.Object{}
	for _, file := range pass.Files {
		for spec, list := range markers.OfTypes(file) {
			name := pass.TypesInfo.Defs[spec.Name]
			if name == nil || spec.TypeParams != nil {
				continue
			}
			if r.export(name, list); len(list) > 0 && kube.IsResource(name.Type()) {
				checks = append(checks, func() { r.checkPaths(name, list) })
			}
			if base, ok := pass.TypesInfo.TypeOf(spec.Type).(*types.Named); ok && !spec.Assign.IsValid() {
				derived[name] = base.Obj()
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for field, list := range markers.OfFields(file, fields) {
					if variable := fieldAt(name, field); variable != nil && len(list) > 0 {
						r.export(variable, list)
						checks = append(checks, func() { r.checkDefault(variable, list) })
					}
				}
			}
		}
	}
	r.inherit(derived)
	for _, check := range checks {
		check()
	}
	return r.faults
}

// fieldAt returns the field that the syntax declares, unless JSON leaves it out.
func fieldAt(owner types.Object, syntax *ast.Field) *types.Var {
	fields, _ := owner.Type().Underlying().(*types.Struct)
	for i := 0; fields != nil && i < fields.NumFields(); i++ {
		if field := fields.Field(i); syntax.Pos() <= field.Pos() && field.Pos() < syntax.End() && reflect.StructTag(fields.Tag(i)).Get("json") != "-" {
			return field
		}
	}
	return nil
}

func (r *reader) export(declared types.Object, list []markers.Marker) {
	var fact Constraints
	for i, marker := range list {
		if markers.Has(list[i:i+1], constraining...) {
			fact.Markers = append(fact.Markers, marker.Text)
		}
	}
	if fact.Markers != nil {
		r.pass.ExportObjectFact(declared, &fact)
	}
}

// inherit gives each type that is declared as another the markers of that one too.
func (r *reader) inherit(derived map[types.Object]types.Object) {
	inherited := map[types.Object][]string{}
	for name := range derived {
		for base := name; base != nil; base = derived[base] {
			inherited[name] = slices.Concat(r.markersOf(base), inherited[name])
		}
	}
	for name, list := range inherited {
		if list != nil {
			r.pass.ExportObjectFact(name, &Constraints{list})
		}
	}
}

func (r *reader) markersOf(declared types.Object) []string {
	var fact Constraints
	if declared.Pkg() != nil {
		r.pass.ImportObjectFact(declared, &fact)
	}
	return fact.Markers
}

// A node is the schema of a value.
type node struct {
	// kind is empty if any value will do.
	kind string
	// open is set on an object that may have more members than its Go type.
	open bool
	// shape is nil if the Go type says nothing of the parts.
	shape    types.Type
	declared types.Object
	// markers are those of the type, and then those of the field.
	markers []string
}

// all lists the arguments of each marker with a name.
func (n node) all(name string) (found []string) {
	for _, marker := range n.markers {
		if arguments, ok := markers.Arguments(marker, name); ok {
			found = append(found, arguments)
		}
	}
	return found
}

func (n node) has(name string) bool {
	return slices.ContainsFunc(n.all(name), func(arguments string) bool { return arguments != "false" })
}

// limit returns the strictest bound with a name, since those of a field and of its type all hold.
func (n node) limit(name string, strictest func([]float64) float64) (float64, bool) {
	var limits []float64
	for _, arguments := range n.all(validation + name) {
		if limit, err := strconv.ParseFloat(arguments, 64); err == nil {
			limits = append(limits, limit)
		}
	}
	if limits == nil {
		return 0, false
	}
	return strictest(limits), true
}

func (r *reader) fieldNode(field *types.Var) node {
	return r.node(field.Type(), field, r.markersOf(field))
}

// node returns the schema of a type, as the markers of a field have changed it.
func (r *reader) node(t types.Type, declared types.Object, outer []string) node {
	n := node{declared: declared, markers: outer}
	if n.has(validation + "Schemaless") {
		t = types.Typ[types.Invalid]
	}
	for n.shape == nil {
		switch named := t.(type) {
		case *types.Pointer:
			t = named.Elem()
		case *types.Alias:
			if _, basic := named.Rhs().(*types.Basic); basic {
				n.markers = slices.Concat(r.markersOf(named.Obj()), n.markers)
			}
			t = named.Rhs()
		case *types.Named:
			n.declared, n.markers = named.Obj(), slices.Concat(r.markersOf(named.Obj()), n.markers)
			if kind, own := kube.Encoding(named); own {
				n.kind, n.shape = kind, types.Typ[types.Invalid]
			} else {
				n.kind, n.shape = kindOf(t.Underlying()), t.Underlying()
			}
		default:
			n.kind, n.shape = kindOf(t), t
		}
	}
	for _, arguments := range n.all(validation + "Type") {
		value, _ := markers.Value(arguments)
		n.kind, _ = value.(string)
	}
	if n.has(validation + "XIntOrString") {
		n.kind = kube.IntOrString
	}
	if n.kind == "" || n.kind != kindOf(n.shape) {
		n.shape = nil
	}
	n.open = slices.ContainsFunc([]string{preserve, validation + "XPreserveUnknownFields", validation + "EmbeddedResource", validation + "XEmbeddedResource"}, n.has)
	return n
}

func kindOf(t types.Type) string {
	switch t := t.(type) {
	case *types.Struct, *types.Map:
		return object
	case *types.Array:
		return array
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return text
		}
		return array
	case *types.Basic:
		switch info := t.Info(); {
		case info&types.IsBoolean != 0:
			return boolean
		case info&types.IsInteger != 0:
			return integer
		case info&types.IsFloat != 0:
			return number
		case info&types.IsString != 0:
			return text
		}
	}
	return ""
}

// element returns the schema of the items of an array, or of the values of a map.
func (r *reader) element(n node) node {
	container, ok := n.shape.(interface{ Elem() types.Type })
	if !ok {
		return node{}
	}
	var outer []string
	for _, marker := range n.markers {
		if rest, ok := strings.CutPrefix(marker, validation+"items:"); ok {
			outer = append(outer, validation+rest)
		}
	}
	return r.node(container.Elem(), n.declared, outer)
}

// members returns the fields of a struct by their JSON names, and whether those are all that it can have.
func (r *reader) members(n node) (members map[string]*types.Var, all bool) {
	members, all = map[string]*types.Var{}, true
	var seen []*types.Struct
	for work := []node{n}; len(work) > 0; work = work[1:] {
		fields, isStruct := work[0].shape.(*types.Struct)
		if all = all && isStruct && !work[0].open; !isStruct || slices.Contains(seen, fields) {
			continue
		}
		seen = append(seen, fields)
		for i := range fields.NumFields() {
			tag, tagged := reflect.StructTag(fields.Tag(i)).Lookup("json")
			name, options, _ := strings.Cut(tag, ",")
			switch field := fields.Field(i); {
			case tag == "-" || !field.Exported() && !field.Embedded() && !tagged:
			case name == "" && (tagged || field.Embedded()) || slices.Contains(strings.Split(options, ","), "inline"):
				work = append(work, r.fieldNode(field))
			case name == "":
				members[field.Name()] = field
			case members[name] == nil:
				members[name] = field
			}
		}
	}
	return members, all
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "aeiou") {
		return "an " + kind
	}
	return "a " + kind
}
