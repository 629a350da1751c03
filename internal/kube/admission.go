package kube

import (
	"go/types"
	"slices"
	"strings"
)

// IsDefaultHook reports whether a webhook calls a method of that name with an object as the user wrote it.
func IsDefaultHook(method string) bool { return method == "Default" || method == "SetDefaults" }

// TakesDefaulter reports whether callee is given the function that fills in the objects of a type.
func TakesDefaulter(callee types.Object) bool { return Name(callee) == Scheme+".AddTypeDefaultingFunc" }

// IsValidateHook reports whether a webhook calls a method of that name with an object that it may refuse.
func IsValidateHook(method string) bool {
	return method == "ValidateCreate" || method == ValidateUpdateMethod || method == ValidateDeleteMethod
}

// Of the objects that these hooks get, one is stored already.
const (
	ValidateUpdateMethod = "ValidateUpdate"
	ValidateDeleteMethod = "ValidateDelete"
)

// IsReconcileHook reports whether a framework calls a method of that name with a stored object.
func IsReconcileHook(method string) bool {
	return method == ReconcileMethod || method == "ReconcileKind" || method == "FinalizeKind"
}

// IsFilter reports whether a function can decide which objects a controller hears of.
func IsFilter(signature *types.Signature) bool {
	if signature.Params().Len() != 1 || signature.Results().Len() != 1 || !types.Identical(signature.Results().At(0).Type(), types.Typ[types.Bool]) {
		return false
	}
	t := signature.Params().At(0).Type()
	return IsInformerEvent(TypeName(t)) || types.IsInterface(t) && (IsObject(t) || t.Underlying().(*types.Interface).Empty())
}

// AnswersAdmission reports whether a function is a webhook that decodes its requests itself.
func AnswersAdmission(signature *types.Signature) bool {
	if signature.Results().Len() != 1 {
		return false
	}
	name := TypeName(signature.Results().At(0).Type())
	return name == controllerRuntime+"/pkg/webhook/admission.Response" || IsBuiltIn(name) && strings.HasSuffix(name, ".AdmissionResponse")
}

// IsRefusal reports whether values of t say that an object is invalid.
func IsRefusal(t types.Type) bool {
	return slices.Contains([]string{
		"error", ValidationErrors, strings.TrimSuffix(ValidationErrors, "List"), APIErrors + ".StatusError", knative + "/apis.FieldError",
	}, TypeName(t))
}

// IsDenial reports whether a function makes the answer with which a webhook refuses a request.
func IsDenial(callee types.Object) bool { return denials[Name(callee)] }

var denials = set(controllerRuntime+"/pkg/webhook/admission.Denied", controllerRuntime+"/pkg/webhook/admission.Errored")

// IsUsuallySet reports whether the server sets or demands a field of a built-in type in some objects, by a rule that
// programs rely on without spelling it.
func IsUsuallySet(owner, field string) bool {
	return IsBuiltIn(owner) && usuallySet[owner[strings.LastIndexByte(owner, '.')+1:]+"."+field]
}

var usuallySet = set(
	"ObjectMeta.DeletionTimestamp", "ObjectMeta.DeletionGracePeriodSeconds",
	"StatefulSetUpdateStrategy.RollingUpdate", "RollingUpdateStatefulSetStrategy.MaxUnavailable", "JobSpec.Completions",
	"ServiceSpec.SessionAffinityConfig", "ServiceSpec.AllocateLoadBalancerNodePorts", "SessionAffinityConfig.ClientIP", "ClientIPConfig.TimeoutSeconds",
	"HTTPIngressPath.PathType", "EndpointPort.Port", "PersistentVolumeClaimSpec.StorageClassName", "PersistentVolumeSpec.ClaimRef",
	"LeaseSpec.HolderIdentity", "LeaseSpec.LeaseDurationSeconds", "LeaseSpec.RenewTime",
)

// IsPrerelease reports whether the named type is built in, and of an alpha or beta version.
func IsPrerelease(name string) bool {
	version, _, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ".")
	return IsBuiltIn(name) && (strings.Contains(version, "alpha") || strings.Contains(version, "beta"))
}
