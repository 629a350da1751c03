package kube

import (
	"go/types"
	"strings"
)

// IsObject reports whether t is a whole API object, or an interface that holds one.
func IsObject(t types.Type) bool {
	if methods, ok := t.Underlying().(*types.Interface); ok {
		for method := range methods.Methods() {
			if method.Name() == "GetUID" {
				return method.Pkg().Path() == MetaV1
			}
		}
	}
	return TypeName(t) == Unstructured || embeds(t, ObjectMeta)
}

// IsList reports whether t is a list of API objects.
func IsList(t types.Type) bool { return embeds(t, ListMeta) || TypeName(t) == Unstructured+"List" }

func embeds(t types.Type, name string) bool {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Embedded() && TypeName(field.Type()) == name {
				return true
			}
		}
	}
	return false
}

// HasDeepCopy reports whether the type declares the method that is generated for API structs.
func HasDeepCopy(named *types.Named) bool {
	for method := range named.Methods() {
		if method.Name() == "DeepCopyInto" {
			return true
		}
	}
	return false
}

// ImplementsError reports whether the type, or a pointer to it, is an error.
func ImplementsError(named *types.Named) bool {
	return types.Implements(types.NewPointer(named), types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}

// IsBuiltIn reports whether the named type belongs to Kubernetes itself.
func IsBuiltIn(name string) bool {
	return strings.HasPrefix(name, builtIn) || strings.HasPrefix(name, MetaV1+".")
}

// IsValue reports whether the named struct stands for a plain value, such as a time.
func IsValue(name string) bool { return values[name] }

var values = set(Time, MetaV1+".MicroTime", MetaV1+".Duration", Quantity, machinery+"/util/intstr.IntOrString", "time.Time")

// HasStatusSubresource reports whether the named built-in type has one.
func HasStatusSubresource(name string) bool {
	return statusKinds[builtInKind(name)] || name == CustomResourceDefinition
}

// CustomResourceDefinition is served like a built-in kind, but is declared apart from those.
const CustomResourceDefinition = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1.CustomResourceDefinition"

// CreatesOnUpdate reports whether an update makes an absent object of the named type. It never ends in NotFound.
func CreatesOnUpdate(name string) bool { return createdByUpdate[builtInKind(name)] }

// AlwaysHas reports whether the server puts an entry in the named map in the metadata of each object of the named type.
func AlwaysHas(name, field string) bool { return filledMetadata[builtInKind(name)] == field }

// UsuallyHasMetadata reports whether the cluster's own components label and annotate each object of the named type, though the server does not.
func UsuallyHasMetadata(name string) bool { return builtInKind(name) == "Node" }

// LabelsTemplate reports whether the pod template of a stored object of the named type has labels to meet its selector.
func LabelsTemplate(name string) bool { return workloadKinds[builtInKind(name)] }

var (
	filledMetadata = map[string]string{"DaemonSet": AnnotationsField, "Job": LabelsField, "Namespace": LabelsField, "ReplicationController": LabelsField}
	workloadKinds  = set("DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet")
)

// builtInKind returns the kind of a built-in type, which stands for all its versions, and otherwise "".
func builtInKind(name string) string {
	if !strings.HasPrefix(name, builtIn) {
		return ""
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// IsDefaulted reports whether the server sets or demands a field of the named type.
func IsDefaulted(owner, field string) bool {
	return demanded[owner+"."+field] || strings.Contains(" "+defaulted[strings.TrimPrefix(owner, builtIn)]+" ", " "+field+" ")
}

// demanded are pointers that only look optional.
var demanded = set(builtIn+"admission/v1.AdmissionReview.Request", builtIn+"core/v1.ReplicationControllerSpec.Template")

// SkipsDefaults reports whether the server leaves the given inner type's fields unset inside the outer one.
func SkipsDefaults(outer, inner string) bool {
	return !IsBuiltIn(outer) || outer == builtIn+"batch/v1.JobTemplateSpec" && inner == builtIn+"batch/v1.JobSpec"
}

// IsCopyMethod reports whether a name is that of a generated copy, which the tables describe.
func IsCopyMethod(name string) bool { return strings.HasPrefix(name, "DeepCopy") }

// Omitted reports whether the options of a JSON tag leave an empty field out.
func Omitted(jsonOptions string) bool {
	return OmitsEmpty(jsonOptions) || strings.Contains(jsonOptions, "omitzero")
}

// OmitsEmpty reports whether they also leave out a map that is empty and not nil.
func OmitsEmpty(jsonOptions string) bool { return strings.Contains(jsonOptions, "omitempty") }

// IsTemplate reports whether a type, named without its package, describes objects that are yet to be made.
func IsTemplate(name string) bool { return strings.Contains(name, "Template") }

// IsTemplateSpec reports whether the named type has metadata, and yet is only a part of another object.
func IsTemplateSpec(name string) bool { return strings.HasSuffix(name, "TemplateSpec") }

// madeOnce are the kinds whose content is set for creation on purpose: it is generated, or the server refuses to change it.
var madeOnce = set(
	builtIn+"batch/v1.Job",
	VolumeClaim,
	builtIn+"core/v1.Pod",
	builtIn+"core/v1.Secret",
)

// IsMadeOnce reports whether the content of the named kind is set for its creation alone.
func IsMadeOnce(name string) bool { return madeOnce[name] }
