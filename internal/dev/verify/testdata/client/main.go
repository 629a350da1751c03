// This program runs the docs' examples on a fake client, and prints what each leaves on the server.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	jsonpatchbad "example.com/libraries/jsonpatch/Bad"
	jsonpatchgood "example.com/libraries/jsonpatch/Good"
	lostupdatebad "example.com/libraries/lostupdate/Bad"
	lostupdategood "example.com/libraries/lostupdate/Good"
	patchbasebad "example.com/libraries/patchbase/Bad"
	patchbasegood "example.com/libraries/patchbase/Good"
	staleretrybad "example.com/libraries/staleretry/Bad"
	staleretrygood "example.com/libraries/staleretry/Good"
)

var (
	ctx = context.Background()
	key = client.ObjectKey{Namespace: "shop", Name: "web"}
)

func main() {
	must(json.NewEncoder(os.Stdout).Encode(map[string]string{
		"jsonpatch/Bad":   dropFinalizers(jsonpatchbad.Run),
		"jsonpatch/Good":  dropFinalizers(jsonpatchgood.Run),
		"lostupdate/Bad":  observe(lostupdatebad.Run),
		"lostupdate/Good": observe(lostupdategood.Run),
		"patchbase/Bad":   pause(patchbasebad.Run),
		"patchbase/Good":  pause(patchbasegood.Run),
		"staleretry/Bad":  pause(afterAnotherWrite(staleretrybad.Run)),
		"staleretry/Good": pause(afterAnotherWrite(staleretrygood.Run)),
	}))
}

type example[T any] = func(context.Context, client.Client, T) error

func dropFinalizers(run example[*corev1.Pod]) string {
	c := newClient()
	result := outcome(run(ctx, c, get(c, new(corev1.Pod))))
	return fmt.Sprint(result, ": finalizers ", get(c, new(corev1.Pod)).Finalizers)
}

func observe(run example[client.ObjectKey]) string {
	c := newClient()
	result := outcome(run(ctx, c, key))
	return fmt.Sprint(result, ": observed generation ", get(c, new(appsv1.Deployment)).Status.ObservedGeneration)
}

func pause(run example[*appsv1.Deployment]) string {
	c := newClient()
	result := outcome(run(ctx, c, get(c, new(appsv1.Deployment))))
	return fmt.Sprint(result, ": paused ", get(c, new(appsv1.Deployment)).Spec.Paused)
}

func afterAnotherWrite(run example[*appsv1.Deployment]) example[*appsv1.Deployment] {
	return func(ctx context.Context, c client.Client, app *appsv1.Deployment) error {
		other := app.DeepCopy()
		other.Spec.MinReadySeconds++
		must(c.Update(ctx, other))
		return run(ctx, c, app)
	}
}

func newClient() client.Client {
	meta := metav1.ObjectMeta{
		Namespace: key.Namespace, Name: key.Name, Generation: 7,
		Finalizers: []string{"example.com/first", "example.com/second", "example.com/third"},
	}
	return fake.NewClientBuilder().WithObjects(&appsv1.Deployment{ObjectMeta: meta}, &corev1.Pod{ObjectMeta: meta}).Build()
}

func get[T client.Object](c client.Client, object T) T {
	must(c.Get(ctx, key, object))
	return object
}

func outcome(err error) string {
	if apierrors.IsConflict(err) {
		return "conflict"
	}
	must(err)
	return "ok"
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
