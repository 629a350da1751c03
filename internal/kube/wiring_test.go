package kube

import (
	"go/types"
	"slices"
	"strings"
	"testing"
)

func TestWiringMatchesTheLibraries(t *testing.T) {
	var callees []string
	for _, group := range wireGroups {
		for name := range strings.FieldsSeq(group.names) {
			if !strings.HasPrefix(name, "-") {
				callees = append(callees, group.path+"."+name)
			}
		}
	}
	// Its package would bring the whole API server into the module.
	callees = slices.DeleteFunc(callees, func(name string) bool { return WireNamed(name) == WireMetricsAuth })
	members := []string{
		RESTConfig, Scheme, DefaultScheme, LeaseLock, MetadataOnly, TypeMeta, OwnerRef, EveryOwner,
		ManagerScheme, ManagerClient, ManagerNewClient, ManagerCache, ManagerNewCache, ManagerElection, ManagerLock, ManagerOwnLock,
		ClientScheme, ClientCache, CacheDisableFor, CacheUnstructured, CacheNamespaces, CacheByObject, ByObjectSpaces,
		MatchingFields, InNamespace, ListFieldSelector, FieldsSelector, ConfigHost, ConfigTLS, ConfigWrapper, MetricsFilter, RequeueAfter,
		KeyNamespace, CommandUse, CommandRun, CommandRunError,
	}
	members = slices.Concat(members, keys(identifying), Credentials, Certificates)
	lib := load(t, "../../testdata/libraries", append(pathsOf(slices.Concat(callees, members)), typedClients+"...")...)
	lib.checkCallees(t, callees)
	for _, name := range members {
		lib.find(t, name)
	}

	served := map[string]bool{}
	for path, pkg := range lib {
		for _, name := range pkg.Scope().Names() {
			if client := pkg.Scope().Lookup(name).Type(); strings.HasPrefix(path, typedClients) && types.IsInterface(client) && typedKind(client) != "" {
				served[strings.TrimSuffix(name, "Interface")] = true
			}
		}
	}
	listed := map[string]bool{}
	for _, k := range BuiltInKinds() {
		if listed[k.Kind] = true; !served[k.Kind] && k.Kind != "CustomResourceDefinition" && k.Kind != "APIService" {
			t.Errorf("client-go has no client for %s", k.Kind)
		}
	}
	for kind := range served {
		if !listed[kind] {
			t.Errorf("%s is not among the built-in kinds", kind)
		}
	}
}
