// Code generated from the analyzers' docs by go generate. DO NOT EDIT.

package cluster

import appsv1 "k8s.io/api/apps/v1"
import batchv1 "k8s.io/api/batch/v1"
import cache "k8s.io/client-go/tools/cache"
import client "sigs.k8s.io/controller-runtime/pkg/client"
import context "context"
import corelisters "k8s.io/client-go/listers/core/v1"
import corev1 "k8s.io/api/core/v1"
import ctrl "sigs.k8s.io/controller-runtime"
import errors "errors"
import maps "maps"
import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
import predicate "sigs.k8s.io/controller-runtime/pkg/predicate"
import ptr "k8s.io/utils/ptr"
import reconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
import retry "k8s.io/client-go/util/retry"
import runtime "k8s.io/apimachinery/pkg/runtime"
import slices "slices"
import time "time"
import types "k8s.io/apimachinery/pkg/types"

func cachemutateBad(nodes corelisters.NodeLister, name string) (*corev1.Node, error) {
	node, err := nodes.Get(name)
	if err != nil {
		return nil, err
	}
	node.Spec.Unschedulable = true
	return node, nil
}

func cachemutateGood(nodes corelisters.NodeLister, name string) (*corev1.Node, error) {
	node, err := nodes.Get(name)
	if err != nil {
		return nil, err
	}
	node = node.DeepCopy()
	node.Spec.Unschedulable = true
	return node, nil
}

func emptyobjectBad(ctx context.Context, c client.Client, key client.ObjectKey, seen map[types.UID]bool) error {
	var job batchv1.Job
	if err := c.Get(ctx, key, &job); client.IgnoreNotFound(err) != nil {
		return err
	}
	seen[job.UID] = true
	return nil
}

func emptyobjectGood(ctx context.Context, c client.Client, key client.ObjectKey, seen map[types.UID]bool) error {
	var job batchv1.Job
	if err := c.Get(ctx, key, &job); err != nil {
		return client.IgnoreNotFound(err)
	}
	seen[job.UID] = true
	return nil
}

type hotloopBad struct{ client.Client }

func (r *hotloopBad) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var settings corev1.ConfigMap
	if err := r.Get(ctx, req.NamespacedName, &settings); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	metav1.SetMetaDataAnnotation(&settings.ObjectMeta, "example.com/seen", time.Now().String())
	return ctrl.Result{}, client.IgnoreNotFound(r.Update(ctx, &settings))
}

func (r *hotloopBad) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(r)
}

type hotloopGood struct{ client.Client }

func (r *hotloopGood) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var settings corev1.ConfigMap
	if err := r.Get(ctx, req.NamespacedName, &settings); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if metav1.HasAnnotation(settings.ObjectMeta, "example.com/seen") {
		return ctrl.Result{}, nil
	}
	metav1.SetMetaDataAnnotation(&settings.ObjectMeta, "example.com/seen", time.Now().String())
	return ctrl.Result{}, client.IgnoreNotFound(r.Update(ctx, &settings))
}

func (r *hotloopGood) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(r)
}

func jsonpatchBad(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return c.Patch(ctx, pod, client.RawPatch(types.JSONPatchType, []byte(`[
		{"op": "remove", "path": "/metadata/finalizers/0"},
		{"op": "remove", "path": "/metadata/finalizers/1"}
	]`)))
}

func jsonpatchGood(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return c.Patch(ctx, pod, client.RawPatch(types.JSONPatchType, []byte(`[
		{"op": "remove", "path": "/metadata/finalizers/1"},
		{"op": "remove", "path": "/metadata/finalizers/0"}
	]`)))
}

func lostupdateBad(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var app appsv1.Deployment
	if err := c.Get(ctx, key, &app); err != nil {
		return err
	}
	app.Status.ObservedGeneration = app.Generation
	return c.Update(ctx, &app)
}

func lostupdateGood(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var app appsv1.Deployment
	if err := c.Get(ctx, key, &app); err != nil {
		return err
	}
	app.Status.ObservedGeneration = app.Generation
	return c.Status().Update(ctx, &app)
}

func maporderBad(container *corev1.Container, env map[string]string) {
	for name, value := range env {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: value})
	}
}

func maporderGood(container *corev1.Container, env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: env[name]})
	}
}

func nilfieldBad(old, updated *corev1.PodSpec) bool {
	if old.ActiveDeadlineSeconds == nil && updated.ActiveDeadlineSeconds == nil {
		return true
	}
	return *old.ActiveDeadlineSeconds == *updated.ActiveDeadlineSeconds
}

func nilfieldGood(old, updated *corev1.PodSpec) bool {
	if old.ActiveDeadlineSeconds == nil || updated.ActiveDeadlineSeconds == nil {
		return old.ActiveDeadlineSeconds == nil && updated.ActiveDeadlineSeconds == nil
	}
	return *old.ActiveDeadlineSeconds == *updated.ActiveDeadlineSeconds
}

func nilmapBad(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var app appsv1.Deployment
	if err := c.Get(ctx, key, &app); err != nil {
		return err
	}
	app.Annotations["example.com/paused"] = "true"
	return c.Update(ctx, &app)
}

func nilmapGood(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var app appsv1.Deployment
	if err := c.Get(ctx, key, &app); err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, "example.com/paused", "true")
	return c.Update(ctx, &app)
}

type notfoundBad struct{ client.Client }

func (r *notfoundBad) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app appsv1.Deployment
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil {
		return ctrl.Result{}, err
	}
	ctrl.LoggerFrom(ctx).Info("observed", "ready", app.Status.ReadyReplicas)
	return ctrl.Result{}, nil
}

type notfoundGood struct{ client.Client }

func (r *notfoundGood) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var app appsv1.Deployment
	if err := r.Get(ctx, req.NamespacedName, &app); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	ctrl.LoggerFrom(ctx).Info("observed", "ready", app.Status.ReadyReplicas)
	return ctrl.Result{}, nil
}

func patchbaseBad(ctx context.Context, c client.Client, app *appsv1.Deployment) error {
	patch := client.MergeFrom(app)
	app.Spec.Paused = true
	return c.Patch(ctx, app, patch)
}

func patchbaseGood(ctx context.Context, c client.Client, app *appsv1.Deployment) error {
	patch := client.MergeFrom(app.DeepCopy())
	app.Spec.Paused = true
	return c.Patch(ctx, app, patch)
}

func ptrcompareBad(current, desired *appsv1.Deployment) bool {
	return current.Spec.Replicas != desired.Spec.Replicas
}

func ptrcompareGood(current, desired *appsv1.Deployment) bool {
	return !ptr.Equal(current.Spec.Replicas, desired.Spec.Replicas)
}

func requeueBad(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: 30}, nil
}

func requeueGood(context.Context, ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{RequeueAfter: 30 * time.Second}, nil
}

func sharedmapBad(spec *appsv1.DeploymentSpec, name, version string) {
	labels := map[string]string{"app": name}
	spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	spec.Template.Labels = labels
	spec.Template.Labels["version"] = version
}

func sharedmapGood(spec *appsv1.DeploymentSpec, name, version string) {
	labels := map[string]string{"app": name}
	spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	spec.Template.Labels = maps.Clone(labels)
	spec.Template.Labels["version"] = version
}

func staleretryBad(ctx context.Context, c client.Client, app *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		app.Spec.Paused = true
		return c.Update(ctx, app)
	})
}

func staleretryGood(ctx context.Context, c client.Client, app *appsv1.Deployment) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(app), app); err != nil {
			return err
		}
		app.Spec.Paused = true
		return c.Update(ctx, app)
	})
}

func tombstoneBad(forget func(*corev1.Pod)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		DeleteFunc: func(obj any) {
			forget(obj.(*corev1.Pod))
		},
	}
}

func tombstoneGood(forget func(*corev1.Pod)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		DeleteFunc: func(obj any) {
			if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
				obj = tombstone.Obj
			}
			if pod, ok := obj.(*corev1.Pod); ok {
				forget(pod)
			}
		},
	}
}

func wrongerrBad(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var app appsv1.Deployment
	err := c.Get(ctx, key, &app)
	if err != nil {
		return err
	}
	app.Spec.Paused = true
	if updateErr := c.Update(ctx, &app); updateErr != nil {
		return err
	}
	return nil
}

func wrongerrGood(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var app appsv1.Deployment
	err := c.Get(ctx, key, &app)
	if err != nil {
		return err
	}
	app.Spec.Paused = true
	if updateErr := c.Update(ctx, &app); updateErr != nil {
		return updateErr
	}
	return nil
}

func fieldindexBad(ctx context.Context, mgr ctrl.Manager, node string) error {
	return mgr.GetClient().List(ctx, &corev1.PodList{}, client.MatchingFields{"spec.nodeName": node})
}

func fieldindexGood(ctx context.Context, mgr ctrl.Manager, node string) error {
	byNode := func(o client.Object) []string { return []string{o.(*corev1.Pod).Spec.NodeName} }
	if err := mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, "spec.nodeName", byNode); err != nil {
		return err
	}
	return mgr.GetClient().List(ctx, &corev1.PodList{}, client.MatchingFields{"spec.nodeName": node})
}

func schemeBad(ctx context.Context, mgr ctrl.Manager) error {
	scheme := runtime.NewScheme()
	if err := appsv1.AddToScheme(scheme); err != nil {
		return err
	}
	c, err := client.New(mgr.GetConfig(), client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	return c.List(ctx, &corev1.PodList{})
}

func schemeGood(ctx context.Context, mgr ctrl.Manager) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return err
	}
	c, err := client.New(mgr.GetConfig(), client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	return c.List(ctx, &corev1.PodList{})
}

func watchBad(mgr ctrl.Manager, r reconcile.Reconciler) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&corev1.ConfigMap{}).
		WithEventFilter(predicate.GenerationChangedPredicate{}).
		Complete(r)
}

func watchGood(mgr ctrl.Manager, r reconcile.Reconciler) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&corev1.ConfigMap{}).
		WithEventFilter(predicate.ResourceVersionChangedPredicate{}).
		Complete(r)
}
