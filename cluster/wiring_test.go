package cluster

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	controllerconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// newManager returns a manager whose cache holds one namespace.
func newManager(t *testing.T, namespace string) ctrl.Manager {
	t.Helper()
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}},
		Controller: controllerconfig.Controller{SkipNameValidation: new(true)},
	})
	must(t, err)
	return manager
}

// start runs the manager until the test ends.
func start(t *testing.T, manager ctrl.Manager) {
	t.Helper()
	stopped := make(chan error, 1)
	go func() { stopped <- manager.Start(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	manager.GetCache().WaitForCacheSync(t.Context())
}

func TestScheme(t *testing.T) {
	t.Parallel()
	contrast(schemeBad, "no kind is registered", schemeGood, "ok").tell(t, func(t *testing.T, list func(context.Context, ctrl.Manager) error) string {
		err := list(t.Context(), newManager(t, newNamespace(t)))
		if runtime.IsNotRegisteredError(err) {
			return "no kind is registered"
		}
		return reason(err)
	})
}

func TestFieldindex(t *testing.T) {
	t.Parallel()
	contrast(fieldindexBad, "Index with name field:spec.nodeName does not exist", fieldindexGood, "ok").
		tell(t, func(t *testing.T, podsOn func(context.Context, ctrl.Manager, string) error) string {
			manager := newManager(t, newNamespace(t))
			start(t, manager)
			return reason(podsOn(t.Context(), manager, "node"))
		})
}

// A setup builds a controller for ConfigMaps.
type setup = func(ctrl.Manager, reconcile.Reconciler) error

// wakes reports whether a controller that has reconciled a new ConfigMap does so again after the change.
func wakes(t *testing.T, build setup, change func(*corev1.ConfigMap)) string {
	t.Helper()
	const quiet = 5 * time.Second
	object := create(t, &corev1.ConfigMap{ObjectMeta: newMeta(t)})
	manager, reconciled := newManager(t, object.Namespace), make(chan bool, 10)
	must(t, build(manager, reconcile.Func(func(context.Context, ctrl.Request) (ctrl.Result, error) {
		reconciled <- true
		return ctrl.Result{}, nil
	})))
	start(t, manager)
	eventually(t, "the first reconcile", func() bool { return len(reconciled) > 0 })
	<-reconciled
	change(object)
	select {
	case <-reconciled:
		return "wakes"
	case <-time.After(quiet):
		return "sleeps"
	}
}

func TestWatchGeneration(t *testing.T) {
	t.Parallel()
	contrast(watchBad, "sleeps", watchGood, "wakes").tell(t, func(t *testing.T, build setup) string {
		return wakes(t, build, func(settings *corev1.ConfigMap) {
			settings.Data = map[string]string{"level": "debug"}
			must(t, admin.Update(t.Context(), settings))
		})
	})
}

type setReference = func(owner, child metav1.Object, scheme *runtime.Scheme, options ...controllerutil.OwnerReferenceOption) error

// wakesForChild gives the ConfigMap a Secret.
func wakesForChild(t *testing.T, build setup, set setReference) string {
	t.Helper()
	return wakes(t, build, func(owner *corev1.ConfigMap) {
		child := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: owner.Name}}
		must(t, set(owner, child, admin.Scheme()))
		create(t, child)
	})
}

func ownsSecrets(manager ctrl.Manager, r reconcile.Reconciler) error {
	return ctrl.NewControllerManagedBy(manager).For(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).Complete(r)
}

func TestWatchOwner(t *testing.T) {
	t.Parallel()
	contrast(controllerutil.SetOwnerReference, "sleeps", controllerutil.SetControllerReference, "wakes").
		tell(t, func(t *testing.T, set setReference) string { return wakesForChild(t, ownsSecrets, set) })
}

func TestWatchUnwatched(t *testing.T) {
	t.Parallel()
	contrast(watchGood, "sleeps", ownsSecrets, "wakes").
		tell(t, func(t *testing.T, build setup) string {
			return wakesForChild(t, build, controllerutil.SetControllerReference)
		})
}
