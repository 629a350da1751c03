package cluster

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// What each request does on the server, and to the object in hand.

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// atLeast reports whether the server has this minor version or a later one.
func atLeast(t *testing.T, minor int) bool {
	t.Helper()
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	must(t, err)
	served, err := strconv.Atoi(strings.TrimSuffix(version.Minor, "+"))
	must(t, err)
	return served >= minor
}

var (
	emptyPatch = client.RawPatch(types.MergePatchType, []byte(`{}`))
	manager    = client.FieldOwner("test")
)

func TestRequestsForAnObjectThatIsGone(t *testing.T) {
	t.Parallel()
	ctx, findsOutFirst := t.Context(), atLeast(t, 34)
	for _, object := range specimens(t) {
		kind, name := kindOf(object), typeOf(object)
		if kind == "Namespace" {
			continue // only a controller ends one
		}
		remove(t, create(t, object))
		// The UID that an update sends is a precondition, which fails unless the server has looked for the object first.
		updated := "Conflict"
		if findsOutFirst && !kube.CreatesOnUpdate(name) {
			updated = "NotFound"
		}
		expect(t, kind+" Get", reason(admin.Get(ctx, client.ObjectKeyFromObject(object), clone(object))), "NotFound")
		expect(t, kind+" Update", reason(admin.Update(ctx, clone(object))), updated)
		expect(t, kind+" Patch", reason(admin.Patch(ctx, clone(object), emptyPatch)), "NotFound")
		expect(t, kind+" Delete", reason(admin.Delete(ctx, object)), "NotFound")
		if kube.HasStatusSubresource(name) {
			expect(t, kind+" Status().Update", reason(admin.Status().Update(ctx, clone(object))), updated)
			expect(t, kind+" Status().Patch", reason(admin.Status().Patch(ctx, clone(object), emptyPatch)), "NotFound")
		}
	}
}

func TestAWriteReplacesTheObjectInHand(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	for verb, write := range map[string]func(client.Object) error{
		"Get":             func(o client.Object) error { return admin.Get(ctx, client.ObjectKeyFromObject(o), o) },
		"Update":          func(o client.Object) error { return admin.Update(ctx, o) },
		"Patch":           func(o client.Object) error { return admin.Patch(ctx, o, client.Merge) },
		"Status().Update": func(o client.Object) error { return admin.Status().Update(ctx, o) },
		"Status().Patch":  func(o client.Object) error { return admin.Status().Patch(ctx, o, client.Merge) },
	} {
		app := create(t, newDeployment(t))
		app.Annotations, app.Spec.MinReadySeconds, app.Status.Replicas = map[string]string{}, 1, 1
		must(t, write(app))
		expect(t, verb+" leaves the empty map nil", app.Annotations == nil, true)
		expect(t, verb+" keeps the spec", app.Spec.MinReadySeconds == 1, verb == "Update" || verb == "Patch")
		expect(t, verb+" keeps the status", app.Status.Replicas == 1, strings.HasPrefix(verb, "Status"))
	}
}

func TestAFailureOrADeleteLeavesTheObjectInHand(t *testing.T) {
	t.Parallel()
	settings := &corev1.ConfigMap{ObjectMeta: newMeta(t), Data: map[string]string{}}
	before := settings.DeepCopy()
	expect(t, "Get", reason(admin.Get(t.Context(), client.ObjectKeyFromObject(settings), settings)), "NotFound")
	expect(t, "Update", reason(admin.Update(t.Context(), settings)), "NotFound")
	create(t, settings.DeepCopy())
	expect(t, "Create", reason(admin.Create(t.Context(), settings)), "AlreadyExists")
	must(t, admin.Delete(t.Context(), settings))
	expect(t, "the object", settings, before)
}

func TestGeneratedAndDynamicClients(t *testing.T) {
	t.Parallel()
	ctx, sent := t.Context(), &corev1.ConfigMap{ObjectMeta: newMeta(t), Data: map[string]string{}}
	typed := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(sent.Namespace)
	absent, _ := typed.Get(ctx, sent.Name, metav1.GetOptions{})
	expect(t, "a failed typed Get", absent, new(corev1.ConfigMap))
	untyped, _ := dynamic.NewForConfigOrDie(config).Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(sent.Namespace).Get(ctx, sent.Name, metav1.GetOptions{})
	expect(t, "a failed dynamic Get", untyped, nil)

	before := sent.DeepCopy()
	answer, err := typed.Create(ctx, sent, metav1.CreateOptions{})
	must(t, err)
	expect(t, "the answer's empty map", answer.Data, nil)
	expect(t, "the argument", sent, before)
}

func TestApply(t *testing.T) {
	t.Parallel()
	ctx, meta := t.Context(), newMeta(t)
	wanted := func() *corev1ac.ResourceQuotaApplyConfiguration {
		return corev1ac.ResourceQuota(meta.Name, meta.Namespace).
			WithStatus(corev1ac.ResourceQuotaStatus().WithHard(corev1.ResourceList{"pods": resource.MustParse("1")}))
	}
	quota := &corev1.ResourceQuota{ObjectMeta: meta}
	expect(t, "the status of an absent object", reason(admin.Status().Apply(ctx, wanted(), manager)), "NotFound")
	inHand := wanted().WithSpec(corev1ac.ResourceQuotaSpec().WithScopes(corev1.ResourceQuotaScopeBestEffort))
	expect(t, "an absent object", reason(admin.Apply(ctx, inHand, manager)), "ok")
	expect(t, "the answer is decoded into the configuration", inHand.UID != nil, true)
	expect(t, "the status after Apply", len(stored(t, quota).Status.Hard), 0)
	must(t, admin.Status().Apply(ctx, wanted().WithSpec(corev1ac.ResourceQuotaSpec().WithHard(corev1.ResourceList{"pods": resource.MustParse("2")})), manager))
	expect(t, "the status after Status().Apply", len(stored(t, quota).Status.Hard), 1)
	expect(t, "the spec after Status().Apply", len(stored(t, quota).Spec.Hard), 0)

	settings := &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: meta}
	//nolint:staticcheck // Deprecated, and in wide use.
	expect(t, "an apply patch of an absent object", reason(admin.Patch(ctx, settings, client.Apply, manager)), "ok")
}

func TestContentThatIsMadeOnce(t *testing.T) {
	t.Parallel()
	for _, object := range specimens(t) {
		switch object := object.(type) {
		case *corev1.Pod:
			create(t, object).Spec.Containers[0].Args = []string{"other"}
		case *batchv1.Job:
			create(t, object).Spec.Template.Spec.Containers[0].Args = []string{"other"}
		case *corev1.PersistentVolumeClaim:
			create(t, object).Spec.AccessModes[0] = corev1.ReadWriteMany
		default:
			continue
		}
		expect(t, kindOf(object)+" is listed", kube.IsMadeOnce(typeOf(object)), true)
		expect(t, kindOf(object)+" Update", reason(admin.Update(t.Context(), object)), "Invalid")
	}
}
