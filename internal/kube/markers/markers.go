// Package markers reads what only the source of an API package tells: its comments and its defaulting functions.
package markers

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Struct is the fact about an own API struct: what only its package's source tells.
type Struct struct {
	// Neither is set on an object whose CRD is not known to come from its markers.
	StatusSubresource, NoStatusSubresource bool
	// Standalone is set on a struct that is in none of its package's objects, if there are any, it has a kind of its own or it is an error.
	Standalone       bool
	Optional, Filled []string
	// Defaulted are those of Filled that only a defaulting function fills.
	Defaulted []string
	// Nullable fields may be null in a stored object, even if they are required.
	Nullable []string
	// Ordinary is set on a struct that is no API struct, and only has Holders.
	Ordinary bool
	Holders  []string
}

// AFact implements analysis.Fact.
func (*Struct) AFact() {}

// Read finds the API structs of a package, and reads their comments and defaulting functions.
func Read(files []*ast.File, pkg *types.Package, info *types.Info) map[*types.TypeName]*Struct {
	found := apiStructs(pkg)
	defer readHolders(files, pkg, info, found)
	if len(found) == 0 {
		return found
	}
	defaulted := defaultedFields(files, info)
	for _, file := range files {
		for spec, list := range OfTypes(file) {
			name, _ := info.Defs[spec.Name].(*types.TypeName)
			if fields, ok := spec.Type.(*ast.StructType); ok && found[name] != nil {
				found[name].StatusSubresource = Has(list, "kubebuilder:subresource:status")
				found[name].NoStatusSubresource = !found[name].StatusSubresource && makesCRD(list)
				found[name].readFields(fields, info, defaulted)
			}
		}
	}
	return found
}

// apiStructs returns the package's objects, the structs in them, and those with generated copies.
func apiStructs(pkg *types.Package) map[*types.TypeName]*Struct {
	found := map[*types.TypeName]*Struct{}
	inObject, standalone := true, false
	var reach func(t types.Type)
	reach = func(t types.Type) {
		switch t := types.Unalias(t).(type) {
		case interface{ Elem() types.Type }:
			reach(t.Elem())
		case *types.Named:
			if fields, ok := t.Underlying().(*types.Struct); ok && t.Obj().Pkg() == pkg && t.Obj().Parent() == pkg.Scope() && found[t.Obj()] == nil {
				found[t.Obj()] = &Struct{Standalone: standalone || !inObject && (kube.HasKind(t) || kube.ImplementsError(t))}
				for field := range fields.Fields() {
					if field.Exported() {
						reach(field.Type())
					}
				}
			}
		}
	}
	reachFrom := func(isRoot func(*types.Named) bool) {
		for _, name := range pkg.Scope().Names() {
			if typeName, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok {
				if named, ok := typeName.Type().(*types.Named); ok && isRoot(named) {
					reach(named)
				}
			}
		}
	}
	reachFrom(func(named *types.Named) bool { return kube.IsObject(named) })
	inObject, standalone = false, len(found) > 0
	reachFrom(kube.HasDeepCopy)
	return found
}

// defaultedFields returns the fields that an UnmarshalJSON method assigns or takes the address of,
// as true, and the pointer fields for which only a function with "default" in its name does, as false.
func defaultedFields(files []*ast.File, info *types.Info) map[types.Object]bool {
	fields := map[types.Object]bool{}
	decodes := false
	note := func(e ast.Expr) {
		if selector, ok := e.(*ast.SelectorExpr); ok && (decodes || isPointer(info.TypeOf(e))) {
			fields[info.Uses[selector.Sel]] = decodes || fields[info.Uses[selector.Sel]]
		}
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			if !ok {
				continue
			}
			if decodes = fn.Name.Name == "UnmarshalJSON"; decodes || strings.Contains(strings.ToLower(fn.Name.Name), "default") {
				for node := range ast.Preorder(fn) {
					switch node := node.(type) {
					case *ast.AssignStmt:
						for _, target := range node.Lhs {
							note(target)
						}
					case *ast.UnaryExpr:
						note(node.X)
					}
				}
			}
		}
	}
	return fields
}

func (m *Struct) readFields(fields *ast.StructType, info *types.Info, defaulted map[types.Object]bool) {
	for _, field := range fields.Fields.List {
		doc := []*ast.CommentGroup{field.Doc}
		optional := hasMarker(doc, "optional", "kubebuilder:validation:Optional", "k8s:optional")
		if field.Tag != nil && !optional {
			optional = kube.Omitted(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"))
		}
		required := !hasMarker(doc, "kubebuilder:validation:Optional") &&
			(hasMarker(doc, "kubebuilder:validation:Required") || hasMarker(doc, "required", "k8s:required") && !hasMarker(doc, "optional"))
		for _, name := range field.Names {
			if hasMarker(doc, "nullable") {
				m.Nullable = append(m.Nullable, name.Name)
			}
			decoded, assigned := defaulted[info.Defs[name]]
			isMarked := required || hasMarker(doc, "default", "kubebuilder:default")
			if optional && assigned && !decoded && !isMarked {
				m.Defaulted = append(m.Defaulted, name.Name)
			}
			if isMarked || assigned {
				m.Filled = append(m.Filled, name.Name)
			} else if optional {
				m.Optional = append(m.Optional, name.Name)
			}
		}
	}
}

func between(file *ast.File, start, end token.Pos) []*ast.CommentGroup {
	index := func(pos token.Pos) int {
		i, _ := slices.BinarySearchFunc(file.Comments, pos, func(group *ast.CommentGroup, pos token.Pos) int { return int(group.Pos() - pos) })
		return i
	}
	return file.Comments[index(start):index(end)]
}

func hasMarker(groups []*ast.CommentGroup, names ...string) bool {
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, comment := range group.List {
			marker, ok := strings.CutPrefix(strings.TrimSpace(comment.Text[2:]), "+")
			marker, _, _ = strings.Cut(marker, "=")
			if ok && slices.Contains(names, strings.TrimSuffix(marker, ":")) {
				return true
			}
		}
	}
	return false
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}
