package kube

import (
	"go/types"
	"slices"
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
	// TypedDeleteHandler functions get a DeletedObject, whose object may be nil. A Filter with this role gets that object.
	TypedDeleteHandler
)

// The fields of a DeletedObject.
const (
	DeletedField = "OptionalObj"
	MissedField  = "FinalStateUnknown"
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
	case Cache + ".TypedResourceEventHandlerFuncs", Cache + ".TypedResourceEventHandlerDetailedFuncs":
		if field == DeleteField {
			return Handler | TypedDeleteHandler
		}
		return Handler
	case Cache + ".TypedFilteringResourceEventHandler":
		return Handler | Filter | TypedDeleteHandler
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
	knative+"/controller.HandleAll", Cache+".ListAll", Cache+".ListAllByNamespace", Cache+".TypedIndexerFuncToIndexerFunc",
	Client+".FieldIndexer.IndexField", controllerRuntime+"/pkg/cache/cacheapi.FieldIndexer.IndexField",
)

// MethodRole returns the role of a method of client-go's ResourceEventHandler, or of its typed form.
func MethodRole(method *types.Func) Role {
	names := []string{"OnAdd", "OnUpdate", "OnDelete"}
	if method.Signature().Recv() == nil || !slices.Contains(names, method.Name()) {
		return 0
	}
	var deleted types.Type
	for _, name := range names {
		member, _, _ := types.LookupFieldOrMethod(method.Signature().Recv().Type(), true, nil, name)
		sibling, ok := member.(*types.Func)
		if !ok || sibling.Signature().Results().Len() > 0 || sibling.Signature().Params().Len() == 0 {
			return 0
		}
		deleted = sibling.Signature().Params().At(0).Type()
	}
	deletes := TypedDeleteHandler
	if untyped, ok := deleted.Underlying().(*types.Interface); ok && untyped.Empty() {
		deletes = DeleteHandler
	} else if TypeName(deleted) != DeletedObject {
		return 0
	}
	if method.Name() == "OnDelete" {
		return Handler | deletes
	}
	return Handler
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
