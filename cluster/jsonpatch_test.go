package cluster

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func jsonPatch(text string) client.Patch { return client.RawPatch(types.JSONPatchType, []byte(text)) }

func TestJSONPatchShift(t *testing.T) {
	t.Parallel()
	contrast(
		jsonpatchBad, "ok [example.com/second]",
		jsonpatchGood, "ok [example.com/third]",
	).tell(t, func(t *testing.T, drop withObject[*corev1.Pod]) string {
		pod := &corev1.Pod{ObjectMeta: newMeta(t), Spec: podSpec()}
		pod.Finalizers = []string{"example.com/first", "example.com/second", "example.com/third"}
		err := drop(t.Context(), admin, create(t, pod))
		return fmt.Sprint(reason(err), " ", stored(t, pod).Finalizers)
	})
}

// The object has the label a and the finalizer example.com/a, and no annotations.
func TestJSONPatchOperations(t *testing.T) {
	t.Parallel()
	const refused = "refused"
	for _, test := range []struct{ op, want string }{
		// missing
		{`{"op":"add","path":"/metadata/labels/b","value":"2"}`, "map[a:1 b:2] map[] 1"},
		{`{"op":"add","path":"/metadata/labels/a","value":"2"}`, "map[a:2] map[] 1"},
		{`{"op":"replace","path":"/metadata/labels/b","value":"2"}`, "map[a:1 b:2] map[] 1"},
		{`{"op":"remove","path":"/metadata/labels/b"}`, refused},
		{`{"op":"add","path":"/metadata/annotations","value":{"b":"2"}}`, "map[a:1] map[b:2] 1"},
		{`{"op":"replace","path":"/metadata/annotations","value":{"b":"2"}}`, "map[a:1] map[b:2] 1"},
		{`{"op":"remove","path":"/metadata/annotations"}`, refused},
		{`{"op":"add","path":"/metadata/annotations/b","value":"2"}`, refused},
		{`{"op":"replace","path":"/metadata/annotations/b","value":"2"}`, refused},
		{`{"op":"remove","path":"/metadata/annotations/b"}`, refused},
		{`{"op":"add","path":"/metadata/finalizers/-","value":"example.com/b"}`, "map[a:1] map[] 2"},
		{`{"op":"replace","path":"/metadata/finalizers/1","value":"example.com/b"}`, refused},
		{`{"op":"remove","path":"/metadata/finalizers/1"}`, refused},
		{`{"op":"add","path":"/metadata/ownerReferences/-","value":{}}`, refused},
		// escape
		{`{"op":"add","path":"/metadata/labels/example.com/b","value":"2"}`, refused},
		{`{"op":"add","path":"/metadata/labels/example.com~1b","value":"2"}`, "map[a:1 example.com/b:2] map[] 1"},
		// syntax
		{`{"op":"add",}`, refused},
		{`{"op":"delete","path":"/metadata/labels/a"}`, refused},
		{`{"op":"remove","path":"metadata/labels/a"}`, refused},
	} {
		settings := &corev1.ConfigMap{ObjectMeta: newMeta(t)}
		settings.Labels, settings.Finalizers = map[string]string{"a": "1"}, []string{"example.com/a"}
		got := refused
		if admin.Patch(t.Context(), create(t, settings), jsonPatch("["+test.op+"]")) == nil {
			got = fmt.Sprint(settings.Labels, settings.Annotations, len(settings.Finalizers))
		}
		expect(t, test.op, got, test.want)
	}
}
