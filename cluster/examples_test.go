// Code generated from the analyzers' docs by go generate. DO NOT EDIT.

package cluster

import appsv1 "k8s.io/api/apps/v1"
import client "sigs.k8s.io/controller-runtime/pkg/client"
import context "context"
import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
