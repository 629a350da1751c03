// Package cluster has only tests. They hold what ctrlvet says about Kubernetes against a real API server.
package cluster

//go:generate go run ./examples
