package controller

import "example.com/operator/api"

func PodLabels(cluster *api.Cluster) map[string]string {
	labels := cluster.PodLabels()
	labels["app"] = "database" // want nilmap
	return labels
}

func PodAnnotations(cluster *api.Cluster) map[string]string {
	annotations := cluster.PodAnnotations()
	annotations["scrape"] = "true" // want nilmap
	return annotations
}

func Selector(cluster *api.Cluster) map[string]string {
	selector := cluster.Selector()
	selector["app"] = "database"
	return selector
}

func Ignored(cluster *api.Cluster) map[string]string {
	annotations := cluster.PodAnnotations()
	//ctrlvet:ignore nilmap the webhook rejects a cluster with no owner
	annotations["backup"] = "true"
	return annotations
}
