package inventory

import (
	"go/types"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/internal/base/owncode"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// A typeReader names types, and tells which of them the stage follows.
type typeReader struct {
	pass       *analysis.Pass
	own, kinds map[*types.Package]bool
	interfaces map[*types.Interface]string
}

func (r *typeReader) isOwn(object types.Object) bool {
	pkg := object.Pkg()
	own, ok := r.own[pkg]
	if !ok {
		own = pkg == r.pass.Pkg || pkg != nil && object.Pos().IsValid() &&
			owncode.IsDir(filepath.Dir(r.pass.Fset.PositionFor(object.Pos(), false).Filename), pkg.Path())
		r.own[pkg] = own
	}
	return own
}

func (r *typeReader) isOwnType(t types.Type) bool {
	named := kube.Named(t)
	return named != nil && r.isOwn(named.Obj())
}

// declaresKinds looks only at direct imports, since the scope of another may be cut short.
func (r *typeReader) declaresKinds(pkg *types.Package) bool {
	declares, ok := r.kinds[pkg]
	if !ok && pkg != nil {
		for _, name := range pkg.Scope().Names() {
			if t, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok && t.Exported() && !t.IsAlias() && kube.IsKind(t.Type()) {
				declares = true
				break
			}
		}
		r.kinds[pkg] = declares
	}
	return declares
}

// methodKey tells namesakes apart by their number of parameters.
func methodKey(method *types.Func) string {
	return method.Name() + "/" + strconv.Itoa(method.Signature().Params().Len())
}

// interfaceOf writes an interface as its methods, such as "Get/4 List/3".
func (r *typeReader) interfaceOf(t types.Type) string {
	methods, ok := t.Underlying().(*types.Interface)
	if !ok {
		return ""
	}
	text, ok := r.interfaces[methods]
	if !ok {
		var keys []string
		for method := range methods.Methods() {
			keys = append(keys, methodKey(method))
		}
		text = strings.Join(keys, " ")
		r.interfaces[methods] = text
	}
	return text
}

// followed reports whether a value of the type can matter to the stage.
func followed(t types.Type) bool {
	for range 8 {
		switch name := kube.TypeName(t); name {
		case "error", "context.Context", "time.Time":
			return false
		}
		switch under := t.Underlying().(type) {
		case *types.Basic:
			return under.Info()&(types.IsString|types.IsBoolean) != 0
		case *types.Pointer:
			t = under.Elem()
		case *types.Slice:
			t = under.Elem()
		default:
			return true
		}
	}
	return false
}

func structOf(t types.Type) *types.Struct {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

// A field describes a selection.
type field struct {
	name string
	typ  types.Type
	// merged is set for the metadata that an object embeds, which is treated as the object itself.
	merged bool
	// followed is false for a field that is filled in from outside the program.
	followed bool
	// tagged fields may be set by reflection.
	tagged bool
}

func fieldOf(owner types.Type, index int) field {
	fields := structOf(owner)
	if fields == nil {
		return field{}
	}
	v := fields.Field(index)
	f := field{name: kube.TypeName(owner) + "." + v.Name(), typ: v.Type()}
	typeName := kube.TypeName(v.Type())
	f.merged = v.Embedded() && (typeName == kube.ObjectMeta || typeName == kube.TypeMeta)
	tag := reflect.StructTag(fields.Tag(index))
	external := tag.Get("json") != "" && tag.Get("json") != "-" || tag.Get("yaml") != "" || tag.Get("env") != ""
	f.tagged = tag != ""
	f.followed = followed(v.Type()) && (!external || kube.IsIdentifying(f.name))
	return f
}

func (r *typeReader) declaredTypes() []Type {
	var declared []Type
	scope := r.pass.Pkg.Scope()
	for _, name := range scope.Names() {
		object, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || object.IsAlias() || types.IsInterface(object.Type()) {
			continue
		}
		t := Type{Name: kube.TypeName(object.Type()), Methods: map[string]string{}, Embeds: map[string]string{}}
		for selection := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			key := methodKey(selection.Obj().(*types.Func))
			t.Methods[key] = ""
			if path := selection.Index(); len(path) > 1 {
				embedded := fieldOf(object.Type(), path[0])
				t.Methods[key] = embedded.name
				if !types.IsInterface(embedded.typ) {
					t.Embeds[embedded.name] = kube.TypeName(embedded.typ)
				}
			}
		}
		declared = append(declared, t)
	}
	return declared
}
