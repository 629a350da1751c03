package kube

import (
	"go/types"
	"strings"
)

// A Wire says what a library call means to the program as a whole: what it asks of the server, or how it sets up a client.
// Arguments count from 1, after the receiver.
type Wire uint8

// The wires.
const (
	NoWire Wire = iota

	WireRequest        // a method of controller-runtime's client
	WireSubRequest     // one of the client that Status or SubResource returns
	WireTyped          // a method of a generated client
	WireDynamic        // one of the dynamic client
	WireInformer       // Informer or Lister of a generated informer
	WireCreateOrUpdate // (ctx, client, object, mutate)
	WireCreateOrPatch
	WireGetInformer // (ctx, object) on a cache
	WireIndexField  // (ctx, object, key, extract)
	WireRecord      // records a core event
	WireRecordNew   // records an event of events.k8s.io
	WireLock        // (type, namespace, ...) makes a lock for leader election
	WireMetricsAuth // guards the metrics with token and access reviews

	WireBuilder     // starts a controller's builder
	WireFor         // (object, options)
	WireOwns        // (object, options)
	WireWatches     // (object or source, handler, options)
	WireRawSource   // (source, ...)
	WireEventFilter // (predicate)
	WireComplete    // (reconciler)
	WireSource      // (cache, object, handler, predicates)
	WirePredicates  // (predicates) as an option of a watch
	WireAnd         // (predicates) that must all pass

	WireSetController // (owner, child, scheme, options)
	WireSetOwner
	WireControllerRef // (owner, kind)
	WireBlockDeletion // (bool) as an option of those

	WireManager      // (config, options)
	WireClient       // (config, options)
	WireCache        // (config, options)
	WireCluster      // (config, options): a client and a cache beside the manager's
	WireGetClient    // the manager's client
	WireGetReader    // its live reader
	WireGetCache     // its cache or indexer
	WireGetScheme    // the scheme of a manager or client
	WireLocalConfig  // the config of the program's own account
	WireRemoteConfig // one that is made from other credentials
	WireCopyConfig   // (config)
	WireCredentials  // a transport, or a wrapper of one, that signs requests as somebody else
	WireServes       // makes a program of a main package
	WireNamespaced   // (..., namespace, ...) limits informers to a namespace
	WireSubcommands  // (commands) on a command

	WireNewScheme
	WireSchemeBuilder // (functions)
	WireRegister      // (functions) on a builder
	WireKnownTypes    // (version, objects) on a scheme

	WireWithKind      // (kind or resource) on a group and version
	WireParseKind     // (apiVersion, kind)
	WireGroupVersion  // the same group as the receiver
	WireFieldTerm     // (key, value)
	WireObjectKey     // the namespace and name of its argument
	WireNamespaceOf   // the receiver's namespace
	WireSameAsFirst   // returns its first argument, or a wrapper that acts alike
	WireSameAsOwner   // the same for its receiver
	WireAllArguments  // returns a collection of what its arguments hold
	WireKeysOfMapping // returns the keys of its argument
	WireKindOf        // (object, ...) returns its group, version and kind
	WireIsForbidden   // (error)
)

const (
	builder        = controllerRuntime + "/pkg/builder"
	controllerUtil = controllerRuntime + "/pkg/controller/controllerutil"
	managerPackage = controllerRuntime + "/pkg/manager"
	clusterPackage = controllerRuntime + "/pkg/cluster"
	cachePackage   = controllerRuntime + "/pkg/cache"
	runtimePackage = machinery + "/runtime"
	schemaPackage  = machinery + "/runtime/schema"
	clientGo       = "k8s.io/client-go"
	resourceLock   = clientGo + "/tools/leaderelection/resourcelock"
	cobra          = "github.com/spf13/cobra"
)

// A wireGroup lists functions, or Type.Method, of one package. A leading "-" marks one that today's library has dropped.
type wireGroup struct {
	wire        Wire
	path, names string
}

var wireGroups = []wireGroup{
	{WireCreateOrUpdate, controllerUtil, "CreateOrUpdate"},
	{WireCreateOrUpdate, controllerRuntime, "CreateOrUpdate"},
	{WireCreateOrPatch, controllerUtil, "CreateOrPatch"},
	{WireGetInformer, cachePackage, "-Informers.GetInformer"},
	{WireGetInformer, cachePackage + "/cacheapi", "Informers.GetInformer"},
	{WireLock, resourceLock, "New NewFromKubeconfig NewWithLabels"},
	{WireMetricsAuth, controllerRuntime + "/pkg/metrics/filters", "WithAuthenticationAndAuthorization"},

	{WireBuilder, builder, "ControllerManagedBy TypedControllerManagedBy"},
	{WireBuilder, controllerRuntime, "NewControllerManagedBy"},
	{WireFor, builder, "TypedBuilder.For -Builder.For"},
	{WireOwns, builder, "TypedBuilder.Owns -Builder.Owns"},
	{WireWatches, builder, "TypedBuilder.Watches TypedBuilder.WatchesMetadata -Builder.Watches -Builder.WatchesMetadata"},
	{WireRawSource, builder, "TypedBuilder.WatchesRawSource -Builder.WatchesRawSource"},
	{WireEventFilter, builder, "TypedBuilder.WithEventFilter -Builder.WithEventFilter"},
	{WireComplete, builder, "TypedBuilder.Complete TypedBuilder.Build -Builder.Complete -Builder.Build"},
	{WireSource, controllerRuntime + "/pkg/source", "Kind TypedKind"},
	{WirePredicates, builder, "WithPredicates"},
	{WireAnd, controllerRuntime + "/pkg/predicate", "And"},

	{WireSetController, controllerUtil, "SetControllerReference"},
	{WireSetController, controllerRuntime, "SetControllerReference"},
	{WireSetOwner, controllerUtil, "SetOwnerReference"},
	{WireControllerRef, MetaV1, "NewControllerRef"},
	{WireBlockDeletion, controllerUtil, "WithBlockOwnerDeletion"},

	{WireManager, managerPackage, "New"},
	{WireManager, controllerRuntime, "NewManager"},
	{WireCluster, controllerRuntime + "/pkg/cluster", "New"},
	{WireClient, Client, "New NewWithWatch"},
	{WireCache, cachePackage, "New"},
	{WireGetClient, clusterPackage, "Cluster.GetClient"},
	{WireGetClient, managerPackage, "-Manager.GetClient"},
	{WireGetReader, clusterPackage, "Cluster.GetAPIReader"},
	{WireGetReader, managerPackage, "-Manager.GetAPIReader"},
	{WireGetCache, clusterPackage, "Cluster.GetCache Cluster.GetFieldIndexer"},
	{WireGetCache, managerPackage, "-Manager.GetCache -Manager.GetFieldIndexer"},
	{WireGetScheme, clusterPackage, "Cluster.GetScheme"},
	{WireGetScheme, managerPackage, "-Manager.GetScheme"},
	{WireGetScheme, Client, "Client.Scheme"},
	{WireLocalConfig, controllerRuntime, "GetConfig GetConfigOrDie"},
	{WireLocalConfig, Client + "/config", "GetConfig GetConfigOrDie GetConfigWithContext"},
	{WireLocalConfig, clientGo + "/rest", "InClusterConfig"},
	{WireLocalConfig, clientGo + "/tools/clientcmd", "BuildConfigFromFlags NewNonInteractiveDeferredLoadingClientConfig NewInteractiveDeferredLoadingClientConfig"},
	{WireRemoteConfig, clientGo + "/rest", "AnonymousClientConfig"},
	{WireRemoteConfig, clientGo + "/tools/clientcmd", "RESTConfigFromKubeConfig NewClientConfigFromBytes NewDefaultClientConfig NewNonInteractiveClientConfig BuildConfigFromKubeconfigGetter"},
	{WireCopyConfig, clientGo + "/rest", "CopyConfig"},
	{WireCredentials, clientGo + "/transport", "TokenSourceWrapTransport ResettableTokenSourceWrapTransport NewImpersonatingRoundTripper " +
		"NewBearerAuthRoundTripper NewBearerAuthWithRefreshRoundTripper NewBasicAuthRoundTripper NewAuthProxyRoundTripper"},
	{WireServes, controllerRuntime + "/pkg/webhook", "NewServer"},
	{WireServes, Cache, "NewInformer NewInformerWithOptions NewIndexerInformer NewSharedInformer NewSharedIndexInformer NewReflector"},
	{WireSubcommands, cobra, "Command.AddCommand"},

	{WireNewScheme, runtimePackage, "NewScheme"},
	{WireSchemeBuilder, runtimePackage, "NewSchemeBuilder"},
	{WireRegister, runtimePackage, "SchemeBuilder.Register"},
	{WireKnownTypes, runtimePackage, "Scheme.AddKnownTypes Scheme.AddKnownTypeWithName Scheme.AddUnversionedTypes"},

	{WireWithKind, schemaPackage, "GroupVersion.WithKind GroupVersion.WithResource"},
	{WireParseKind, schemaPackage, "FromAPIVersionAndKind"},
	{WireGroupVersion, schemaPackage, "GroupVersion.String GroupVersionKind.GroupVersion GroupVersionResource.GroupVersion"},
	{WireFieldTerm, machinery + "/fields", "OneTermEqualSelector"},
	{WireObjectKey, Client, "ObjectKeyFromObject"},
	{WireNamespaceOf, MetaV1, "Object.GetNamespace ObjectMeta.GetNamespace"},

	{WireSameAsFirst, Client, "WithFieldOwner WithFieldValidation NewDryRunClient NewNamespacedClient ApplyConfigurationFromUnstructured"},
	{WireSameAsFirst, clientGo + "/rest", "AddUserAgent"},
	{WireSameAsFirst, machinery + "/fields", "SelectorFromSet"},
	{WireSameAsFirst, Ptr, "To"},
	{WireSameAsFirst, "k8s.io/utils/pointer", "Bool BoolPtr String StringPtr"},
	{WireSameAsFirst, "slices", "Clone Collect Sorted Values DeleteFunc Compact"},
	{WireSameAsFirst, "maps", "Clone Values"},
	{WireSameAsOwner, runtimePackage, "Object.DeepCopyObject"},
	{WireSameAsOwner, machinery + "/fields", "Set.AsSelector"},
	{WireSameAsOwner, managerPackage, "-Options.AndFrom -Options.AndFromOrDie"},
	{WireAllArguments, "slices", "Concat"},
	{WireAllArguments, machinery + "/fields", "AndSelectors"},
	{WireKeysOfMapping, "maps", "Keys"},
	{WireKindOf, Client + "/apiutil", "GVKForObject"},
	{WireKindOf, Client, "Client.GroupVersionKindFor"},
	{WireIsForbidden, machinery + "/api/errors", "IsForbidden"},
}

var wires = func() map[string]Wire {
	byName := map[string]Wire{}
	for _, group := range wireGroups {
		for name := range strings.FieldsSeq(group.names) {
			byName[group.path+"."+strings.TrimPrefix(name, "-")] = group.wire
		}
	}
	return byName
}()

// WireNamed returns the wire of a function by its name alone.
func WireNamed(name string) Wire { return wires[name] }

// WireOf returns the wire of a callee. The receiver is the static type at the call, which for a
// generated client or informer also gives the kind, as the name of its Go type.
func WireOf(callee types.Object, receiver types.Type) (wire Wire, kind string) {
	if wire := wires[Name(callee)]; wire != NoWire {
		return wire, ""
	}
	method, ok := callee.(*types.Func)
	if !ok || method.Pkg() == nil {
		return NoWire, ""
	}
	if receiver == nil {
		if limitsInformers(method) {
			return WireNamespaced, ""
		}
		return NoWire, ""
	}
	params := method.Signature().Params()
	switch name := method.Name(); {
	case name == "DeepCopy" && (IsKind(receiver) || TypeName(receiver) == ObjectMeta):
		return WireSameAsOwner, ""
	case name == "IndexField" && params.Len() >= 3 && strings.HasSuffix(TypeName(params.At(params.Len()-1).Type()), ".IndexerFunc"):
		return WireIndexField, ""
	case name == "Informer" || name == "Lister":
		return informerWire(receiver)
	case strings.HasSuffix(name, "Event") || strings.HasSuffix(name, "Eventf"):
		return recorderWire(params), ""
	case params.Len() == 0:
		return NoWire, ""
	}
	if wire := requestWire(method, receiver); wire != NoWire {
		return wire, ""
	}
	if _, _, ok := TypedVerb(method.Name()); !ok {
		return NoWire, ""
	}
	if method.Pkg().Path() == clientGo+"/dynamic" || method.Pkg().Path() == clientGo+"/metadata" {
		return WireDynamic, ""
	}
	if kind := typedKind(receiver); kind != "" {
		return WireTyped, kind
	}
	return NoWire, ""
}

// limitsInformers recognises the generated ways to keep a factory to one namespace.
func limitsInformers(fn *types.Func) bool {
	results := fn.Signature().Results()
	return fn.Name() == "WithNamespace" && results.Len() == 1 && strings.HasSuffix(TypeName(results.At(0).Type()), ".SharedInformerOption") ||
		strings.HasPrefix(fn.Name(), "NewFiltered") && strings.HasSuffix(fn.Name(), "InformerFactory")
}

// requestWire goes by the parameters, so that it knows the client behind any interface.
func requestWire(method *types.Func, receiver types.Type) Wire {
	params := method.Signature().Params()
	if requestVerbs[method.Name()] == "" || params.Len() < 2 || TypeName(params.At(0).Type()) != "context.Context" {
		return NoWire
	}
	last := params.At(params.Len() - 1).Type()
	if options, ok := last.(*types.Slice); ok {
		last = options.Elem()
	}
	option, ok := strings.CutPrefix(TypeName(last), Client+".")
	switch {
	case strings.HasPrefix(option, "SubResource") || TypeName(receiver) == Client+".StatusWriter":
		return WireSubRequest
	case ok && (strings.HasPrefix(option, method.Name()+"Option") || option == "Object" && method.Name() == "Get"),
		method.Pkg().Path() == Client:
		return WireRequest
	}
	return NoWire
}

func recorderWire(params *types.Tuple) Wire {
	isObject := func(i int) bool { return TypeName(params.At(i).Type()) == runtimePackage+".Object" }
	switch {
	case params.Len() < 4 || !isObject(0):
		return NoWire
	case isObject(1):
		return WireRecordNew
	}
	return WireRecord
}

func methodOf(receiver types.Type, name string) *types.Signature {
	if method, _, _ := types.LookupFieldOrMethod(receiver, true, nil, name); method != nil {
		if signature, ok := method.Type().(*types.Signature); ok && signature.Results().Len() > 0 {
			return signature
		}
	}
	return nil
}

// typedKind returns the type that a generated client serves, or "" for any other receiver.
func typedKind(receiver types.Type) string {
	for _, name := range []string{"Get", "Create"} {
		if method := methodOf(receiver, name); method != nil && IsKind(method.Results().At(0).Type()) {
			for param := range method.Params().Variables() {
				if TypeName(param.Type()) == MetaV1+"."+name+"Options" {
					return TypeName(method.Results().At(0).Type())
				}
			}
		}
	}
	if named := Named(receiver); named != nil && named.Obj().Name() == "EvictionInterface" && strings.HasPrefix(TypeName(receiver), clientGo) {
		return builtIn + "core/v1.Pod"
	}
	return ""
}

// informerWire gives no kind for a generic informer.
func informerWire(receiver types.Type) (Wire, string) {
	informer, lister := methodOf(receiver, "Informer"), methodOf(receiver, "Lister")
	if informer == nil || lister == nil || TypeName(informer.Results().At(0).Type()) != Cache+".SharedIndexInformer" {
		return NoWire, ""
	}
	if list := methodOf(lister.Results().At(0).Type(), "List"); list != nil {
		if items, ok := list.Results().At(0).Type().(*types.Slice); ok && IsKind(items.Elem()) {
			return WireInformer, TypeName(items.Elem())
		}
	}
	return WireInformer, ""
}

var requestVerbs = map[string]string{
	"Get": "get", "List": "list", "Watch": "watch", "Create": "create", "Update": "update", "Patch": "patch", "Apply": "patch",
	"Delete": "delete", "DeleteAllOf": "deletecollection",
}

// RequestVerb returns the verb that a method of controller-runtime's client sends, unless a cache answers.
func RequestVerb(method string) string { return requestVerbs[method] }

var typedVerbs = map[string]string{
	"Get": "get", "List": "list", "Watch": "watch", "Create": "create", "Update": "update", "Patch": "patch", "Apply": "patch",
	"Delete": "delete", "DeleteCollection": "deletecollection", "UpdateStatus": "update status", "ApplyStatus": "patch status",
	"GetScale": "get scale", "UpdateScale": "update scale", "ApplyScale": "patch scale", "GetLogs": "get log", "ProxyGet": "get proxy",
	"Evict": "create eviction", "EvictV1": "create eviction", "EvictV1beta1": "create eviction", "Bind": "create binding",
	"CreateToken": "create token", "UpdateApproval": "update approval", "UpdateResize": "update resize",
	"UpdateEphemeralContainers": "update ephemeralcontainers", "Finalize": "update finalize",
}

// TypedVerb returns the verb and the subresource that a method of a generated or dynamic client sends.
func TypedVerb(method string) (verb, subresource string, ok bool) {
	both, ok := typedVerbs[method]
	verb, subresource, _ = strings.Cut(both, " ")
	return verb, subresource, ok
}

// IsPodsConfig reports whether a function can only return the config of the pod that the program runs in.
func IsPodsConfig(name string) bool { return name == clientGo+"/rest.InClusterConfig" }
