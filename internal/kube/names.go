// Package kube says what the Kubernetes libraries do, as tables. It has no dataflow.
//
// Everything is matched by package path and type. Names have the form "import/path.Func",
// "import/path.Type" and "import/path.Type.Method".
package kube

import (
	"go/types"
	"path"
	"regexp"
)

// Import paths that several tables need.
const (
	MetaV1    = "k8s.io/apimachinery/pkg/apis/meta/v1"
	Client    = "sigs.k8s.io/controller-runtime/pkg/client"
	APIErrors = "k8s.io/apimachinery/pkg/api/errors"
	Cache     = "k8s.io/client-go/tools/cache"
	Ptr       = "k8s.io/utils/ptr"
	Equality  = "k8s.io/apimachinery/pkg/api/equality"

	controllerRuntime = "sigs.k8s.io/controller-runtime"
	machinery         = "k8s.io/apimachinery/pkg"
	builtIn           = "k8s.io/api/"
)

// Types with a meaning of their own.
const (
	ObjectMeta        = MetaV1 + ".ObjectMeta"
	ListMeta          = MetaV1 + ".ListMeta"
	Time              = MetaV1 + ".Time"
	MicroTime         = MetaV1 + ".MicroTime"
	Condition         = MetaV1 + ".Condition"
	LabelSelector     = MetaV1 + ".LabelSelector"
	ListOptions       = MetaV1 + ".ListOptions"
	Patch             = Client + ".Patch"
	ClientListOptions = Client + ".ListOptions"
	DeletedObject     = Cache + ".DeletedObject"
	PatchType         = machinery + "/types.PatchType"
	OptimisticLock    = Client + ".MergeFromWithOptimisticLock"
	ValidationErrors  = machinery + "/util/validation/field.ErrorList"
	Unstructured      = MetaV1 + "/unstructured.Unstructured"
	Quantity          = machinery + "/api/resource.Quantity"
	Namespace         = builtIn + "core/v1.Namespace"
	VolumeClaim       = builtIn + "core/v1.PersistentVolumeClaim"
	Tombstone         = Cache + ".DeletedFinalStateUnknown"
	Result            = controllerRuntime + "/pkg/reconcile.Result"
	Request           = controllerRuntime + "/pkg/reconcile.Request"
	ErrorList         = "github.com/hashicorp/go-multierror.Error"
)

// JSONPatchType is the value of types.JSONPatchType.
const JSONPatchType = "application/json-patch+json"

// TypeName returns the name of t or of what it points to, or "" if that has none.
func TypeName(t types.Type) string {
	if named := Named(t); named != nil {
		return qualified(named.Obj(), "")
	}
	return ""
}

var apiVersion = regexp.MustCompile(`/v\d+((alpha|beta)\d+)?\.\w+$`)

// SameKind reports whether two named types are one, or versions of one kind, under which the server has the same objects.
func SameKind(a, b string) bool {
	if a == b || path.Ext(a) != path.Ext(b) {
		return a == b
	}
	return path.Dir(a) == path.Dir(b) && apiVersion.MatchString(a) && apiVersion.MatchString(b)
}

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// Name returns the name of a function, a method or a package variable.
func Name(callee types.Object) string {
	if fn, ok := callee.(*types.Func); ok && fn.Signature().Recv() != nil {
		if named := Named(fn.Signature().Recv().Type()); named != nil {
			return qualified(callee, named.Obj().Name()+".")
		}
		return qualified(callee, "_.")
	}
	return qualified(callee, "")
}

func qualified(object types.Object, receiver string) string {
	if object.Pkg() == nil {
		return receiver + object.Name()
	}
	return object.Pkg().Path() + "." + receiver + object.Name()
}

func set(names ...string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
