package kube

import (
	"go/types"
	"strings"
)

// A Role is what a library calls a function for.
type Role uint8

// The roles.
const (
	// Handler functions get objects that an informer shares.
	Handler Role = 1 << iota
	// DeleteHandler functions may get a tombstone instead.
	DeleteHandler
	// Filter functions decide what the handlers beside them get.
	Filter
)

// The fields of handler structs whose functions may get a tombstone.
const (
	DeleteField = "DeleteFunc"
	FilterField = "FilterFunc"
)

// RefusesTombstones reports whether a function that takes any object returns an error for a tombstone.
func RefusesTombstones(callee types.Object) bool { return objectsOnly[Name(callee)] }

var objectsOnly = set(apimeta+".Accessor", Cache+".MetaNamespaceKeyFunc", Cache+".ObjectToName")

// FieldRole returns the role of a function that is stored in a field of the named type.
func FieldRole(owner, field string) Role {
	switch owner {
	case Cache + ".ResourceEventHandlerFuncs", Cache + ".ResourceEventHandlerDetailedFuncs":
		if field == DeleteField {
			return Handler | DeleteHandler
		}
		return Handler
	case Cache + ".FilteringResourceEventHandler":
		return Handler | Filter
	}
	return 0
}

// ArgumentRole returns the role of a function that is passed to callee.
func ArgumentRole(callee types.Object) Role {
	if handlerTakers[Name(callee)] {
		return Handler
	}
	return 0
}

var handlerTakers = set(
	controllerRuntime+"/pkg/handler.EnqueueRequestsFromMapFunc", controllerRuntime+"/pkg/handler.TypedEnqueueRequestsFromMapFunc",
	controllerRuntime+"/pkg/predicate.NewPredicateFuncs", controllerRuntime+"/pkg/predicate.NewTypedPredicateFuncs",
	Cache+".ListAll", Cache+".ListAllByNamespace",
	Client+".FieldIndexer.IndexField", controllerRuntime+"/pkg/cache/cacheapi.FieldIndexer.IndexField",
)

// MethodRole returns the role of a method of client-go's ResourceEventHandler.
func MethodRole(method *types.Func) Role {
	signature := method.Signature()
	if signature.Recv() == nil || signature.Results().Len() > 0 || signature.Params().Len() == 0 {
		return 0
	}
	if first, ok := signature.Params().At(0).Type().Underlying().(*types.Interface); !ok || !first.Empty() {
		return 0
	}
	for _, name := range []string{"OnAdd", "OnUpdate", "OnDelete"} {
		if sibling, _, _ := types.LookupFieldOrMethod(signature.Recv().Type(), true, nil, name); sibling == nil {
			return 0
		}
	}
	switch method.Name() {
	case "OnAdd", "OnUpdate":
		return Handler
	case "OnDelete":
		return Handler | DeleteHandler
	}
	return 0
}

// IsInformerEvent reports whether the named type is an event of controller-runtime that comes from an informer.
func IsInformerEvent(name string) bool {
	event, ok := strings.CutPrefix(name, controllerRuntime+"/pkg/event.")
	event = strings.TrimPrefix(event, "Typed")
	return ok && (event == "CreateEvent" || event == "UpdateEvent" || event == "DeleteEvent")
}

// NamesReconciled reports whether callee is the builder's method that is given the reconciled type.
func NamesReconciled(callee types.Object) bool {
	name := Name(callee)
	return name == controllerRuntime+"/pkg/builder.TypedBuilder.For" || name == controllerRuntime+"/pkg/builder.Builder.For"
}

// ReconcileMethod is the name of a reconciler's one method.
const ReconcileMethod = "Reconcile"

// Requeues reports whether callee puts a key back on a workqueue after a failure.
func Requeues(callee types.Object) bool {
	return callee.Name() == "AddRateLimited" && callee.Pkg() != nil && callee.Pkg().Path() == workqueue
}

// IsHash reports whether the named type is a running hash.
func IsHash(name string) bool {
	return name == "hash.Hash" || name == "hash.Hash32" || name == "hash.Hash64" || name == "hash/maphash.Hash"
}
