package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// specimens returns new objects of many kinds, each with a name of its own.
func specimens(t *testing.T) (objects []client.Object) {
	t.Helper()
	text, err := os.ReadFile("testdata/specimens.yaml")
	must(t, err)
	var manifests []json.RawMessage
	must(t, yaml.Unmarshal(text, &manifests))
	namespace := newNamespace(t)
	for i, manifest := range manifests {
		decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode(manifest, nil, nil)
		must(t, err)
		object := decoded.(client.Object)
		object.SetName(fmt.Sprint(namespace, "-", i))
		if namespaced, _ := admin.IsObjectNamespaced(object); namespaced {
			object.SetNamespace(namespace)
		}
		objects = append(objects, object)
	}
	return objects
}

func kindOf(object any) string { return reflect.TypeOf(object).Elem().Name() }

// typeName is that of the tables.
func typeName(t reflect.Type) string { return t.PkgPath() + "." + t.Name() }

func typeOf(object any) string { return typeName(reflect.TypeOf(object).Elem()) }

func clone[T client.Object](object T) T { return object.DeepCopyObject().(T) }

// remove deletes an object at once, since no controller is there to take off its finalizers.
func remove(t *testing.T, object client.Object) {
	t.Helper()
	must(t, admin.Delete(t.Context(), object, client.GracePeriodSeconds(0), client.PropagationPolicy("Background")))
	must(t, client.IgnoreNotFound(admin.Patch(t.Context(), clone(object), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))))
}
