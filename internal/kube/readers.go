package kube

import (
	"go/types"
	"slices"
	"strings"
)

var (
	loggers = []string{
		"log", "testing", "k8s.io/klog", "github.com/golang/glog", "github.com/go-logr", "github.com/sirupsen/logrus", "go.uber.org/zap",
		"github.com/go-kit/log", "github.com/go-kit/kit/log", "github.com/rs/zerolog", "github.com/coreos/pkg/capnslog",
		controllerRuntime + "/pkg/log", "knative.dev/pkg/logging",
	}
	// reporters show values to people.
	reporters = append([]string{
		"k8s.io/client-go/tools/record", "k8s.io/client-go/tools/events", "github.com/prometheus/client_golang",
		"go.opentelemetry.io/otel", machinery + "/util/runtime", machinery + "/util/validation", "github.com/pkg/errors", "errors",
	}, loggers...)
	assertions = []string{"github.com/onsi/gomega", "github.com/stretchr/testify/require", "github.com/stretchr/testify/assert", "gotest.tools"}

	// readers neither change nor keep what they are given, but for the names in writers.
	readers = append([]string{
		"bytes", "cmp", "context", "fmt", "maps", "math", "path", "reflect", "regexp", "slices", "strconv", "strings", "sync", "time", "unicode",
		"github.com/google/go-cmp", "golang.org/x/exp/maps", "golang.org/x/exp/slices", "k8s.io/utils/strings", Ptr, "k8s.io/utils/pointer",
		APIErrors, Equality, sets, machinery + "/api/resource", machinery + "/labels", machinery + "/fields", machinery + "/types",
		machinery + "/util/intstr", machinery + "/runtime/schema", "k8s.io/apimachinery/third_party/forked/golang/reflect", "k8s.io/component-helpers", MetaV1, builtIn[:len(builtIn)-1],
	}, reporters...)
	writers = []string{
		"Add", "Clear", "Compact", "Convert", "Delete", "Do", "Fscan", "Insert", "Mul", "Neg", "Pop", "Range", "Read", "Remove", "Replace", "Reset",
		"Reverse", "Scan", "Set", "Sscan", "Store", "Sub", "Swap", "Unmarshal", "ValueOf", "Write", "CompareAndSwap", "Once",
	}
	otherReaders = set(
		controllerRuntime+".LoggerFrom", controllerRuntime+".LoggerInto", controllerutil+".ContainsFinalizer", controllerutil+".HasControllerReference",
		Client+".StatusClient.Status", Client+".Client.Scheme", Client+".RawPatch", Client+".Writer.DeleteAllOf", Client+"/apiutil.GVKForObject",
		Cache+".MetaNamespaceKeyFunc", Cache+".DeletionHandlingMetaNamespaceKeyFunc", Cache+".MetaObjectToName", Cache+".ObjectToName",
		Client+".Patch.Data", machinery+"/util/json.Marshal", machinery+"/runtime.UnstructuredConverter.ToUnstructured",
		machinery+"/runtime.unstructuredConverter.ToUnstructured", machinery+"/runtime.Scheme.ObjectKinds", "k8s.io/client-go/tools/reference.GetReference",
		machinery+"/runtime.Object.GetObjectKind", workqueue+".TypedInterface.Done", workqueue+".TypedRateLimitingInterface.Forget",
	)
)

func under(path string, trees []string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool {
		rest, ok := strings.CutPrefix(path, tree)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// OnlyReads reports whether a function is known neither to change nor to keep its arguments.
func OnlyReads(callee types.Object) bool {
	if callee.Pkg() == nil || otherReaders[Name(callee)] {
		return true
	}
	if fn, ok := callee.(*types.Func); ok && isGetter(fn) {
		return true
	}
	return under(callee.Pkg().Path(), readers) && callee.Name() != "As" &&
		!slices.ContainsFunc(writers, func(prefix string) bool { return strings.HasPrefix(callee.Name(), prefix) })
}

// isGetter reports whether a method only answers a question, with nothing that leads back into its receiver.
func isGetter(method *types.Func) bool {
	signature := method.Signature()
	if signature.Recv() == nil || signature.Params().Len() > 0 || signature.Results().Len() != 1 {
		return false
	}
	switch signature.Results().At(0).Type().Underlying().(type) {
	case *types.Basic, *types.Slice:
		return slices.ContainsFunc([]string{"String", "Error", "Get", "Is", "Has"}, func(prefix string) bool { return strings.HasPrefix(method.Name(), prefix) })
	}
	return false
}

// Reports reports whether a function only shows its arguments to people, as a log line, an event or an error.
func Reports(callee types.Object) bool {
	if callee.Pkg() == nil {
		return false
	}
	path, name := callee.Pkg().Path(), callee.Name()
	return under(path, reporters) && name != "Is" && name != "As" || path == "fmt" && !strings.HasPrefix(name, "S")
}

// Synchronises reports whether a function takes or gives up a lock, or waits, so that other goroutines get their turn.
func Synchronises(callee types.Object) bool {
	return callee.Pkg() != nil && callee.Pkg().Path() == "sync"
}

// IsKeeper reports whether a function keeps its arguments, or takes them as a key.
func IsKeeper(callee types.Object) bool {
	return OpOf(callee) == Keep || OpOf(callee) == Spawn || strings.HasPrefix(Name(callee), "sync.Map.")
}
