package kube

import "go/types"

// Names that matter to what starts the next reconcile.
const (
	// DelayField and RequeueField are those of a Result.
	RequeueField = "Requeue"
	DelayField   = "RequeueAfter"
	// Secret has a StringDataField, which the server moves into the data.
	Secret          = builtIn + "core/v1.Secret"
	StringDataField = "StringData"

	GenerationField = "Generation"
	DeletionField   = "DeletionTimestamp"
	// These are fields of a Condition.
	ConditionTypeField = "Type"
	MessageField       = "Message"
	ReasonField        = "Reason"

	// AnyObject is the interface of all kinds.
	AnyObject = Client + ".Object"

	reconcile = controllerRuntime + "/pkg/reconcile"
)

// IsDelayField reports whether an object, which may be nil, is the delay of a Result.
func IsDelayField(object types.Object) bool {
	return object != nil && object.Name() == DelayField && object.Pkg() != nil && object.Pkg().Path() == reconcile
}

var jitters = set(machinery + "/util/wait.Jitter")

// Jitters reports whether a function returns a duration of the size of its first argument.
func Jitters(callee types.Object) bool { return jitters[Name(callee)] }

// IsDuration reports whether t is time.Duration.
func IsDuration(t types.Type) bool {
	_, named := types.Unalias(t).(*types.Named)
	return named && TypeName(t) == "time.Duration"
}

const equalities = "k8s.io/apimachinery/third_party/forked/golang/reflect.Equalities"

var (
	deepComparisons  = set("reflect.DeepEqual", equalities+".DeepEqual", equalities+".DeepDerivative", "github.com/google/go-cmp/cmp.Equal", "github.com/google/go-cmp/cmp.Diff")
	typedComparisons = set("bytes.Equal", "maps.Equal", "maps.EqualFunc", "golang.org/x/exp/maps.Equal", machinery+"/labels.Equals")
)

// ComparesDeeply reports whether a function compares two values of any type, and finds them different if the types are.
func ComparesDeeply(callee types.Object) bool {
	switch callee.Name() {
	case "DeepEqual", "DeepDerivative", "Equal", "Diff":
		return deepComparisons[Name(callee)]
	}
	return false
}

// Compares reports whether a function compares the content of two of its arguments.
func Compares(callee types.Object) bool {
	return deepComparisons[Name(callee)] || typedComparisons[Name(callee)]
}
