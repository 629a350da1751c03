package kube

import (
	"go/types"
	"strings"
)

// NoDeepCopy is the option that has a cached Get or List share what it returns.
const NoDeepCopy = Client + ".UnsafeDisableDeepCopyOption"

// IsOption reports whether t is one of the client's option interfaces.
func IsOption(t types.Type) bool {
	name := TypeName(t)
	return name == Client+".ListOption" || name == Client+".GetOption"
}

// IgnoresLabels reports whether the named list option selects without regard to labels.
func IgnoresLabels(option string) bool {
	return option == Client+".InNamespace" || option == Client+".Limit" || option == Client+".Continue" || option == NoDeepCopy ||
		option == Client+".MatchingFieldsSelector"
}

// SelectsByFields reports whether the named list option is a map from the names of fields or indexes to values.
func SelectsByFields(option string) bool { return option == Client+".MatchingFields" }

// MayIndexLabels reports whether the name of an index suggests that it is computed from labels.
func MayIndexLabels(index string) bool { return strings.Contains(strings.ToLower(index), "label") }

// LabelOptions are the fields of ClientListOptions that can hold a label selector.
var LabelOptions = []string{LabelSelectorField, "Raw"}

// MayCache reports whether a reader of the named type is taken to be the manager's, which lists out of a map.
// A plain Reader is more often the one that asks the server.
func MayCache(reader string) bool { return cachingReaders[reader] }

var cachingReaders = set(Client+".Client", controllerRuntime+"/pkg/cache.Cache")

// MakesClient reports whether a function, named without its package, makes a client that asks the server.
func MakesClient(function string) bool { return function == "New" || function == "NewWithWatch" }
