package controller

import "example.com/operator/api"

func testAnnotations(cluster *api.Cluster) map[string]string {
	annotations := cluster.PodAnnotations()
	annotations["test"] = "true"
	return annotations
}

var _ = testAnnotations
