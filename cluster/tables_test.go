package cluster

import (
	"fmt"
	"go/format"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// The tests here ask the server for what is in internal/kube/served.go. With -update they write that file.

const servedFile = "../internal/kube/served.go"

func TestServedTables(t *testing.T) {
	t.Parallel()
	kinds, defaults := servedKinds(t), defaultedFields(t)
	if *update {
		writeTables(t, kinds, defaults)
		return
	}
	for _, kind := range kinds {
		if kube.HasStatusSubresource(kind.typeName) != kind.hasStatus {
			t.Errorf("%s has a status subresource: %v", kind.typeName, kind.hasStatus)
		}
		if kube.CreatesOnUpdate(kind.typeName) != kind.createsOnUpdate {
			t.Errorf("%s is created by an update: %v", kind.typeName, kind.createsOnUpdate)
		}
	}
	for field, defaulted := range defaults {
		if kube.IsDefaulted(field.owner, field.name) != defaulted {
			t.Errorf("the server sets %s.%s: %v", field.owner, field.name, defaulted)
		}
	}
}

func TestDefinitionsHaveTheStatusSubresource(t *testing.T) {
	t.Parallel()
	list, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerResourcesForGroupVersion(apiextensionsv1.SchemeGroupVersion.String())
	must(t, err)
	served := slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == "customresourcedefinitions/status" })
	if kube.HasStatusSubresource(typeOf(&apiextensionsv1.CustomResourceDefinition{})) != served {
		t.Errorf("a CustomResourceDefinition has a status subresource: %v", served)
	}
}

type servedKind struct {
	name, typeName             string
	hasStatus, createsOnUpdate bool
}

// servedKinds lists the kinds of k8s.io/api that can be updated.
func servedKinds(t *testing.T) (kinds []servedKind) {
	t.Helper()
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	if !discovery.IsGroupDiscoveryFailedError(err) { // as for a CRD that another test is installing
		must(t, err)
	}
	namespace := newNamespace(t)
	for _, list := range lists {
		for _, resource := range list.APIResources {
			blank, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind))
			if err != nil || !kube.IsBuiltIn(typeOf(blank)) || strings.Contains(resource.Name, "/") || !slices.Contains(resource.Verbs, "update") {
				continue
			}
			// The server looks for the object before it validates the new one.
			absent := blank.(client.Object)
			absent.SetName("absent")
			if resource.Namespaced {
				absent.SetNamespace(namespace)
			}
			kinds = append(kinds, servedKind{
				name: resource.Kind, typeName: typeOf(blank),
				hasStatus:       slices.ContainsFunc(list.APIResources, func(sub metav1.APIResource) bool { return sub.Name == resource.Name+"/status" }),
				createsOnUpdate: !apierrors.IsNotFound(admin.Update(t.Context(), absent, client.DryRunAll)),
			})
		}
	}
	return kinds
}

type field struct{ owner, name string }

// defaultedFields says of each optional pointer that a specimen leaves out whether, in some kind, the server always sets it.
func defaultedFields(t *testing.T) map[field]bool {
	t.Helper()
	byKind := map[reflect.Type]map[field]bool{}
	for _, sent := range specimens(t) {
		kind := reflect.TypeOf(sent)
		if byKind[kind] == nil {
			byKind[kind] = map[field]bool{}
		}
		noteDefaults(byKind[kind], reflect.ValueOf(sent), reflect.ValueOf(create(t, clone(sent))))
	}
	all := map[field]bool{}
	for _, fields := range byKind {
		for field, always := range fields {
			all[field] = all[field] || always
		}
	}
	return all
}

func noteDefaults(always map[field]bool, sent, answer reflect.Value) {
	switch answer.Kind() {
	case reflect.Pointer:
		if sent.IsNil() {
			sent = reflect.New(sent.Type().Elem())
		}
		noteDefaults(always, sent.Elem(), answer.Elem())
	case reflect.Slice:
		for i := range min(sent.Len(), answer.Len()) {
			noteDefaults(always, sent.Index(i), answer.Index(i))
		}
	case reflect.Struct:
		for i := range answer.NumField() {
			declared := answer.Type().Field(i)
			if !declared.IsExported() {
				continue
			}
			if declared.Type.Kind() == reflect.Pointer && sent.Field(i).IsNil() {
				key := field{typeName(answer.Type()), declared.Name}
				before, seen := always[key]
				always[key] = !answer.Field(i).IsNil() && (before || !seen)
			}
			noteDefaults(always, sent.Field(i), answer.Field(i))
		}
	}
}

func writeTables(t *testing.T, kinds []servedKind, defaults map[field]bool) {
	t.Helper()
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	must(t, err)
	names := func(keep func(servedKind) bool) string {
		lines := sets.New[string]()
		for _, kind := range kinds {
			if keep(kind) {
				lines.Insert(fmt.Sprintf("%q,\n", kind.name))
			}
		}
		return strings.Join(sets.List(lines), "")
	}
	byOwner := map[string][]string{}
	for field, defaulted := range defaults {
		if owner := strings.TrimPrefix(field.owner, "k8s.io/api/"); defaulted {
			byOwner[owner] = append(byOwner[owner], field.name)
		}
	}
	var fields strings.Builder
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		fmt.Fprintf(&fields, "%q: %q,\n", owner, strings.Join(slices.Sorted(slices.Values(byOwner[owner])), " "))
	}
	source, err := format.Source(fmt.Appendf(nil, servedFormat, version.Major, version.Minor,
		names(func(kind servedKind) bool { return kind.hasStatus }), names(func(kind servedKind) bool { return kind.createsOnUpdate }), &fields))
	must(t, err)
	must(t, os.WriteFile(servedFile, source, 0o666))
}

const servedFormat = `// Code generated from the answers of Kubernetes %s.%s by make test-cluster TESTFLAGS=-update. DO NOT EDIT.

package kube

var statusKinds = set(
%s)

var createdByUpdate = set(
%s)

// defaulted lists, by built-in type, the optional pointers that the server sets, always or
// for the variants in which code reads them.
var defaulted = map[string]string{
%s}
`
