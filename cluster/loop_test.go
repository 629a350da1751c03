package cluster

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// reconcileOne runs a controller on one new ConfigMap, and says whether it "spins" or "rests".
func reconcileOne(t *testing.T, reconciler reconcile.Reconciler) string {
	t.Helper()
	const (
		many  = 8 // a backoff takes under a second for so many
		quiet = 5 * time.Second
	)
	object := create(t, &corev1.ConfigMap{ObjectMeta: newMeta(t)})
	manager := newManager(t, object.Namespace)
	var count atomic.Int64
	var last atomic.Pointer[time.Time]
	must(t, ctrl.NewControllerManagedBy(manager).For(object).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		defer func() { last.Store(new(time.Now())) }()
		count.Add(1)
		return reconciler.Reconcile(ctx, req)
	})))
	start(t, manager)
	eventually(t, "the controller spins or rests", func() bool { return count.Load() >= many || last.Load() != nil && time.Since(*last.Load()) > quiet })
	if count.Load() >= many {
		return "spins"
	}
	return "rests"
}

func TestRequeueUnits(t *testing.T) {
	t.Parallel()
	contrast[reconcile.Reconciler](reconcile.Func(requeueBad), "spins", reconcile.Func(requeueGood), "rests").tell(t, reconcileOne)
}

func TestRequeueError(t *testing.T) {
	t.Parallel()
	inAnHour := func(err error) reconcile.Func {
		return func(context.Context, ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{RequeueAfter: time.Hour}, err
		}
	}
	contrast[reconcile.Reconciler](inAnHour(errors.New("not ready")), "spins", inAnHour(nil), "rests").tell(t, reconcileOne)
}

func TestHotloopFresh(t *testing.T) {
	t.Parallel()
	contrast[reconcile.Reconciler](&hotloopBad{admin}, "spins", &hotloopGood{admin}, "rests").tell(t, reconcileOne)
}

// A time in whole seconds is only a note, since the server drops a write that changes nothing.
func TestHotloopInSeconds(t *testing.T) {
	t.Parallel()
	taking := func(work time.Duration) reconcile.Func {
		return func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			time.Sleep(work)
			var settings corev1.ConfigMap
			if err := admin.Get(ctx, req.NamespacedName, &settings); err != nil {
				return ctrl.Result{}, err
			}
			settings.Data = map[string]string{"seen": time.Now().Format(time.RFC3339)}
			return ctrl.Result{}, admin.Update(ctx, &settings)
		}
	}
	contrast[reconcile.Reconciler](taking(time.Second), "spins", taking(0), "rests").tell(t, reconcileOne)
}

func TestHotloopStringData(t *testing.T) {
	t.Parallel()
	want := map[string]string{"user": "web"}
	contrast(
		func(have *corev1.Secret) bool { return reflect.DeepEqual(have.StringData, want) }, "up to date: false",
		func(have *corev1.Secret) bool { return string(have.Data["user"]) == want["user"] }, "up to date: true",
	).tell(t, func(t *testing.T, upToDate func(*corev1.Secret) bool) string {
		return fmt.Sprint("up to date: ", upToDate(stored(t, create(t, &corev1.Secret{ObjectMeta: newMeta(t), StringData: want}))))
	})
}

func TestUnsentFinalizer(t *testing.T) {
	t.Parallel()
	const finalizer = "example.com/cleanup"
	contrast(
		func(_ context.Context, object client.Object) error {
			controllerutil.RemoveFinalizer(object, finalizer)
			return nil
		}, "still there",
		func(ctx context.Context, object client.Object) error {
			controllerutil.RemoveFinalizer(object, finalizer)
			return admin.Update(ctx, object)
		}, "NotFound",
	).tell(t, func(t *testing.T, release func(context.Context, client.Object) error) string {
		object := create(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: newNamespace(t), Name: "web", Finalizers: []string{finalizer}}})
		must(t, admin.Delete(t.Context(), object))
		must(t, release(t.Context(), stored(t, object)))
		if err := admin.Get(t.Context(), client.ObjectKeyFromObject(object), object); err != nil {
			return reason(err)
		}
		return "still there"
	})
}

func TestWrongerr(t *testing.T) {
	t.Parallel()
	reader := clientFor(t, serviceAccount(t, rbacv1.PolicyRule{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"get"}}))
	contrast(wrongerrBad, "ok, paused: false", wrongerrGood, "Forbidden, paused: false").tell(t, func(t *testing.T, pause byKey) string {
		app := create(t, newDeployment(t))
		err := pause(t.Context(), reader, client.ObjectKeyFromObject(app))
		return fmt.Sprint(reason(err), ", paused: ", stored(t, app).Spec.Paused)
	})
}
