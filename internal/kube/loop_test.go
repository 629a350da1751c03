package kube

import (
	"maps"
	"slices"
	"testing"
)

func TestLoopTablesMatchTheLibraries(t *testing.T) {
	callees := slices.Concat(slices.Collect(maps.Keys(novelties)), slices.Collect(maps.Keys(setupFunctions)), keys(deepComparisons, typedComparisons, jitters))
	for method := range builderMethods {
		callees = append(callees, builderPackage+".TypedBuilder."+method)
	}
	others := append(slices.Collect(maps.Keys(encodings)), RandomReader, AnyObject, Secret+"."+StringDataField, Result+"."+DelayField, Result+"."+RequeueField,
		ObjectMeta+"."+GenerationField, ObjectMeta+"."+DeletionField, Condition+"."+ConditionTypeField, Condition+"."+MessageField, Condition+"."+ReasonField)
	lib := load(t, "../../testdata/libraries", pathsOf(slices.Concat(callees, others))...)

	lib.checkCallees(t, callees)
	for _, name := range others {
		lib.find(t, name)
	}
	for name, field := range changePredicates {
		if predicate := lib.find(t, predicatePackage+"."+name); predicate != nil && PassesChangeOf(predicate.Type()) != field {
			t.Errorf("%s is not known to pass a change of %s", name, field)
		}
	}
}
