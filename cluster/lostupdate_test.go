package cluster

import (
	"context"
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func TestLostupdateStatus(t *testing.T) {
	t.Parallel()
	contrast(lostupdateBad, "ok 0", lostupdateGood, "ok 1").tell(t, func(t *testing.T, observe byKey) string {
		app := create(t, newDeployment(t))
		err := observe(t.Context(), admin, client.ObjectKeyFromObject(app))
		return fmt.Sprint(reason(err), " ", stored(t, app).Status.ObservedGeneration)
	})
}

func TestLostupdateCategories(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	type change = func(*appsv1.Deployment) error
	pausing := func(send change) change {
		return func(app *appsv1.Deployment) error { app.Spec.Paused = true; return send(app) }
	}
	update := func(app *appsv1.Deployment) error { return admin.Update(ctx, app) }
	updateStatus := func(app *appsv1.Deployment) error { return admin.Status().Update(ctx, app) }
	createOrUpdate := func(mutate change) change {
		return func(app *appsv1.Deployment) error {
			_, err := ctrl.CreateOrUpdate(ctx, admin, app, func() error { return mutate(app) })
			return err
		}
	}
	nothing := func(*appsv1.Deployment) error { return nil }
	relabel := func(setBack bool) change {
		return func(app *appsv1.Deployment) error {
			object := new(unstructured.Unstructured)
			must(t, admin.Scheme().Convert(app, object, nil))
			labels := object.GetLabels()
			if labels["paused"] = "true"; setBack {
				object.SetLabels(labels)
			}
			return admin.Update(ctx, object)
		}
	}
	for category, pair := range map[string][2]change{
		"spec": {pausing(updateStatus), pausing(update)},
		"overwritten": {
			pausing(func(app *appsv1.Deployment) error { return errors.Join(updateStatus(app), update(app)) }),
			func(app *appsv1.Deployment) error { return errors.Join(updateStatus(app), pausing(update)(app)) },
		},
		"mutate": {pausing(createOrUpdate(nothing)), createOrUpdate(pausing(nothing))},
		"copy":   {relabel(false), relabel(true)},
	} {
		t.Run(category, func(t *testing.T) {
			contrast(pair[0], "ok false", pair[1], "ok true").tell(t, func(t *testing.T, pause change) string {
				app := newDeployment(t)
				app.Labels = map[string]string{"paused": "false"}
				err := pause(create(t, app))
				app = stored(t, app)
				return fmt.Sprint(reason(err), " ", app.Spec.Paused || app.Labels["paused"] == "true")
			})
		})
	}
}

func TestOnlyCreateOrPatchSendsTheStatus(t *testing.T) {
	t.Parallel()
	type helper = func(context.Context, client.Client, client.Object, controllerutil.MutateFn) (controllerutil.OperationResult, error)
	contrast(controllerutil.CreateOrUpdate, "ok 0", controllerutil.CreateOrPatch, "ok 1").tell(t, func(t *testing.T, send helper) string {
		app := create(t, newDeployment(t))
		_, err := send(t.Context(), admin, app, func() error { app.Status.Replicas = 1; return nil })
		return fmt.Sprint(reason(err), " ", stored(t, app).Status.Replicas)
	})
}

type withObject[T client.Object] = func(context.Context, client.Client, T) error

func TestPatchbase(t *testing.T) {
	t.Parallel()
	contrast(patchbaseBad, "ok false", patchbaseGood, "ok true").tell(t, func(t *testing.T, pause withObject[*appsv1.Deployment]) string {
		app := create(t, newDeployment(t))
		err := pause(t.Context(), admin, app)
		return fmt.Sprint(reason(err), " ", stored(t, app).Spec.Paused)
	})
}

func TestStaleretry(t *testing.T) {
	t.Parallel()
	contrast(staleretryBad, "Conflict false", staleretryGood, "ok true").tell(t, func(t *testing.T, pause withObject[*appsv1.Deployment]) string {
		app := create(t, newDeployment(t))
		other := app.DeepCopy()
		other.Spec.MinReadySeconds++
		must(t, admin.Update(t.Context(), other))
		err := pause(t.Context(), admin, app)
		return fmt.Sprint(reason(err), " ", stored(t, app).Spec.Paused)
	})
}
