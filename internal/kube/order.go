package kube

import "go/types"

// IsPodTemplate reports whether the named type is the template from which a workload makes its pods.
func IsPodTemplate(name string) bool { return name == builtIn+"core/v1.PodTemplateSpec" }

// RollsPods reports whether the named kind replaces its pods when their template changes.
func RollsPods(name string) bool {
	return name == builtIn+"apps/v1.Deployment" || name == builtIn+"apps/v1.StatefulSet" || name == builtIn+"apps/v1.DaemonSet"
}

// HasFixedSpec reports whether the lists in the spec of the named kind are set once, at its creation.
func HasFixedSpec(name string) bool {
	return name == builtIn+"core/v1.Pod" || name == builtIn+"batch/v1.Job"
}

var (
	listComparisons = set("slices.Equal", "slices.EqualFunc", "golang.org/x/exp/slices.Equal", "golang.org/x/exp/slices.EqualFunc")
	listSorts       = set("sort.Strings", "sort.Ints", "sort.Slice", "sort.SliceStable", "sort.Sort", "sort.Stable",
		"slices.Sort", "slices.SortFunc", "slices.SortStableFunc", "slices.Sorted", "slices.SortedFunc", "slices.SortedStableFunc")
)

// ComparesInOrder reports whether a function finds two lists different if their order is.
func ComparesInOrder(callee types.Object) bool {
	return Compares(callee) || listComparisons[Name(callee)]
}

// SortsList reports whether a function surely sorts.
func SortsList(callee types.Object) bool { return listSorts[Name(callee)] }
