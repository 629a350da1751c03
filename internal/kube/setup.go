package kube

import (
	"go/types"
	"regexp"
	"strings"
)

// Types, fields and variables by which a program is set up. A field's name is "import/path.Type.Field".
const (
	RESTConfig    = clientGo + "/rest.Config"
	Scheme        = runtimePackage + ".Scheme"
	DefaultScheme = clientGo + "/kubernetes/scheme.Scheme"
	LeaseLock     = resourceLock + ".LeaseLock"
	MetadataOnly  = MetaV1 + ".PartialObjectMetadata"
	TypeMeta      = MetaV1 + ".TypeMeta"
	OwnerRef      = MetaV1 + ".OwnerReference"
	EveryOwner    = builder + ".MatchEveryOwner"

	ManagerScheme    = managerPackage + ".Options.Scheme"
	ManagerClient    = managerPackage + ".Options.Client"
	ManagerNewClient = managerPackage + ".Options.NewClient"
	ManagerCache     = managerPackage + ".Options.Cache"
	ManagerNewCache  = managerPackage + ".Options.NewCache"
	ManagerElection  = managerPackage + ".Options.LeaderElection"
	ManagerLock      = managerPackage + ".Options.LeaderElectionResourceLock"
	ManagerOwnLock   = managerPackage + ".Options.LeaderElectionResourceLockInterface"

	ClientScheme      = Client + ".Options.Scheme"
	ClientCache       = Client + ".Options.Cache"
	CacheDisableFor   = Client + ".CacheOptions.DisableFor"
	CacheUnstructured = Client + ".CacheOptions.Unstructured"
	CacheNamespaces   = cachePackage + ".Options.DefaultNamespaces"
	CacheByObject     = cachePackage + ".Options.ByObject"
	ByObjectSpaces    = cachePackage + ".ByObject.Namespaces"

	MatchingFields    = Client + ".MatchingFields"
	InNamespace       = Client + ".InNamespace"
	ListFieldSelector = Client + ".ListOptions.FieldSelector"
	FieldsSelector    = Client + ".MatchingFieldsSelector.Selector"

	ConfigTLS     = RESTConfig + ".TLSClientConfig"
	ConfigHost    = RESTConfig + ".Host"
	ConfigWrapper = RESTConfig + ".WrapTransport"
	MetricsFilter = controllerRuntime + "/pkg/metrics/server.Options.FilterProvider"
	RequeueAfter  = Result + ".RequeueAfter"

	MetaNamespace = ObjectMeta + ".Namespace"
	MetaOwners    = ObjectMeta + ".OwnerReferences"
	KeyNamespace  = machinery + "/types.NamespacedName.Namespace"
	MetaKind      = TypeMeta + ".Kind"
	MetaVersion   = TypeMeta + ".APIVersion"
	RefKind       = OwnerRef + ".Kind"
	RefVersion    = OwnerRef + ".APIVersion"
	RefController = OwnerRef + ".Controller"
	RefBlocks     = OwnerRef + ".BlockOwnerDeletion"

	VersionGroup  = schemaPackage + ".GroupVersion.Group"
	KindGroup     = schemaPackage + ".GroupVersionKind.Group"
	KindKind      = schemaPackage + ".GroupVersionKind.Kind"
	ResourceGroup = schemaPackage + ".GroupVersionResource.Group"
	ResourceName  = schemaPackage + ".GroupVersionResource.Resource"

	ReviewedResource = builtIn + "authorization/v1.ResourceAttributes.Resource"
	RuleResources    = builtIn + "rbac/v1.PolicyRule.Resources"

	CommandUse      = cobra + ".Command.Use"
	CommandRun      = cobra + ".Command.Run"
	CommandRunError = cobra + ".Command.RunE"
)

// What older releases of controller-runtime have in place of the above.
const (
	OldManagerUncached  = managerPackage + ".Options.ClientDisableCacheFor"
	OldManagerNamespace = managerPackage + ".Options.Namespace"
	OldManagerBuilder   = managerPackage + ".Options.ClientBuilder"
	OldCacheNamespaces  = cachePackage + ".Options.Namespaces"
	OldSourceType       = controllerRuntime + "/pkg/source.Kind.Type"
)

// The fields that say who sends a request: those of a config, and those of its ConfigTLS.
var (
	Credentials = []string{
		RESTConfig + ".BearerToken", RESTConfig + ".BearerTokenFile", RESTConfig + ".Username",
		RESTConfig + ".AuthProvider", RESTConfig + ".ExecProvider", RESTConfig + ".Impersonate",
	}
	Certificates = []string{clientGo + "/rest.TLSClientConfig.CertData", clientGo + "/rest.TLSClientConfig.CertFile"}
)

// MetaGVK stands for the field that SetGroupVersionKind sets.
const MetaGVK = TypeMeta + ".GroupVersionKind"

// ControllerRuntime is the path of that module.
const ControllerRuntime = controllerRuntime

var setters = map[string]string{
	"SetGroupVersionKind": MetaGVK, "SetKind": MetaKind, "SetAPIVersion": MetaVersion,
	"SetNamespace": MetaNamespace, "SetOwnerReferences": MetaOwners,
}

// FieldSetBy returns the field that a method of an object's metadata or of a config sets, if it is one of those above.
func FieldSetBy(method *types.Func) string {
	if Name(method) == RESTConfig+".Wrap" {
		return ConfigWrapper
	}
	if method.Pkg() == nil || !strings.HasPrefix(method.Pkg().Path(), machinery) {
		return ""
	}
	return setters[method.Name()]
}

// IsMetadata reports whether the named struct or its field identifies an object or a kind.
func IsMetadata(name string) bool { return strings.HasPrefix(name, machinery) }

// IsIdentifying reports whether a field that is sent as JSON is among those that the whole-program checks read.
func IsIdentifying(field string) bool { return identifying[field] }

var identifying = set(MetaNamespace, MetaOwners, MetaKind, MetaVersion, RefKind, RefVersion, RefController, RefBlocks,
	VersionGroup, KindGroup, KindKind, ResourceGroup, ResourceName, ReviewedResource, RuleResources)

// IsKind reports whether t is, or points to, the struct of an API object or list.
func IsKind(t types.Type) bool {
	named := Named(t)
	return named != nil && (IsUntyped(TypeName(named)) || embeds(named, TypeMeta) && (embeds(named, ObjectMeta) || embeds(named, ListMeta)))
}

// IsUntyped reports whether objects of the named type carry their own kind.
func IsUntyped(name string) bool {
	name = strings.TrimSuffix(name, "List")
	return name == Unstructured || name == MetadataOnly
}

// AppliedKind returns the name of the API type that an apply configuration describes.
// For a CRD it has no package, and is "" if the type is no apply configuration.
func AppliedKind(name string) (path, kind string) {
	dot := strings.LastIndexByte(name, '.')
	kind, ok := strings.CutSuffix(name[dot+1:], "ApplyConfiguration")
	if !ok || dot < 0 {
		return "", ""
	}
	if version, ok := strings.CutPrefix(name[:dot], clientGo+"/applyconfigurations/"); ok {
		return builtIn + version, kind
	}
	return "", kind
}

// IsGenerationPredicate reports whether the named type lets only changes of the generation pass.
func IsGenerationPredicate(name string) bool {
	return name == controllerRuntime+"/pkg/predicate.TypedGenerationChangedPredicate" ||
		name == controllerRuntime+"/pkg/predicate.GenerationChangedPredicate"
}

// IsCore reports whether the named function belongs to the libraries that the tables describe in full.
func IsCore(name string) bool {
	return strings.HasPrefix(name, controllerRuntime) || strings.HasPrefix(name, clientGo) || strings.HasPrefix(name, machinery)
}

// AddsBuiltIns reports whether the package's AddToScheme registers all of client-go's groups.
func AddsBuiltIns(path string) bool { return path == clientGo+"/kubernetes/scheme" }

// InDefaultScheme reports whether client-go's scheme has the named type.
func InDefaultScheme(name string) bool { return strings.HasPrefix(name, builtIn) }

// CallBacks are methods that the libraries find by a type assertion, and call.
var CallBacks = strings.Fields(`Default ValidateCreate ValidateUpdate ValidateDelete Start NeedLeaderElection
	InjectClient InjectAPIReader InjectCache InjectConfig ConvertTo ConvertFrom`)

var generatorHeader = regexp.MustCompile(`^// Code generated by (client|informer|lister|applyconfiguration|deepcopy|conversion|defaulter|openapi|controller|protoc|validation)-gen`)

// IsStandardGenerator reports whether a file's header names a generator whose output is known by its shape.
func IsStandardGenerator(comment string) bool { return generatorHeader.MatchString(comment) }

// MaySetOwner reports whether a library function that the tables lack has a name that speaks of setting an owner.
func MaySetOwner(name string) bool {
	return ownerSetter.MatchString(name[strings.LastIndexByte(name, '.')+1:])
}

var ownerSetter = regexp.MustCompile(`^(Set|With|Add|Ensure|Make|New|As)\w*(Owner|ControllerRef)`)

// MakesInformers reports whether the named function makes a factory of informers from the client that it is given first.
func MakesInformers(name string) bool {
	return strings.Contains(name[strings.LastIndexByte(name, '.')+1:], "InformerFactory")
}

// IsInjected reports whether the named function takes the program's own client or informer from a context, as Knative's do.
func IsInjected(name string) bool {
	return strings.Contains(name, "/injection/") && strings.HasSuffix(name, ".Get")
}

// ReplacesInformer is the method by which a factory is given an informer for a kind, in place of its own.
const ReplacesInformer = "InformerFor"

// MakesRecorder reports whether the named function returns a recorder that sends its events to the server.
func MakesRecorder(name string) bool {
	return strings.Contains(name, ".GetEventRecorder") || strings.HasSuffix(name, ".NewRecorder")
}

// IsApplyPatch reports whether the named variable or type makes Patch a server-side apply.
func IsApplyPatch(name string) bool { return name == Client+".Apply" || name == Client+".applyPatch" }

// TakesSubresources reports whether a method of the dynamic client has them as its last parameter.
func TakesSubresources(method string) bool {
	return method == "Get" || method == "Create" || method == "Update" || method == "Delete" || method == "Apply"
}

// IsCommandLine reports whether the named variable or function gives the program's name or its positional arguments.
func IsCommandLine(name string) bool {
	return name == "os.Args" || name == "flag.Arg" || name == "flag.Args"
}
