package cluster

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// A limiter tells what a controller does with a request after its first reconcile.
type limiter chan string

func (l limiter) When(ctrl.Request) time.Duration { l <- "retried"; return time.Hour }
func (l limiter) Forget(ctrl.Request)             { l <- "done" }
func (l limiter) NumRequeues(ctrl.Request) int    { return 0 }

// reconcileAbsent has a real controller reconcile an object that does not exist.
func reconcileAbsent(t *testing.T, reconciler reconcile.Reconciler) string {
	t.Helper()
	fate, key := make(limiter, 1), client.ObjectKey{Namespace: newNamespace(t), Name: "web"}
	c, err := controller.NewUnmanaged("absent", controller.Options{Reconciler: reconciler, RateLimiter: fate, SkipNameValidation: new(true)})
	must(t, err)
	must(t, c.Watch(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		queue.Add(ctrl.Request{NamespacedName: key})
		return nil
	})))
	go c.Start(t.Context()) //nolint:errcheck // The wait below fails then.
	eventually(t, "the request is reconciled", func() bool { return len(fate) > 0 })
	return <-fate
}

func TestNotfound(t *testing.T) {
	t.Parallel()
	t.Run("get and other", func(t *testing.T) {
		contrast[reconcile.Reconciler](&notfoundBad{admin}, "retried", &notfoundGood{admin}, "done").tell(t, reconcileAbsent)
	})

	type request = func(context.Context, client.Object) error
	ignoring := func(r request) request {
		return func(ctx context.Context, object client.Object) error { return client.IgnoreNotFound(r(ctx, object)) }
	}
	patch := func(ctx context.Context, object client.Object) error { return admin.Patch(ctx, object, emptyPatch) }
	del := func(ctx context.Context, object client.Object) error { return admin.Delete(ctx, object) }
	wrapping := func(wrap func(error) error) request {
		return ignoring(func(ctx context.Context, object client.Object) error { return wrap(del(ctx, object)) })
	}
	for category, pair := range map[string][2]request{
		"write":  {patch, ignoring(patch)},
		"delete": {del, ignoring(del)},
		"flattened by a format": {
			wrapping(func(err error) error { return fmt.Errorf("deleting: %s", err.Error()) }),
			wrapping(func(err error) error { return fmt.Errorf("deleting: %w", err) }),
		},
		"flattened by an aggregate": {
			wrapping(func(err error) error { return utilerrors.NewAggregate([]error{err}) }),
			wrapping(func(err error) error { return errors.Join(err) }),
		},
	} {
		t.Run(category, func(t *testing.T) {
			contrast(pair[0], "retried", pair[1], "done").tell(t, func(t *testing.T, send request) string {
				return reconcileAbsent(t, reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
					return ctrl.Result{}, send(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}})
				}))
			})
		})
	}
}

func TestEmptyobject(t *testing.T) {
	t.Parallel()
	contrast(
		emptyobjectBad, "ok map[:true]",
		emptyobjectGood, "ok map[]",
	).tell(t, func(t *testing.T, track func(context.Context, client.Client, client.ObjectKey, map[types.UID]bool) error) string {
		seen := map[types.UID]bool{}
		err := track(t.Context(), admin, client.ObjectKey{Namespace: newNamespace(t), Name: "web"}, seen)
		return fmt.Sprint(reason(err), " ", seen)
	})
}
