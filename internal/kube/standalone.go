package kube

import (
	"go/types"
	"strings"
)

// IsStandalone reports whether a struct is known to be neither an object nor a part of one,
// although it may have generated copies: a reply, the options of a request, or a client's configuration.
func IsStandalone(named *types.Named) bool {
	name := TypeName(named)
	isOptions := strings.HasSuffix(name, "Options") && (strings.HasPrefix(name, MetaV1+".") || strings.HasPrefix(name, builtIn) && HasKind(named))
	return isOptions ||
		strings.HasPrefix(name, MetaV1+".Table") || strings.HasPrefix(name, MetaV1+".Status") || strings.HasPrefix(name, builtIn+"admission/") || strings.HasPrefix(name, "k8s.io/client-go/")
}

// HasKind reports whether a struct says what it is, as objects, requests and configuration files do.
func HasKind(t types.Type) bool { return embeds(t, MetaV1+".TypeMeta") }
