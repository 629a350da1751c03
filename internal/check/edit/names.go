package edit

import (
	"go/ast"
	"go/types"
	"strings"
)

func (f *Fix) lookup(name string) types.Object {
	_, object := f.pass.TypesInfo.Scopes[f.file].Innermost(f.pos).LookupParent(name, f.pos)
	return object
}

// FreeName returns the first of the names that nothing in scope or inside within has.
func (f *Fix) FreeName(within ast.Node, names ...string) string {
	for _, name := range names {
		taken := f.lookup(name) != nil
		for node := range ast.Preorder(within) {
			ident, ok := node.(*ast.Ident)
			taken = taken || ok && ident.Name == name
		}
		if !taken {
			return name
		}
	}
	f.failed = true
	return ""
}

// Type returns the spelling of a type.
func (f *Fix) Type(t types.Type) string {
	if !f.visible(t) {
		f.failed = true
		return ""
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.pass.Pkg {
			return ""
		}
		return strings.TrimSuffix(f.Import(pkg.Path(), pkg.Name()), ".")
	})
}

func (f *Fix) visible(t types.Type) bool {
	switch t := t.(type) {
	case *types.Map:
		return f.visible(t.Key()) && f.visible(t.Elem())
	case interface{ Elem() types.Type }:
		return f.visible(t.Elem())
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		for arg := range t.TypeArgs().Types() {
			if !f.visible(arg) {
				return false
			}
		}
		if object := t.Obj(); object.Pkg() != nil && object.Pkg() != f.pass.Pkg {
			return object.Exported() && (f.imported(object.Pkg().Path()) != "" || !strings.Contains(object.Pkg().Path()+"/", "/internal/"))
		}
		return f.lookup(t.Obj().Name()) == t.Obj()
	case *types.Struct:
		return t.NumFields() == 0
	case *types.Interface:
		return t.Empty()
	case *types.Signature:
		return t.Params().Len()+t.Results().Len() == 0
	}
	return true
}
