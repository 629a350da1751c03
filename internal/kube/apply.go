package kube

import (
	"go/types"
	"path"
	"strings"
)

// What marks a patch as a server-side apply: the client's variable, or the value of types.ApplyPatchType.
const (
	ApplyPatch     = Client + ".Apply"
	ApplyPatchType = "application/apply-patch+yaml"
)

const (
	configurationSuffix   = "ApplyConfiguration"
	builtInConfigurations = "k8s.io/client-go/applyconfigurations/"
)

// IsConfiguration reports whether the named type is an apply configuration, of an object or of a part of one.
func IsConfiguration(name string) bool { return strings.HasSuffix(name, configurationSuffix) }

// configurationOp recognises the generated constructors and With methods by their signatures.
func configurationOp(fn *types.Func) Op {
	signature := fn.Signature()
	if signature.Results().Len() != 1 {
		return None
	}
	result := signature.Results().At(0).Type()
	made := Named(result)
	if _, isPointer := result.(*types.Pointer); !isPointer || made == nil || !IsConfiguration(made.Obj().Name()) || made.Obj().Pkg() != fn.Pkg() {
		return None
	}
	if signature.Recv() != nil {
		if Named(signature.Recv().Type()) == made && signature.Params().Len() == 1 && ConfiguredField(fn) != nil {
			return Configure
		}
		return None
	}
	for param := range signature.Params().Variables() {
		if param.Type() != types.Typ[types.String] {
			return None
		}
	}
	if fn.Name()+configurationSuffix == made.Obj().Name() {
		return NewConfiguration
	}
	return None
}

// ConfiguredField returns the indices that lead to the field that a With method sets, or nil.
func ConfiguredField(method *types.Func) []int {
	name, isSetter := strings.CutPrefix(method.Name(), "With")
	member, indices, _ := types.LookupFieldOrMethod(method.Signature().Recv().Type(), true, method.Pkg(), name)
	if _, isField := member.(*types.Var); !isSetter || !isField {
		return nil
	}
	return indices
}

// ConfiguredType returns the name of the object's type that a configuration is for, or "". That of a custom
// resource is looked for in the given packages, by its name and version, and returned too.
func ConfiguredType(configuration *types.Named, packages []*types.Package) (name string, custom *types.Named) {
	home, kind := configuration.Obj().Pkg().Path(), strings.TrimSuffix(configuration.Obj().Name(), configurationSuffix)
	if version, ok := strings.CutPrefix(home, builtInConfigurations); ok {
		return builtIn + version + "." + kind, nil
	}
	for _, pkg := range packages {
		declared, ok := pkg.Scope().Lookup(kind).(*types.TypeName)
		if !ok || path.Base(pkg.Path()) != path.Base(home) || IsBuiltIn(pkg.Path()) || !IsObject(declared.Type()) {
			continue
		}
		if custom != nil {
			return "", nil
		}
		name, custom = TypeName(declared.Type()), Named(declared.Type())
	}
	return name, custom
}
