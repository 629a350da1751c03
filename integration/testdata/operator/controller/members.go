package controller

import (
	"example.com/labels"
	"example.com/operator/api"
)

func MemberLabels(common map[string]string) map[string]string {
	member := labels.Copy(common)
	member["role"] = "member" // want nilmap
	return member
}

func Scaled(before, after *api.Cluster) bool {
	return before.Replicas != after.Replicas // want ptrcompare
}

func Members(clusters []api.Cluster) []*api.Cluster {
	var members []*api.Cluster
	for _, cluster := range clusters {
		members = append(members, &cluster) // want loopaddr
	}
	return members
}

// IgnoredAtTheWrite relies on a directive in a package that is two imports away.
func IgnoredAtTheWrite(cluster *api.Cluster) { api.Mark(cluster.PodAnnotations()) }
