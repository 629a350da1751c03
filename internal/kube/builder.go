package kube

import (
	"go/types"
	"strings"
)

const (
	builderPackage   = controllerRuntime + "/pkg/builder"
	predicatePackage = controllerRuntime + "/pkg/predicate"
)

// A Setup is what a function does in setting up a controller.
type Setup uint8

// The setups.
const (
	SetupOther    Setup = iota + 1 // another method of the builder
	SetupFor                       // watches the reconciled kind
	SetupOwns                      // watches a kind for its owners
	SetupWatches                   // watches a kind with a handler
	SetupFilter                    // gives all watches a predicate
	SetupComplete                  // takes the reconciler
	SetupOptions                   // makes an option of predicates
	SetupOwner                     // makes a handler that enqueues owners
	SetupAny                       // makes a predicate that passes what one of its arguments does
	SetupAll                       // makes one that passes what all do
	SetupAdapter                   // makes a reconciler of one that takes the object
)

var (
	builderMethods = map[string]Setup{
		"For": SetupFor, "Owns": SetupOwns, "Watches": SetupWatches, "WithEventFilter": SetupFilter, "Complete": SetupComplete, "Build": SetupComplete,
	}
	setupFunctions = map[string]Setup{
		builderPackage + ".WithPredicates": SetupOptions, controllerRuntime + "/pkg/handler.EnqueueRequestForOwner": SetupOwner,
		predicatePackage + ".Or": SetupAny, predicatePackage + ".And": SetupAll, reconcile + ".AsReconciler": SetupAdapter,
	}
)

// SetupOf returns what a function, which may be nil, does in setting up a controller, or 0.
func SetupOf(callee types.Object) Setup {
	if callee == nil || callee.Pkg() == nil || !strings.HasPrefix(callee.Pkg().Path(), controllerRuntime) {
		return 0
	}
	if name := Name(callee); !strings.HasPrefix(name, builderPackage+".TypedBuilder.") && !strings.HasPrefix(name, builderPackage+".Builder.") {
		return setupFunctions[name]
	}
	return max(builderMethods[callee.Name()], SetupOther)
}

// IsPlainOption reports whether an option of a watch is known to filter nothing.
func IsPlainOption(option types.Object) bool {
	return option != nil && option.Pkg() != nil && option.Pkg().Path() == builderPackage
}

// changePredicates give the field of the metadata that each predicate looks at.
var changePredicates = map[string]string{
	"GenerationChangedPredicate": GenerationField, "ResourceVersionChangedPredicate": VersionField,
	"LabelChangedPredicate": LabelsField, "AnnotationChangedPredicate": AnnotationsField,
}

// PassesChangeOf returns the field of the metadata whose changes a predicate of type t lets through, or "".
func PassesChangeOf(t types.Type) string {
	if name, ok := strings.CutPrefix(TypeName(t), predicatePackage+"."); ok {
		return changePredicates[strings.TrimPrefix(name, "Typed")]
	}
	return ""
}

// CountsGenerations reports whether a change to the spec of the named kind is known to make a new generation.
func CountsGenerations(name string) bool {
	return !IsBuiltIn(name) || strings.HasPrefix(name, builtIn+"apps/") || strings.HasPrefix(name, builtIn+"batch/")
}
