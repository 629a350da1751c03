package kube

import (
	"go/types"
	"strings"
)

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

// IsPodInput reports whether a field, as in "Container.Args", is part of what a container runs with.
func IsPodInput(field string) bool {
	owner, _, _ := strings.Cut(field, ".")
	return podInputs[owner] || podInputs[field]
}

// IsSetOnCreation reports whether the named field of an object's metadata is empty just until the object is created.
func IsSetOnCreation(field string) bool {
	return field == UIDField || field == VersionField || field == CreatedField
}

var (
	podInputs = set("Container", "ContainerApplyConfiguration", "EnvVar", "ExecAction", "ConfigMap", "Secret",
		"PodSpec.Containers", "PodSpec.InitContainers", "PodSpec.Volumes")
	listComparisons = set("slices.Equal", "slices.EqualFunc", "golang.org/x/exp/slices.Equal", "golang.org/x/exp/slices.EqualFunc")
	orderTests      = set("sort.StringsAreSorted", "sort.IntsAreSorted", "sort.IsSorted", "sort.SliceIsSorted", "slices.IsSorted", "slices.IsSortedFunc")
	listSorts       = set("sort.Strings", "sort.Ints", "sort.Slice", "sort.SliceStable", "sort.Sort", "sort.Stable",
		"slices.Sort", "slices.SortFunc", "slices.SortStableFunc", "slices.Sorted", "slices.SortedFunc", "slices.SortedStableFunc")
)

// ComparesInOrder reports whether a function finds two lists different if their order is.
func ComparesInOrder(callee types.Object) bool {
	return Compares(callee) || listComparisons[Name(callee)]
}

// SortsList reports whether a function surely sorts.
func SortsList(callee types.Object) bool { return listSorts[Name(callee)] }

// TestsOrder reports whether a function says if a list is sorted.
func TestsOrder(callee types.Object) bool { return orderTests[Name(callee)] }
