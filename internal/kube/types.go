package kube

import (
	"go/types"
	"strings"
)

// IsObject reports whether t is a whole API object, or an interface that holds one.
func IsObject(t types.Type) bool {
	if methods, ok := t.Underlying().(*types.Interface); ok {
		for method := range methods.Methods() {
			if method.Name() == "GetUID" {
				return method.Pkg().Path() == MetaV1
			}
		}
	}
	return TypeName(t) == Unstructured || embeds(t, ObjectMeta)
}

// IsList reports whether t is a list of API objects.
func IsList(t types.Type) bool { return embeds(t, ListMeta) || TypeName(t) == Unstructured+"List" }

func embeds(t types.Type, name string) bool {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Embedded() && TypeName(field.Type()) == name {
				return true
			}
		}
	}
	return false
}

// HasDeepCopy reports whether the type declares the method that is generated for API structs.
func HasDeepCopy(named *types.Named) bool {
	for method := range named.Methods() {
		if method.Name() == "DeepCopyInto" {
			return true
		}
	}
	return false
}

// ImplementsError reports whether the type, or a pointer to it, is an error.
func ImplementsError(named *types.Named) bool {
	return types.Implements(types.NewPointer(named), types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}

// IsBuiltIn reports whether the named type belongs to Kubernetes itself.
func IsBuiltIn(name string) bool {
	return strings.HasPrefix(name, builtIn) || strings.HasPrefix(name, MetaV1+".")
}

// IsValue reports whether the named struct stands for a plain value, such as a time.
func IsValue(name string) bool { return values[name] }

var values = set(Time, MetaV1+".MicroTime", MetaV1+".Duration", Quantity, machinery+"/util/intstr.IntOrString", "time.Time")

// HasStatusSubresource reports whether the named built-in type has one.
func HasStatusSubresource(name string) bool {
	return strings.HasPrefix(name, builtIn) && statusKinds[name[strings.LastIndexByte(name, '.')+1:]]
}

var statusKinds = set(
	"CertificateSigningRequest", "CronJob", "DaemonSet", "Deployment", "HorizontalPodAutoscaler", "Ingress", "Job", "Namespace", "Node",
	"PersistentVolume", "PersistentVolumeClaim", "Pod", "PodDisruptionBudget", "ReplicaSet", "ReplicationController", "ResourceClaim",
	"ResourceQuota", "Service", "StatefulSet", "VolumeAttachment",
)

// Defaulted lists, by built-in type, the optional pointers that the server sets, always or
// for the variants in which code reads them.
var Defaulted = map[string]string{
	"admission/v1.AdmissionReview":               "Request",
	"admissionregistration/v1.MutatingWebhook":   "FailurePolicy MatchPolicy TimeoutSeconds NamespaceSelector ObjectSelector ReinvocationPolicy",
	"admissionregistration/v1.ValidatingWebhook": "FailurePolicy MatchPolicy TimeoutSeconds NamespaceSelector ObjectSelector",
	"apps/v1.DaemonSetSpec":                      "RevisionHistoryLimit",
	"apps/v1.DeploymentSpec":                     "Replicas RevisionHistoryLimit ProgressDeadlineSeconds",
	"apps/v1.DeploymentStrategy":                 "RollingUpdate",
	"apps/v1.DaemonSetUpdateStrategy":            "RollingUpdate",
	"apps/v1.ReplicaSetSpec":                     "Replicas",
	"apps/v1.RollingUpdateDeployment":            "MaxSurge MaxUnavailable",
	"apps/v1.RollingUpdateStatefulSetStrategy":   "Partition",
	"apps/v1.StatefulSetSpec":                    "Replicas RevisionHistoryLimit PersistentVolumeClaimRetentionPolicy",
	"autoscaling/v1.HorizontalPodAutoscalerSpec": "MinReplicas",
	"autoscaling/v2.HorizontalPodAutoscalerSpec": "MinReplicas",
	"batch/v1.CronJobSpec":                       "Suspend SuccessfulJobsHistoryLimit FailedJobsHistoryLimit",
	"batch/v1.JobSpec":                           "Parallelism BackoffLimit CompletionMode Suspend ManualSelector PodReplacementPolicy Selector",
	"core/v1.ConfigMapVolumeSource":              "DefaultMode",
	"core/v1.DownwardAPIVolumeSource":            "DefaultMode",
	"core/v1.PersistentVolumeClaimSpec":          "VolumeMode",
	"core/v1.PersistentVolumeSpec":               "VolumeMode",
	"core/v1.PodSpec":                            "TerminationGracePeriodSeconds SecurityContext EnableServiceLinks Priority",
	"core/v1.ProjectedVolumeSource":              "DefaultMode",
	"core/v1.ReplicationControllerSpec":          "Replicas Template",
	"core/v1.SecretVolumeSource":                 "DefaultMode",
	"core/v1.ServiceSpec":                        "InternalTrafficPolicy",
	"discovery/v1.EndpointPort":                  "Name Protocol",
	"storage/v1.StorageClass":                    "ReclaimPolicy VolumeBindingMode",
}

// IsDefaulted reports whether the server sets a field of the named type.
func IsDefaulted(owner, field string) bool {
	return strings.Contains(" "+Defaulted[strings.TrimPrefix(owner, builtIn)]+" ", " "+field+" ")
}

// SkipsDefaults reports whether the server leaves the given inner type's fields unset inside the outer one.
func SkipsDefaults(outer, inner string) bool {
	return !IsBuiltIn(outer) || outer == builtIn+"batch/v1.JobTemplateSpec" && inner == builtIn+"batch/v1.JobSpec"
}

// IsCopyMethod reports whether a name is that of a generated copy, which the tables describe.
func IsCopyMethod(name string) bool { return strings.HasPrefix(name, "DeepCopy") }

// Omitted reports whether the options of a JSON tag leave an empty field out.
func Omitted(jsonOptions string) bool {
	return strings.Contains(jsonOptions, "omitempty") || strings.Contains(jsonOptions, "omitzero")
}

// IsTemplate reports whether a type, named without its package, describes objects that are yet to be made.
func IsTemplate(name string) bool { return strings.Contains(name, "Template") }

// IsTemplateSpec reports whether the named type has metadata, and yet is only a part of another object.
func IsTemplateSpec(name string) bool { return strings.HasSuffix(name, "TemplateSpec") }

// madeOnce are the kinds whose content is set for creation on purpose: it is generated, or the server refuses to change it.
var madeOnce = set(
	builtIn+"batch/v1.Job",
	VolumeClaim,
	builtIn+"core/v1.Pod",
	builtIn+"core/v1.Secret",
)

// IsMadeOnce reports whether the content of the named kind is set for its creation alone.
func IsMadeOnce(name string) bool { return madeOnce[name] }
