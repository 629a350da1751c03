package markers

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// readHolders marks the fields of ordinary structs that hold a stored object: the package
// puts its functions' parameters there, and never an object that it builds itself.
func readHolders(files []*ast.File, pkg *types.Package, info *types.Info, found map[*types.TypeName]*Struct) {
	owners := map[types.Object]*types.TypeName{}
	for _, name := range pkg.Scope().Names() {
		owner, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || owner.IsAlias() || found[owner] != nil && kube.IsObject(owner.Type()) {
			continue
		}
		if fields, ok := owner.Type().Underlying().(*types.Struct); ok {
			for field := range fields.Fields() {
				if object, ok := field.Type().(*types.Pointer); ok && !field.Embedded() && isOrEmbedsObject(object.Elem()) {
					owners[field] = owner
				}
			}
		}
	}
	if len(owners) == 0 {
		return
	}
	given := map[types.Object]bool{}
	eachFieldStore(files, func(name *ast.Ident, value ast.Expr) {
		if field := info.Uses[name]; owners[field] != nil && !isCopy(value) {
			parameter, _ := value.(*ast.Ident)
			variable, _ := info.Uses[parameter].(*types.Var)
			if given[field] = true; variable == nil || variable.Kind() != types.ParamVar {
				delete(owners, field)
			}
		}
	})
	for field, owner := range owners {
		if given[field] {
			if found[owner] == nil {
				found[owner] = &Struct{Ordinary: true}
			}
			found[owner].Holders = append(found[owner].Holders, field.Name())
			slices.Sort(found[owner].Holders)
		}
	}
}

func eachFieldStore(files []*ast.File, visit func(field *ast.Ident, value ast.Expr)) {
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.KeyValueExpr:
				if key, ok := node.Key.(*ast.Ident); ok {
					visit(key, node.Value)
				}
			case *ast.AssignStmt:
				for i, target := range node.Lhs {
					if selector, ok := target.(*ast.SelectorExpr); ok {
						visit(selector.Sel, node.Rhs[min(i, len(node.Rhs)-1)])
					}
				}
			}
		}
	}
}

// isCopy reports whether e is nil or only passes on an object that is held elsewhere.
func isCopy(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name == "nil"
	case *ast.SelectorExpr:
		return true
	case *ast.CallExpr:
		method, ok := e.Fun.(*ast.SelectorExpr)
		return ok && (method.Sel.Name == "DeepCopy" || method.Sel.Name == "Clone")
	}
	return false
}

func isOrEmbedsObject(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && (kube.IsObject(t) || slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return field.Embedded() && kube.IsObject(field.Type())
	}))
}
