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
		"k8s.io/client-go/tools/record", "k8s.io/client-go/tools/events", "k8s.io/client-go/tools/internal/events", "github.com/prometheus/client_golang",
		"go.opentelemetry.io/otel", machinery + "/util/runtime", machinery + "/util/validation", "github.com/pkg/errors", "errors",
		controllerRuntime + "/pkg/recorder", "github.com/davecgh/go-spew", "github.com/kr/pretty", machinery + "/util/diff", machinery + "/util/dump", "k8s.io/utils/dump",
		"k8s.io/utils/diff", "k8s.io/utils/trace", "k8s.io/component-base/metrics", "k8s.io/cli-runtime/pkg/printers",
	}, loggers...)
	assertions = []string{"github.com/onsi/gomega", "github.com/stretchr/testify/require", "github.com/stretchr/testify/assert", "gotest.tools"}

	// readers neither change nor keep what they are given, but for the names in writers.
	readers = append([]string{
		"bytes", "cmp", "context", "fmt", "maps", "math", "path", "reflect", "regexp", "slices", "strconv", "strings", "sync", "time", "unicode",
		"github.com/google/go-cmp", "golang.org/x/exp/maps", "golang.org/x/exp/slices", "k8s.io/utils/strings", Ptr, "k8s.io/utils/pointer",
		APIErrors, Equality, sets, machinery + "/api/resource", machinery + "/labels", machinery + "/fields", machinery + "/types",
		machinery + "/util/intstr", machinery + "/runtime/schema", "k8s.io/apimachinery/third_party/forked/golang/reflect", "k8s.io/component-helpers", "github.com/mitchellh/hashstructure", "k8s.io/kubernetes/pkg/util/hash", MetaV1, builtIn[:len(builtIn)-1],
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
		controllerutil+".HasOwnerReference", Client+".Client.GroupVersionKindFor", Client+".Client.IsObjectNamespaced", Client+"/apiutil.IsObjectNamespaced",
		"encoding/json.Encoder.Encode", "encoding/gob.Encoder.Encode", "gopkg.in/yaml.v2.Encoder.Encode", "gopkg.in/yaml.v3.Encoder.Encode", machinery+"/runtime.Encode",
		machinery+"/runtime.Encoder.Encode", machinery+"/runtime.ObjectTyper.ObjectKinds", "k8s.io/client-go/tools/reference.GetPartialReference", Cache+".DeletionHandlingObjectToName",
		"text/template.Template.Execute", "text/template.Template.ExecuteTemplate", "html/template.Template.Execute", apimeta+".LenList", apimeta+".IsListType",
		apimeta+".MetadataAccessor.Name", apimeta+".MetadataAccessor.Namespace", machinery+"/runtime.ResourceVersioner.ResourceVersion", apimeta+".MetadataAccessor.UID", apimeta+".MetadataAccessor.Kind",

		machinery+"/util/strategicpatch.CreateTwoWayMergePatch", machinery+"/runtime.Object.GetObjectKind", workqueue+".TypedInterface.Done", workqueue+".TypedRateLimitingInterface.Forget",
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
	if fn, ok := callee.(*types.Func); ok && (isGetter(fn) || isRecorder(fn)) {
		return true
	}
	if under(callee.Pkg().Path(), []string{"github.com/prometheus/client_golang", "k8s.io/component-base/metrics"}) {
		return true // what their Set and Delete change is no object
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

// isRecorder reports whether a method has the name and the shape of those of an event recorder.
func isRecorder(method *types.Func) bool {
	signature := method.Signature()
	return signature.Recv() != nil && signature.Results().Len() == 0 && signature.Params().Len() > 2 &&
		slices.Contains([]string{"Event", "Eventf", "AnnotatedEventf"}, method.Name())
}

// Prints reports whether a function has the shape of a logger's: it takes a text and any values, and returns nothing.
func Prints(signature *types.Signature) bool {
	params := signature.Params()
	if !signature.Variadic() || signature.Results().Len() > 0 || params.Len() < 2 {
		return false
	}
	values, isSlice := params.At(params.Len() - 1).Type().(*types.Slice)
	if !isSlice {
		return false
	}
	anything, ok := values.Elem().Underlying().(*types.Interface)
	return ok && anything.Empty() && types.Identical(params.At(params.Len()-2).Type(), types.Typ[types.String])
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
