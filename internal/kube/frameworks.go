package kube

import (
	"go/types"
	"slices"
)

const (
	clusterAPI = "sigs.k8s.io/cluster-api/util"
	flux       = "github.com/fluxcd/pkg/runtime"
	knative    = "knative.dev/pkg"
)

// frameworks are the helpers of projects that others build on. In such a project itself, its code says more.
var frameworks = []Group{
	{clusterAPI, HelperGet, "GetClusterByName GetClusterFromMetadata GetMachineByName GetMachinePoolByName"},
	{clusterAPI, OwnerGet, "GetOwnerCluster GetOwnerMachine GetOwnerMachinePool"},
	{clusterAPI, ObjectKey, "ObjectKey"},
	{clusterAPI, Inspect, "IsControlPlaneMachine IsNodeReady HasOwner HasOwnerRef IsOwnedByObject IsControlledBy"},
	{clusterAPI + "/annotations", Inspect, "IsPaused HasPaused IsExternallyManaged HasSkipRemediation HasRemediateMachine ReplicasManagedByExternalAutoscaler"},
	{clusterAPI + "/labels", Inspect, "IsTopologyOwned IsMachinePoolOwned HasWatchLabel"},
	{clusterAPI + "/patch", Inspect, "NewHelper"},
	{clusterAPI + "/patch", PatchWhole, "Helper.Patch"},
	{clusterAPI + "/deprecated/v1beta1/patch", Inspect, "NewHelper"},
	{clusterAPI + "/deprecated/v1beta1/patch", PatchWhole, "Helper.Patch"},

	{flux + "/patch", Inspect, "NewHelper NewSerialPatcher"},
	{flux + "/patch", PatchWhole, "Helper.Patch SerialPatcher.Patch"},

	{knative + "/kmap", NewMap, "Copy Union Filter ExcludeKeys ExcludeKeyList"},
	{knative + "/kmeta", NewMap, "CopyMap UnionMaps FilterMap"},
	{knative + "/kmeta", NewOwnerRef, "NewControllerRef"},
	{knative + "/kmp", Inspect, "SafeDiff SafeEqual ShortDiff CompareSetFields"},
	{knative + "/ptr", PointerTo, "Bool Duration Float32 Float64 Int32 Int64 String Time"},
}

var frameworkOps = opsByName(frameworks)

// conditionTrees hold functions that take an object as a Getter or as a Setter of conditions. Their names change with each version.
var conditionTrees = []string{clusterAPI + "/conditions", clusterAPI + "/deprecated/v1beta1/conditions", flux + "/conditions"}

func frameworkOp(fn *types.Func) Op {
	params := fn.Signature().Params()
	if op := frameworkOps[Name(fn)]; op != None || fn.Pkg() == nil || !under(fn.Pkg().Path(), conditionTrees) || fn.Signature().Recv() != nil {
		return op
	}
	isA := func(name string) func(*types.Var) bool {
		return func(param *types.Var) bool { return TypeName(param.Type()) == fn.Pkg().Path()+"."+name }
	}
	switch list := slices.Collect(params.Variables()); {
	case len(list) == 0:
	case isA("Setter")(list[0]):
		return MarkCondition
	case isA("Getter")(list[0]) && !slices.ContainsFunc(list, isA("Setter")):
		return Inspect
	}
	return None
}
