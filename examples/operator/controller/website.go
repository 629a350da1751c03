// Package controller reconciles Websites.
package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	webv1 "example.com/operator/api/v1"
)

const siteLabel = "web.example.com/site"

// A Reconciler keeps a Deployment for each Website.
type Reconciler struct{ client.Client }

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil {
		return ctrl.Result{}, err // Bug: a deleted Website is retried for ever.
	}
	if err := r.deploy(ctx, &site); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, client.IgnoreNotFound(r.reportFailure(ctx, &site))
}

func (r *Reconciler) deploy(ctx context.Context, site *webv1.Website) error {
	var current appsv1.Deployment
	err := r.Get(ctx, client.ObjectKeyFromObject(site), &current)
	if apierrors.IsNotFound(err) {
		desired := newDeployment(site)
		if err := ctrl.SetControllerReference(site, desired, r.Scheme()); err != nil {
			return err
		}
		return r.Create(ctx, desired)
	}
	if err != nil {
		return err
	}
	if current.Spec.Replicas != site.Spec.Replicas { // Bug: always true, so each reconcile updates.
		current.Spec.Replicas = site.Spec.Replicas
		return r.Update(ctx, &current)
	}
	return nil
}

func newDeployment(site *webv1.Website) *appsv1.Deployment {
	labels := site.PodLabels()
	labels[siteLabel] = site.Name // Bug: panics for a Website without podLabels.
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: site.Name, Namespace: site.Namespace},
		Spec: appsv1.DeploymentSpec{
			Replicas: site.Spec.Replicas,
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{siteLabel: site.Name}},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: site.Spec.Image}}},
			},
		},
	}
}

func (r *Reconciler) reportFailure(ctx context.Context, site *webv1.Website) error {
	var pods corev1.PodList
	if err := r.List(ctx, &pods, client.InNamespace(site.Namespace), client.MatchingLabels{siteLabel: site.Name}); err != nil { // Bug: the role lacks watch.
		return err
	}
	site.Status.FailedPod = ""
	if failed := failedPods(pods.Items); len(failed) > 0 {
		site.Status.FailedPod = failed[0].Name
	}
	return r.Status().Update(ctx, site)
}
