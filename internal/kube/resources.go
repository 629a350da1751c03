package kube

import (
	"slices"
	"strings"
)

// builtInKinds has the namespaced and the cluster-wide kinds of each group of the API server.
var builtInKinds = map[string][2]string{
	"":                             {"ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount", "ComponentStatus Namespace Node PersistentVolume"},
	"admissionregistration.k8s.io": {"", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"},
	"apps":                         {"ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	"authentication.k8s.io":        {"", "SelfSubjectReview TokenReview"},
	"authorization.k8s.io":         {"LocalSubjectAccessReview", "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"},
	"autoscaling":                  {"HorizontalPodAutoscaler", ""},
	"batch":                        {"CronJob Job", ""},
	"certificates.k8s.io":          {"PodCertificateRequest", "CertificateSigningRequest ClusterTrustBundle"},
	"coordination.k8s.io":          {"Lease LeaseCandidate", ""},
	"discovery.k8s.io":             {"EndpointSlice", ""},
	"events.k8s.io":                {"Event", ""},
	"extensions":                   {"DaemonSet Deployment Ingress NetworkPolicy ReplicaSet", ""},
	"flowcontrol.apiserver.k8s.io": {"", "FlowSchema PriorityLevelConfiguration"},
	"internal.apiserver.k8s.io":    {"", "StorageVersion"},
	"lifecycle.k8s.io":             {"Eviction EvictionRequest", ""},
	"networking.k8s.io":            {"Ingress NetworkPolicy", "IPAddress IngressClass ServiceCIDR"},
	"node.k8s.io":                  {"", "RuntimeClass"},
	"policy":                       {"Eviction PodDisruptionBudget", ""},
	"rbac.authorization.k8s.io":    {"Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	"resource.k8s.io":              {"ResourceClaim ResourceClaimTemplate", "DeviceClass DeviceTaintRule ResourcePoolStatusRequest ResourceSlice"},
	"scheduling.k8s.io":            {"CompositePodGroup PodGroup Workload", "PriorityClass"},
	"storage.k8s.io":               {"CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"},
	"storagemigration.k8s.io":      {"", "StorageVersionMigration"},
	"apiextensions.k8s.io":         {"", "CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"", "APIService"},
}

// A BuiltInKind is a kind that every API server has, or had.
type BuiltInKind struct {
	Group, Kind string
	Namespaced  bool
}

// BuiltInKinds lists them, by group and kind.
func BuiltInKinds() []BuiltInKind {
	var kinds []BuiltInKind
	for group, lists := range builtInKinds {
		for i, list := range lists {
			for kind := range strings.FieldsSeq(list) {
				kinds = append(kinds, BuiltInKind{group, kind, i == 0})
			}
		}
	}
	slices.SortFunc(kinds, func(a, b BuiltInKind) int { return strings.Compare(a.Group+" "+a.Kind, b.Group+" "+b.Kind) })
	return kinds
}

// The groups that the libraries use by themselves.
const (
	EventsGroup         = "events.k8s.io"
	LeasesGroup         = "coordination.k8s.io"
	AuthenticationGroup = "authentication.k8s.io"
	AuthorizationGroup  = "authorization.k8s.io"
)

// KnownVerbs are those that the API server or a common admission plugin asks about.
var KnownVerbs = strings.Fields(`* get list watch create update patch delete deletecollection
	use bind escalate impersonate approve sign attest proxy`)

// EveryoneMay reports whether the default roles let every account create the resource.
func EveryoneMay(group, resource string) bool {
	return (group == AuthorizationGroup || group == AuthenticationGroup) && strings.HasPrefix(resource, "selfsubject")
}

var withoutGeneration = set("/Secret", "/ConfigMap", "/Service", "/ServiceAccount", "/PersistentVolume", "/PersistentVolumeClaim",
	"/Namespace", "/Node", "/Endpoints", "/ResourceQuota", "rbac.authorization.k8s.io/Role", "rbac.authorization.k8s.io/RoleBinding",
	LeasesGroup+"/Lease", "autoscaling/HorizontalPodAutoscaler")

// LacksGeneration reports whether the server never changes the generation of a kind.
func LacksGeneration(group, kind string) bool { return withoutGeneration[group+"/"+kind] }

// LockResources returns the resources behind a type of leader-election lock, as group and resource.
func LockResources(lock string) [][2]string {
	var resources [][2]string
	if old := strings.TrimSuffix(lock, "leases"); old != "" {
		resources = append(resources, [2]string{"", old})
	}
	if strings.HasSuffix(lock, "leases") {
		resources = append(resources, [2]string{LeasesGroup, "leases"})
	}
	return resources
}

// DefaultLock returns the manager's type of lock in a minor version of controller-runtime v0.
func DefaultLock(minor int) string {
	switch {
	case minor < 7:
		return "configmaps"
	case minor < 12:
		return "configmapsleases"
	}
	return "leases"
}
